"""The busiest times in words, the days hour by hour, and the matrix of journeys."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import numpy as np

from pipelines.report.calendar import Calendar
from pipelines.report.intervals import Intervals
from pipelines.report.wording import DAY, HOUR, length
from tracker.arrays import Floats

MOST_PLACES = 12
"""In a matrix, which must fit a page."""
MOST_DAYS = 100


class Peak(NamedTuple):
    span: str
    """Such as `15 min` or `day`."""
    name: str
    total: int


class Cell(NamedTuple):
    total: int
    coverage: float


class Day(NamedTuple):
    name: str
    hours: list[Cell]
    whole: Cell


class Matrix(NamedTuple):
    origins: list[str]
    destinations: list[str]
    counts: Counter[tuple[str, str]]
    is_whole: bool


def busiest(at: Floats, intervals: Intervals, calendar: Calendar) -> list[Peak]:
    """The busiest interval and, where the span has several, the busiest hour and day. The earliest of equals.

    As in traffic surveys, the hour may begin with any interval.
    """
    if not len(at):
        return []
    seconds, step = calendar.last - calendar.first, intervals.step
    peaks = [_peak(at, intervals, 1, {HOUR: "hour", DAY: "day"}.get(step) or length(step))]
    if step < HOUR and HOUR % step == 0 and seconds >= 2 * HOUR:
        peaks.append(_peak(at, intervals, HOUR // step, "hour"))
    if step < DAY < seconds:
        peaks.append(_peak(at, Intervals(calendar, DAY), 1, "day"))
    return peaks


def _peak(at: Floats, intervals: Intervals, count: int, span: str) -> Peak:
    sums = np.convolve(intervals.tally(at), np.ones(count, int), "valid")
    first = int(sums.argmax())
    return Peak(span, intervals.name(first, first + count - 1), int(sums[first]))


def days(at: Floats, recorded: Floats, calendar: Calendar) -> list[Day]:
    """None for a span of a day or less, or of very many. An hour that comes twice is one cell."""
    if not (calendar.has_clock and DAY < calendar.last - calendar.first <= MOST_DAYS * DAY):
        return []
    hours, whole_days = Intervals(calendar, HOUR), Intervals(calendar, DAY)
    cells: dict[tuple[date, int], Cell] = {}
    for start, cell in _cells(at, recorded, hours):
        key = (clock := calendar.clock(start)).date(), clock.hour
        same = cells.get(key, Cell(0, cell.coverage))
        cells[key] = Cell(same.total + cell.total, (same.coverage + cell.coverage) / 2)
    return [
        Day(
            whole_days.name(n),
            [cells.get((calendar.clock(start).date(), h), Cell(0, 0)) for h in range(24)],
            cell,
        )
        for n, (start, cell) in enumerate(_cells(at, recorded, whole_days))
    ]


def _cells(at: Floats, recorded: Floats, intervals: Intervals) -> Iterable[tuple[float, Cell]]:
    cells = map(Cell, intervals.tally(at).tolist(), intervals.coverage(recorded).tolist())
    return zip(intervals.edges[:-1].tolist(), cells, strict=True)


def matrix(pairs: Iterable[tuple[str, str]]) -> Matrix:
    """Of the busiest places, by their names."""
    counts, uses = Counter(pairs), Counter[str]()
    for (origin, destination), number in counts.items():
        uses[origin] += number
        uses[destination] += number
    shown = {place for place, _ in uses.most_common(MOST_PLACES)}
    origins, destinations = (sorted(shown.intersection(pair[end] for pair in counts)) for end in (0, 1))
    return Matrix(origins, destinations, counts, len(uses) <= MOST_PLACES)
