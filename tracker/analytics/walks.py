"""What the counter finds frame by frame, found in many whole tracks at once.

The rules are those of the same watches. Arrays only pick the few steps at which a watch could see anything.
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from tracker.analytics.counter import PATIENCE, Counter
from tracker.analytics.endings import EDGE_PATIENCE, STILL_FOR, STIR, Reason, Stillness, is_at_edge
from tracker.analytics.geometry import Direction, Line, Zone
from tracker.analytics.watches import Change, LineWatch, Watch, ZoneWatch
from tracker.arrays import Flags, Floats, Indices

_ROUNDING = 0.01
"""Pixels by which arrays and watches might disagree."""


class Stay(NamedTuple):
    """A visit to a zone, by its steps."""

    entered: int
    left: int
    reason: Reason


class Walks:
    """Tracks laid one after another, each in the order of time. A step is a place in these arrays."""

    def __init__(self, counter: Counter, boxes: Floats, times: Floats, missed: Floats) -> None:
        """`missed` is for how long a track had been missing before each step, and infinite at its first."""
        left, top, width, self._heights = np.ascontiguousarray(boxes.T, np.float64)
        self.x, self.y = left + width / 2, top + self._heights
        self.begins: Flags = missed > PATIENCE
        """Where the counter meets someone new, or someone it has forgotten."""
        self._times, self._missed, self._size = times, missed, counter.size
        self._margins = counter.margin * self._heights
        self._clear = self._margins + _ROUNDING

    def crossings(self, line: Line) -> Iterator[tuple[int, Direction]]:
        """The step and the direction of each."""
        is_due = self._is_near(line.offsets(self.x, self.y)) & ~self.begins
        return ((step, way) for _, step, way in self._changes(partial(LineWatch, line), is_due, self.begins))

    def stays(self, zone: Zone) -> Iterator[Stay]:
        depths, begins = zone.depths(self.x, self.y, self._clear.max()), self._begins_or_returns
        is_due = np.where(begins, depths > -self._clear, self._is_near(depths))
        entered: dict[int, int] = {}
        for walk, step, change in self._changes(partial(ZoneWatch, zone), is_due, begins):
            if change == "entry":
                entered[walk] = step
            else:
                yield Stay(entered.pop(walk), step, "walked")
        lasts = np.append(np.flatnonzero(begins), len(begins))[1:] - 1
        for walk, step in entered.items():
            yield Stay(step, last := int(lasts[walk]), self._why_gone(last))

    def _is_near(self, distances: Floats) -> Flags:
        """All but the steps that begin and end well clear of a border, on one side of it."""
        sides = (distances > self._clear).view(np.int8) - (distances < -self._clear).view(np.int8)
        is_near: Flags = sides == 0
        is_near[1:] |= sides[1:] != sides[:-1]
        return is_near

    def _changes(
        self, new_watch: Callable[[], Watch], is_due: Flags, begins: Flags
    ) -> Iterator[tuple[int, int, Change]]:
        """The walk and the step of each. A walk with any step that `is_due` has a look at its first too."""
        firsts, due = np.flatnonzero(begins), np.flatnonzero(is_due)
        steps = np.union1d(due, firsts[np.searchsorted(firsts, due, "right") - 1])
        walks = np.searchsorted(firsts, steps, "right") - 1
        looks = zip(self._feet(steps - 1), self._feet(steps), self._margins[steps].tolist(), strict=True)
        watch, watched = new_watch(), -1
        for walk, step, look in zip(walks.tolist(), steps.tolist(), looks, strict=True):
            if walk != watched:
                watch, watched = new_watch(), walk
            if change := watch.look(*look)[0]:
                yield walk, step, change

    def _feet(self, steps: Indices) -> Iterator[tuple[float, float]]:
        return zip(self.x[steps].tolist(), self.y[steps].tolist(), strict=True)

    @cached_property
    def _begins_or_returns(self) -> Flags:
        """Whoever comes back into the picture begins new visits."""
        begins = self.begins.copy()
        for step in np.flatnonzero((self._missed > EDGE_PATIENCE) & ~begins).tolist():
            begins[step] = self._is_at_edge(step - 1)
        return begins

    @cached_property
    def _firsts(self) -> Indices:
        return np.flatnonzero(self.begins)

    def _is_at_edge(self, step: int) -> bool:
        return is_at_edge((self.x.item(step), self.y.item(step)), self._heights.item(step), self._size)

    def _why_gone(self, last: int) -> Reason:
        first = int(self._firsts[np.searchsorted(self._firsts, last, "right") - 1])
        return "still" if self._kept_still(first, last) else "edge" if self._is_at_edge(last) else "lost"

    def _kept_still(self, first: int, last: int) -> bool:
        steps, end = np.arange(first, last + 1), self._times[last]
        lately = steps[self._times[steps] > end - STILL_FOR]
        if lately[0] == first or np.ptp(self.x[lately]) > 2 * STIR * self._heights[lately].max():
            return False
        stillness = Stillness(self._times[first], (self.x[first], self.y[first]))
        for note in zip(
            self._times[steps].tolist(), self._feet(steps), self._heights[steps].tolist(), strict=True
        ):
            stillness.note(*note)
        return stillness.has_lasted(end)
