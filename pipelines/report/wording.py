"""Times and lengths of time, as a reader likes them."""

from datetime import datetime

import numpy as np

from pipelines.footage.wall_clock import later, localised
from pipelines.formats.reader import Run

DAY = 86_400


class Calendar:
    """Names the times of a run: by its frames' clocks if they have any, and else by the time that has passed.

    A `time` is one of `Run.times`. A `place` is on a chart's axis, `Run.elapsed`, which has room for gaps.
    """

    def __init__(self, run: Run, start: datetime | None = None) -> None:
        """`start` is the clock time at time 0, by the user's word. The frames' clocks move along with it."""
        self._run, self._start = run, start
        self._times = run.times.round(3)  # as events have them
        self.has_clock = start is not None or run.has_clocks
        if self.has_clock:
            ends = {0, run.frame_count - 1, *run.gaps, *(frame - 1 for frame in run.gaps)}
            clocks = [self._clock_in(frame) for frame in ends]
            self._first, self._last = min(clocks), max(clocks)

    def stamp(self, time: float) -> str:
        """For a table. Empty if that frame has no clock."""
        frame = self._frame_at(time)
        is_known = self.has_clock or self._run.clock(frame)
        return self._clock_in(frame).isoformat(timespec="milliseconds") if is_known else ""

    def place(self, time: float) -> float:
        frame = self._frame_at(time)
        return time + float(self._run.elapsed[frame] - self._run.times[frame])

    def moment(self, time: float) -> str:
        """To the second, with the day if the run has several."""
        return self._named(self._clock_in(self._frame_at(time))) if self.has_clock else self._elapsed(time)

    def moment_at(self, place: float) -> str:
        return self._named(self._clock_at(place)) if self.has_clock else self._elapsed(place)

    def tick(self, place: float, step: float) -> str:
        """For an axis that is marked every `step` seconds."""
        if not self.has_clock:
            return self._elapsed(place)
        if step >= DAY:
            return self._day(
                self._clock_at(place + 3600)
            )  # summer time can move midnight to the evening before
        clock = self._clock_at(place)
        return f"{clock:%H:%M:%S}" if step < 60 else f"{self._day(clock)} {clock:%H:%M}"

    def period(self) -> str:
        """From when to when, in full. Empty without a clock."""
        if not self.has_clock:
            return ""
        first, last = self._first, self._last
        end = f"{last:%H:%M:%S}" if first.date() == last.date() else f"{last.day} {last:%B %Y, %H:%M:%S}"
        return f"{first:%A} {first.day} {first:%B %Y, %H:%M:%S} to {end} {last:%Z}"

    def phase(self) -> float:
        """What to add to a place so that round numbers fall on round clock times."""
        if not self.has_clock:
            return 0.0
        clock = self._clock_in(0)
        since_midnight = clock - clock.replace(hour=0, minute=0, second=0, microsecond=0)
        return since_midnight.total_seconds() - float(self._run.elapsed[0])

    def _frame_at(self, time: float) -> int:
        return max(int(np.searchsorted(self._times, time + 0.0005, "right")) - 1, 0)

    def _clock_in(self, frame: int) -> datetime:
        own, own_start = self._run.clock(frame), self._run.start_clock
        if self._start is None:
            assert own is not None
            return localised(own)
        if own is None or own_start is None:
            return later(self._start, float(self._run.elapsed[frame]))
        return later(self._start, (own - own_start).total_seconds())

    def _clock_at(self, place: float) -> datetime:
        frame = max(int(np.searchsorted(self._run.elapsed, place, "right")) - 1, 0)
        # Marks are on whole seconds, and a camera's clock strays from its times by less than this.
        return later(self._clock_in(frame), place - float(self._run.elapsed[frame]) + 0.005)

    def _named(self, clock: datetime) -> str:
        return f"{self._day(clock)} {clock:%H:%M:%S}".strip()

    def _day(self, clock: datetime) -> str:
        return "" if self._first.date() == self._last.date() else f"{clock.day} {clock:%b}"

    def _elapsed(self, time: float) -> str:
        minutes, seconds = divmod(int(time), 60)
        if self._run.elapsed[-1] < 3600:
            return f"{minutes}:{seconds:02}"
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def length(seconds: float) -> str:
    """Such as `4.5 s`, `12 s`, `3 min 20 s` or `2 h`."""
    if seconds < 10:
        return f"{round(seconds, 1):g} s"
    whole = round(seconds)
    parts = {"d": whole // DAY, "h": whole % DAY // 3600, "min": whole % 3600 // 60, "s": whole % 60}
    largest = next(place for place, count in enumerate(parts.values()) if count)
    return " ".join(f"{count} {unit}" for unit, count in list(parts.items())[largest : largest + 2] if count)
