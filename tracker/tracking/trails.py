"""The recent sightings of one person, and the best guess that they give for any frame among them."""

import math
from array import array
from bisect import bisect_left
from typing import Self

import numpy as np

from tracker.kernel import kernel
from tracker.results import Box, Track

ROW = 6
BRIEF = 0.8
"""Seconds."""
SPARE = 32
"""Old sightings are dropped this many at a time."""
CARRY_BACK = 0.15
"""Seconds by which a track is extended before it was first seen."""


class Trail:
    """The frames in which one person was seen, in order."""

    def __init__(self, smoothing: float) -> None:
        self._smoothing = max(smoothing, 1e-3)
        self._numbers: list[int] = []
        self._tracks: list[Track] = []
        self._rows = array("d")
        """Time, weight and box of each, end to end."""
        self.last_seen = -math.inf

    def add(self, number: int, time: float, track: Track) -> None:
        if self._numbers and number <= self._numbers[-1]:
            return
        self._rows.fromlist([time, track.confidence**2 + 1e-3, *track.box])
        self._numbers.append(number)
        self._tracks.append(track)
        self.last_seen = time

    def extend(self, later: Self) -> None:
        for number, time, track in zip(later._numbers, later._rows[::ROW], later._tracks, strict=True):
            self.add(number, time, track)

    def forget_before(self, time: float) -> None:
        if len(self._numbers) > SPARE and self._rows[SPARE * ROW] < time - 4 * self._smoothing:
            del self._numbers[:SPARE], self._tracks[:SPARE], self._rows[: SPARE * ROW]

    def is_fleeting(self, now: float) -> bool:
        """Whether it has come and gone in an instant without getting anywhere, as a passing shadow does."""
        if not (self._tracks and self.last_seen - self._rows[0] < BRIEF < now - self.last_seen):
            return False
        first, last = self._tracks[0].box, self._tracks[-1].box
        return max(abs(last[0] - first[0]), abs(last[1] - first[1])) < max(last[2:])

    def track_at(self, number: int, time: float, id: int) -> Track | None:
        """Smoothed where the person was seen, interpolated in a gap, and carried a little way back."""
        index = bisect_left(self._numbers, number)
        if index == len(self._numbers):
            return None
        if self._numbers[index] == number:
            seen = self._tracks[index]
            return Track(id, self._box_at(time), seen.outline, seen.confidence, seen.state)
        end = self._rows[index * ROW]
        if index == 0:
            return Track(id, self._box_at(time), (), 0.0, "filled") if end - time <= CARRY_BACK else None
        start = self._rows[(index - 1) * ROW]
        share = (time - start) / max(end - start, 1e-9)
        left, top, width, height = (
            a + share * (b - a) for a, b in zip(self._box_at(start), self._box_at(end), strict=True)
        )
        return Track(id, (left, top, width, height), (), 0.0, "occluded")

    def _box_at(self, time: float) -> Box:
        return _smoothed(self._rows, time, self._smoothing)


@kernel
def _smoothed(rows: "array[float]", time: float, sigma: float) -> Box:
    """The box at `time`: its feet on a straight line through those near it in time, its size their mean."""
    mass = first = second = x = y = x_slope = y_slope = width = height = 0.0
    nearest = np.inf
    for row in range(0, len(rows), ROW):
        nearest = min(nearest, abs(rows[row] - time) / sigma)
    for row in range(0, len(rows), ROW):
        lead = (rows[row] - time) / sigma
        if abs(lead) > nearest + 4:
            continue
        weight = rows[row + 1] * math.exp(0.5 * (nearest * nearest - lead * lead))
        middle, feet = rows[row + 2] + rows[row + 4] / 2, rows[row + 3] + rows[row + 5]
        mass, first, second = mass + weight, first + weight * lead, second + weight * lead * lead
        x, x_slope = x + weight * middle, x_slope + weight * lead * middle
        y, y_slope = y + weight * feet, y_slope + weight * lead * feet
        width, height = width + weight * rows[row + 4], height + weight * rows[row + 5]
    # The ridge keeps the line level where one or two sightings are all there is.
    lever = first / (second - first * first / mass + 0.05 * mass) / mass
    x, y = x / mass - lever * (x_slope - first * x / mass), y / mass - lever * (y_slope - first * y / mass)
    width, height = width / mass, height / mass
    return x - width / 2, y - height, width, height
