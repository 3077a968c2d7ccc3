"""What the counter finds frame by frame, found in many whole tracks at once.

The rules are those of `watches`, over arrays, and a test holds the two to the same answers.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from tracker.analytics.counter import PATIENCE, Counter
from tracker.analytics.endings import EDGE_PATIENCE, STILL_FOR, STIR, Reason, Stillness, is_at_edge
from tracker.analytics.geometry import Line, Zone
from tracker.arrays import Flags, Floats, Indices


class Stays(NamedTuple):
    """Visits to a zone, by their steps."""

    entered: Indices
    left: Indices
    reasons: list[Reason]


class Walks:
    """Tracks laid one after another, each in the order of time. A step is a place in these arrays."""

    def __init__(self, counter: Counter, boxes: Floats, times: Floats, missed: Floats) -> None:
        """`missed` is for how long a track had been missing before each step, and infinite at its first."""
        left, top, width, self.heights = np.ascontiguousarray(boxes.T, np.float64)
        self.x, self.y = left + width / 2, top + self.heights
        self.begins: Flags = missed > PATIENCE
        """Where the counter meets someone new, or someone it has forgotten."""
        self._firsts = np.flatnonzero(self.begins)
        self._times, self._missed, self._size = times, missed, counter.size
        self._margins = counter.margin * self.heights

    def crossings(self, line: Line) -> tuple[Indices, Indices]:
        """The step of each, and its place in the line's `directions`."""
        offsets = line.offset(self.x, self.y)
        is_ahead = offsets > 0
        steps, is_first = _settlings(offsets > self._margins, offsets < -self._margins, self.begins)
        steps = steps[~is_first]
        changes = np.flatnonzero(is_ahead[1:] != is_ahead[:-1]) + 1
        after = changes[np.searchsorted(changes, steps, "right") - 1]
        start, end = ((self.x[step], self.y[step]) for step in (after - 1, after))
        steps = steps[line.is_passed_between_ends(start, end)]
        return steps, (~is_ahead[steps]).astype(np.int64)

    def stays(self, zone: Zone) -> Stays:
        depths, begins = zone.depths(self.x, self.y, self._margins.max()), self._begins_or_returns
        is_inside = zone.holds(depths, self._margins, was_inside=False)
        is_outside = ~zone.holds(depths, self._margins, was_inside=True)
        steps, is_first = _settlings(is_inside, is_outside, begins)
        entries = np.flatnonzero(is_inside[steps])
        entered, has_left = steps[entries], ~np.append(is_first, True)[entries + 1]
        stops = np.append(np.flatnonzero(begins), len(begins))
        lasts = stops[np.searchsorted(stops, entered, "right")] - 1
        left = np.where(has_left, np.append(steps, 0)[entries + 1], lasts)
        endings = zip(has_left.tolist(), left.tolist(), strict=True)
        return Stays(
            entered, left, ["walked" if walked else self._why_gone(last) for walked, last in endings]
        )

    @cached_property
    def _begins_or_returns(self) -> Flags:
        """Whoever comes back into the picture begins new visits."""
        begins = self.begins.copy()
        for step in np.flatnonzero((self._missed > EDGE_PATIENCE) & ~begins).tolist():
            begins[step] = self._is_at_edge(step - 1)
        return begins

    def _is_at_edge(self, step: int) -> bool:
        return is_at_edge((self.x.item(step), self.y.item(step)), self.heights.item(step), self._size)

    def _why_gone(self, last: int) -> Reason:
        first = int(self._firsts[np.searchsorted(self._firsts, last, "right") - 1])
        return "still" if self._kept_still(first, last) else "edge" if self._is_at_edge(last) else "lost"

    def _kept_still(self, first: int, last: int) -> bool:
        steps, end = np.arange(first, last + 1), self._times[last]
        lately = steps[self._times[steps] > end - STILL_FOR]
        if lately[0] == first or np.ptp(self.x[lately]) > 2 * STIR * self.heights[lately].max():
            return False
        stillness = Stillness(self._times[first], (self.x[first], self.y[first]))
        columns = (column[steps].tolist() for column in (self._times, self.x, self.y, self.heights))
        for time, x, y, height in zip(*columns, strict=True):
            stillness.note(time, (x, y), height)
        return stillness.has_lasted(end)


def _settlings(on_one_side: Flags, on_the_other: Flags, begins: Flags) -> tuple[Indices, Flags]:
    """The steps that are clearly on another side than their walk last was, and which are its first on any."""
    sides = on_one_side.view(np.int8) - on_the_other.view(np.int8)
    is_new = begins.copy()
    is_new[1:] |= sides[1:] != sides[:-1]
    steps = np.flatnonzero(is_new)
    walks, is_clear = begins[steps].cumsum(), sides[steps] != 0
    steps, is_first = steps[is_clear], np.diff(walks[is_clear], prepend=0) != 0
    is_settling = is_first | (np.diff(sides[steps], prepend=0) != 0)
    return steps[is_settling], is_first[is_settling]
