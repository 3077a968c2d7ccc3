"""Where someone walked before they were first seen, or after they were last, while others hid them."""

import math
from collections.abc import Callable
from typing import NamedTuple

from tracker.results import Box
from tracker.tracking.sightings import is_in_view

# Seconds.
FURTHEST = 2.0
EXPOSED = 0.3
"""For which someone may have been in plain sight and not been noticed."""
STEP = 0.1

HIDDEN = 0.3
"""The share of a box that others must cover."""
KEPT_IN_DEPTH = 0.6
"""How much of the speed toward the camera is believed: at a track's end, some of it is the box's error."""


class Course(NamedTuple):
    """A steady walk out from the `box` at a trail's end, away from an `inner` one of the trail."""

    time: float
    box: Box
    inner_time: float
    inner: Box

    def box_at(self, time: float) -> Box:
        steps = (time - self.time) / (self.time - self.inner_time)
        (x, feet), (inner_x, inner_feet) = _feet(self.box), _feet(self.inner)
        x, feet = x + steps * (x - inner_x), feet + KEPT_IN_DEPTH * steps * (feet - inner_feet)
        growth = (self.box[3] / self.inner[3]) ** (KEPT_IN_DEPTH * steps)
        width, height = growth * self.box[2], growth * self.box[3]
        return x - width / 2, feet - height, width, height

    def hidden_for(self, most: float, boxes_at: Callable[[float], list[Box]], size: tuple[int, int]) -> float:
        """The seconds for which it stays behind the boxes of others, or takes to leave the picture."""
        hidden = exposed = 0
        for step in range(1, round(min(most, FURTHEST) / STEP) + 1):
            time = self.time + math.copysign(step * STEP, self.time - self.inner_time)
            box = self.box_at(time)
            if not is_in_view(box, size):
                return step * STEP
            if sum(_shared(box, other) for other in boxes_at(time)) > HIDDEN * box[2] * box[3]:
                hidden = step
            elif (exposed := exposed + 1) > round(EXPOSED / STEP):
                break
        return hidden * STEP


def _feet(box: Box) -> tuple[float, float]:
    return box[0] + box[2] / 2, box[1] + box[3]


def _shared(one: Box, other: Box) -> float:
    width = min(one[0] + one[2], other[0] + other[2]) - max(one[0], other[0])
    height = min(one[1] + one[3], other[1] + other[3]) - max(one[1], other[1])
    return max(width, 0) * max(height, 0)
