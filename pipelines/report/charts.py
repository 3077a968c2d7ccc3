"""Bar charts, as positions in percent for the page to draw."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from pipelines.report.findings import Findings
from pipelines.report.wording import DAY, Calendar, length
from tracker.arrays import Floats, Indices

_ROUND_TIMES = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, DAY)


class Bar(NamedTuple):
    left: float
    width: float
    heights: list[float]
    """One for each series."""
    hint: str
    frame: int | None
    """The moment that it leads to."""
    recorded: bool


class Tick(NamedTuple):
    place: float
    label: str


@dataclass(frozen=True, slots=True)
class Chart:
    bars: list[Bar]
    across: list[Tick]
    upward: list[Tick]
    step: str
    """The time that one bar stands for."""


class Timeline:
    """The run cut into at most about `bars` spans of a round length, on an axis of about `ticks` marks."""

    def __init__(self, findings: Findings, calendar: Calendar, bars: int, ticks: int) -> None:
        self._findings, self._calendar = findings, calendar
        times, phase = findings.run.elapsed, calendar.phase()
        self._step = _round_time((times[-1] - times[0]) / bars)
        self._start = math.floor((times[0] + phase) / self._step) * self._step - phase
        self._bar_of_frame = self._bar_of(times)
        self._count = int(self._bar_of_frame[-1]) + 1
        self._recorded = np.bincount(self._bar_of_frame, findings.durations)
        self._first_frames = np.searchsorted(self._bar_of_frame, np.arange(self._count))
        starts = np.maximum(self._start + self._step * np.arange(self._count), times[0])
        self._names = [calendar.moment_at(start) for start in starts.tolist()]

        span = self._count * self._step
        every = _round_time(span / ticks)
        marks = np.arange(math.ceil((self._start + phase) / every) * every - phase, self._start + span, every)
        self._ticks = [Tick(100 * (t - self._start) / span, calendar.tick(t, every)) for t in marks.tolist()]

    def level(self, people: Indices) -> Chart:
        """The peak and the mean of a number that is known for each frame."""
        peaks = np.zeros(self._count, np.int64)
        np.maximum.at(peaks, self._bar_of_frame, people)
        totals = np.bincount(self._bar_of_frame, people * self._findings.durations)
        means = totals / np.maximum(self._recorded, 1e-9)
        hints = [f"at most {peak}, on average {mean:.1f}" for peak, mean in zip(peaks, means, strict=True)]
        return self._chart([peaks, means], hints)

    def tally(self, times: dict[str, list[float]]) -> Chart:
        """How often each of some things happened, stacked. The first series is the whole stack."""
        places = (np.array([self._calendar.place(time) for time in some]) for some in times.values())
        counts = [np.bincount(self._bar_of(some), minlength=self._count) for some in places]
        hints = [
            ", ".join(f"{series[bar]} {name}" for name, series in zip(times, counts, strict=True))
            for bar in range(self._count)
        ]
        return self._chart(list(np.cumsum(counts, axis=0)[::-1]), hints)

    def _bar_of(self, times: Floats) -> Indices:
        # Events are timed to the millisecond, and must fall in the same bar as their frame.
        bars: Floats = np.maximum((times.round(3) - self._start) // self._step, 0)
        return bars.astype(np.int64)

    def _chart(self, series: Sequence[Floats | Indices], hints: list[str]) -> Chart:
        top, upward = _scale(float(series[0].max()))
        bars = []
        for bar, (name, hint, frame) in enumerate(zip(self._names, hints, self._first_frames, strict=True)):
            left, width = 100 * bar / self._count, 100 / self._count
            if self._recorded[bar]:
                heights = [100 * float(values[bar]) / top for values in series]
                bars.append(Bar(left, width, heights, f"{name}: {hint}", int(frame), True))
            else:
                bars.append(Bar(left, width, [], f"{name}: nothing was recorded", None, False))
        return Chart(bars, self._ticks, upward, length(self._step))


def histogram(seconds: Sequence[float], name: Callable[[int], str]) -> Chart:
    """How many stays were of each length. The last bar holds the few very long ones. `name` words a count."""
    most = float(np.quantile(seconds, 0.98, method="higher")) if len(seconds) else 0.0
    step = _round_time(most / 14)
    bar_count = max(int(most // step) + 1, 4)
    counts = np.bincount(
        np.minimum(np.array(seconds) // step, bar_count - 1).astype(int), minlength=bar_count
    )
    top, upward = _scale(float(counts.max()))
    bars = []
    for bar, number in enumerate(counts.tolist()):
        end = "or more" if bar == bar_count - 1 else f"to {length((bar + 1) * step)}"
        hint = f"{length(bar * step)} {end}: {name(number)}"
        bars.append(Bar(100 * bar / bar_count, 100 / bar_count, [100 * number / top], hint, None, True))
    span = bar_count * step
    marks = range(0, span, _round_time(span / 6))
    return Chart(bars, [Tick(100 * mark / span, length(mark)) for mark in marks], upward, length(step))


def _round_time(least: float) -> int:
    return next((step for step in _ROUND_TIMES if step >= least), math.ceil(least / DAY) * DAY)


def _scale(highest: float) -> tuple[int, list[Tick]]:
    """A round top for the axis, and up to four whole numbers above 0 to mark on it."""
    step = next(s for power in count() for s in (10**power, 2 * 10**power, 5 * 10**power) if 4 * s >= highest)
    top = max(math.ceil(highest / step), 1) * step
    return top, [Tick(100 * mark / top, f"{mark:,}") for mark in range(0, top + 1, step)]
