"""Intervals on the wall clock's boundaries, and sums over them."""

import math
from typing import NamedTuple

import numpy as np

from pipelines.errors import Misuse
from pipelines.report.calendar import Calendar
from pipelines.report.wording import DAY, HOUR, length
from tracker.arrays import Floats, Indices

MOST_INTERVALS = 50_000
ROUND_TIMES = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, DAY)

_USUAL = 1, 10, 60, 300, 900
_MONDAY = 4 * DAY
"""The first of POSIX time, so that weeks begin on one."""
_JITTER = 0.01
"""Seconds by which one stay may seem to outlast the start of the next."""


class Level(NamedTuple):
    """How many stays are under way, in each interval."""

    seconds: Floats
    """The sum over time."""
    peaks: Indices
    peaks_at: Floats


class Intervals:
    """They cover the calendar's span. Where summer time begins or ends, one may be longer or shorter."""

    def __init__(self, calendar: Calendar, step: int) -> None:
        check_count(calendar.last - calendar.first, step)
        self.step, self._calendar = step, calendar
        edges = [self._after(calendar.first - step - 2 * HOUR * (step > HOUR))]
        while edges[-1] < calendar.last:
            edges.append(self._after(edges[-1]))
        self.edges = np.array(edges[np.searchsorted(edges, calendar.first, "right") - 1 :])

    def __len__(self) -> int:
        return len(self.edges) - 1

    def name(self, first: int, last: int | None = None) -> str:
        return self._calendar.between(self.edges[first], self.edges[(first if last is None else last) + 1])

    def place_of(self, at: Floats) -> Indices:
        return np.clip(np.searchsorted(self.edges, at, "right") - 1, 0, len(self) - 1)

    def tally(self, at: Floats) -> Indices:
        return np.bincount(self.place_of(at), minlength=len(self))

    def seconds(self, stays: Floats, weights: Floats | None = None) -> Floats:
        """How much of these (n, 2) starts and ends lies in each interval."""
        at, levels = steps_of(stays, weights)
        if not len(at):
            return np.zeros(len(self))
        sums = np.append(0, (levels[:-1] * np.diff(at)).cumsum())
        return np.asarray(np.diff(np.interp(self.edges, at, sums)).clip(min=0))

    def coverage(self, spans: Floats) -> Floats:
        """The share of each interval that is in any of the spans. It is 0 or 1 only if that is exact."""
        shares = (self.seconds(merged(spans)) / np.diff(self.edges)).round(6)
        return np.where(shares > 0, np.maximum(np.floor(shares * 1000 + 1e-6), 1) / 1000, 0.0)

    def level(self, stays: Floats) -> Level:
        at, levels = steps_of(trimmed(stays))
        starts = self.edges[:-1]
        carried = np.append(levels, 0)[np.searchsorted(at, starts, "right") - 1]
        is_within = (at >= starts[0]) & (at < self.edges[-1])
        at, levels = np.append(starts, at[is_within]), np.append(carried, levels[is_within])
        places = self.place_of(at)
        order = np.lexsort((at, -levels, places))
        highest = order[np.searchsorted(places[order], np.arange(len(self)))]
        return Level(self.seconds(stays), levels[highest].astype(np.int64), at[highest])

    def _after(self, at: float) -> float:
        offset = self._calendar.offset(at)
        phase = offset - _MONDAY * self._calendar.has_clock
        edge = (math.floor((at + phase) / self.step) + 1) * self.step - phase
        change = self._calendar.offset(edge) - offset
        if change % self.step and edge - change > at and self._calendar.offset(edge - change) != offset:
            return edge - change
        return edge


def steps_of(stays: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """The times at which the number of stays under way changes, and that number from each of them on."""
    weights = np.ones(len(stays)) if weights is None else weights
    at, place = np.unique(stays.T.ravel(), return_inverse=True)
    return at, np.bincount(place, np.append(weights, -weights)).cumsum().astype(np.float64)


def trimmed(stays: Floats) -> Floats:
    """So that those which follow one another don't overlap, and the briefest still count."""
    return np.column_stack([stays[:, 0], np.maximum(stays[:, 1] - _JITTER, stays[:, 0] + 0.0005)])


def merged(spans: Floats, gap: float = 0) -> Floats:
    """The (n, 2) spans in order, with those that touch or are within `gap` made one."""
    starts, ends = spans[np.argsort(spans[:, 0])].T
    ends = np.maximum.accumulate(ends)
    is_first = starts > np.append(-np.inf, ends)[:-1] + gap
    return np.column_stack([starts[is_first], ends[np.roll(is_first, -1)]])


def usual_step(seconds: float) -> int:
    """A quarter of an hour, unless that would give very few intervals or very many."""
    step = max((step for step in _USUAL if seconds >= 6 * step), default=1)
    return next((s for s in (step, HOUR, DAY) if seconds < 10_000 * s), round_time(seconds / 10_000))


def round_time(least: float, multiple_of: int = 1) -> int:
    fitting = (step for step in ROUND_TIMES if step >= least and step % multiple_of == 0)
    whole_days = math.lcm(DAY, multiple_of)
    return next(fitting, max(math.ceil(least / whole_days), 1) * whole_days)


def check_count(seconds: float, step: int) -> None:
    if seconds > MOST_INTERVALS * step:
        raise Misuse(
            f"{length(seconds)} has more than {MOST_INTERVALS:,} intervals of {length(step)}: "
            "choose a longer --interval, or a shorter span with --from and --to"
        )
