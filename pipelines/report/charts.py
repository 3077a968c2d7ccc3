"""Bar charts, as positions in percent for the page to draw."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from pipelines.report.calendar import Calendar
from pipelines.report.intervals import Intervals, round_time
from pipelines.report.wording import length
from tracker.arrays import Floats, Indices

MOST_BARS = 96
LEAD_IN = 1.5
"""Seconds of video before a crossing, so that it is seen to happen."""

_MOST_TICKS = 8


class Bar(NamedTuple):
    left: float
    width: float
    heights: list[float]
    """One for each series."""
    name: str
    value: str
    at: float | None
    """The moment that it leads to."""
    coverage: float = 1.0
    is_doubted: bool = False


class Tick(NamedTuple):
    place: float
    label: str
    is_minor: bool = False
    """Left out where the chart is narrow."""


@dataclass(frozen=True, slots=True)
class Chart:
    bars: list[Bar]
    across: list[Tick]
    upward: list[Tick]
    step: str
    """What one bar stands for."""
    lead_in: float = 0.0
    """Seconds of video before each bar's moment."""


class TimeAxis:
    """A bar for each of the report's intervals or, where those are too many, for several."""

    def __init__(self, calendar: Calendar, intervals: Intervals, doubted: Floats) -> None:
        if len(intervals) > MOST_BARS:
            least = len(intervals) * intervals.step / MOST_BARS
            intervals = Intervals(calendar, round_time(least, intervals.step))
        self.intervals = intervals
        self._names = [intervals.name(bar) for bar in range(len(intervals))]
        self._is_doubted = (intervals.coverage(doubted) > 0).tolist()
        start, span = intervals.edges[0], np.ptp(intervals.edges)
        self._edges = (100 * (intervals.edges - start) / span).tolist()
        every = round_time(span / _MOST_TICKS, intervals.step)
        marks = [at for at in Intervals(calendar, every).edges.tolist() if start <= at <= start + span]
        is_odd = [(at + calendar.offset(at)) // every % 2 == 1 for at in marks]
        self._ticks = [
            Tick(100 * (at - start) / span, calendar.tick(at, every), odd and len(marks) > 4)
            for at, odd in zip(marks, is_odd, strict=True)
        ]

    def level(self, stays: Floats, watched: Floats) -> Chart:
        """The most and the mean that are under way. A bar leads to its peak."""
        seconds, peaks, peaks_at = self.intervals.level(stays)
        means = seconds / np.maximum(self.intervals.seconds(watched), 1e-9)
        values = [f"most {peak}, mean {mean:.1f}" for peak, mean in zip(peaks, means, strict=True)]
        return self._chart([peaks, means], values, np.where(peaks > 0, peaks_at, np.inf), watched)

    def tally(self, times: dict[str, Floats], watched: Floats, lead_in: float = 0) -> Chart:
        """How often each of some things happened, stacked. A bar leads to the first of them."""
        counts = [self.intervals.tally(some) for some in times.values()]
        values = [
            ", ".join(f"{series[bar]:,} {name}" for name, series in zip(times, counts, strict=True))
            for bar in range(len(self.intervals))
        ]
        firsts, every = np.full(len(self.intervals), np.inf), np.concatenate(list(times.values()))
        np.minimum.at(firsts, self.intervals.place_of(every), every)
        return self._chart(list(np.cumsum(counts, axis=0)[::-1]), values, firsts, watched, lead_in)

    def _chart(
        self,
        series: Sequence[Floats | Indices],
        values: list[str],
        moments: Floats,
        watched: Floats,
        lead_in: float = 0,
    ) -> Chart:
        top, upward = _scale(float(series[0].max()))
        bars = []
        for bar, coverage in enumerate(self.intervals.coverage(watched).tolist()):
            heights = [100 * float(numbers[bar]) / top for numbers in series]
            value = values[bar] if coverage else "not recorded"
            value += f" ({max(math.floor(100 * coverage), 1)}% recorded)" if 0 < coverage < 1 else ""
            value += " (in doubt)" if self._is_doubted[bar] else ""
            at = float(moments[bar]) if moments[bar] < np.inf else None
            left, width = self._edges[bar], self._edges[bar + 1] - self._edges[bar]
            bars.append(
                Bar(left, width, heights, self._names[bar], value, at, coverage, self._is_doubted[bar])
            )
        return Chart(bars, self._ticks, upward, length(self.intervals.step), lead_in)


def by_length(seconds: Floats, at: Floats, name: Callable[[int], str]) -> Chart:
    """How many stays were of each length. `name` words a count."""
    step = round_time(_most(seconds) / 14)
    return _histogram(seconds, at, step, lambda span: round_time(span / _MOST_TICKS, step), length, name)


def by_speed(speeds: Floats, at: Floats, name: Callable[[int], str]) -> Chart:
    step = next((step for step in (0.2, 0.5, 1, 2, 5) if _most(speeds) < 15 * step), 10)
    return _histogram(
        speeds, at, step, lambda span: step * math.ceil(span / step / 6), "{:.3g} m/s".format, name
    )


def _most(values: Floats) -> float:
    return float(np.quantile(values, 0.98, method="higher")) if len(values) else 0.0


def _histogram(
    values: Floats,
    at: Floats,
    step: float,
    tick_step: Callable[[float], float],
    unit: Callable[[float], str],
    name: Callable[[int], str],
) -> Chart:
    """The last bar holds the few very large ones. Each leads to the first of its own."""
    bar_count = min(max(int(_most(values) // step) + 1, 4), MOST_BARS)
    bar_of = np.minimum(values // step, bar_count - 1).astype(int)
    counts, span = np.bincount(bar_of, minlength=bar_count), bar_count * step
    top, upward = _scale(float(counts.max()))
    bars, width = [], 100 / bar_count
    for bar, number in enumerate(counts.tolist()):
        end = "or more" if bar == bar_count - 1 else f"to {unit((bar + 1) * step)}"
        first = float(at[np.argmax(bar_of == bar)]) if number else None
        bars.append(
            Bar(bar * width, width, [100 * number / top], f"{unit(bar * step)} {end}", name(number), first)
        )
    marks = np.arange(0, span - step / 2, tick_step(span)).tolist()
    across = [
        Tick(100 * mark / span, unit(mark), n % 2 == 1 and len(marks) > 4) for n, mark in enumerate(marks)
    ]
    return Chart(bars, across, upward, unit(step))


def _scale(highest: float) -> tuple[int, list[Tick]]:
    """A round top for the axis, and up to four whole numbers above 0 to mark on it."""
    step = next(s for power in count() for s in (10**power, 2 * 10**power, 5 * 10**power) if 4 * s >= highest)
    top = max(math.ceil(highest / step), 1) * step
    return top, [Tick(100 * mark / top, f"{mark:,}") for mark in range(0, top + 1, step)]
