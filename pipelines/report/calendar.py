"""Names for the places on a timeline's axis: clock times if it has a clock, and else the time that passed."""

import math
from bisect import bisect_right, insort
from datetime import datetime, timedelta

import numpy as np

from pipelines.footage.wall_clock import later, localised
from pipelines.report.wording import DAY, HOUR
from tracker.arrays import Floats


class Calendar:
    def __init__(self, has_clocks: bool, start: datetime | None = None) -> None:
        """With a `start` by the user's word, its zone holds throughout, and not the frames' own."""
        self.has_clock = has_clocks or start is not None
        self.first = self.last = 0.0
        """The ends of what is reported, which decide how much of a time must be said."""
        self._is_given = start is not None
        self._anchors = [start] if start else []

    def learn(self, clock: datetime | None) -> None:
        """A frame's clock time, whose offset from UTC holds from then on."""
        if clock and not self._is_given:
            insort(self._anchors, localised(clock))

    @property
    def knows_clocks(self) -> bool:
        """Of some frames at least."""
        return bool(self._anchors)

    def clock(self, at: float) -> datetime:
        anchor = self._anchors[max(bisect_right(self._anchors, at + 0.001, key=datetime.timestamp) - 1, 0)]
        return later(anchor, at - anchor.timestamp())

    def offset(self, at: float) -> float:
        """The seconds that the wall clock is ahead of the axis."""
        ahead = self.clock(at).utcoffset() if self.has_clock else None
        return ahead.total_seconds() if ahead else 0.0

    def stamps(self, clocks: Floats, unit: str = "ms") -> list[str]:
        """ISO 8601, for a table. Empty for NaN."""
        stamps, known = np.full(len(clocks), "", object), np.flatnonzero(np.isfinite(clocks))
        _, firsts, minute = np.unique(clocks[known] // 60, return_index=True, return_inverse=True)
        samples = [self.clock(at) for at in clocks[known[firsts]].tolist()]
        offsets = np.array([(one.utcoffset() or timedelta()).total_seconds() for one in samples])
        suffixes = np.array(
            [one.isoformat(timespec="seconds")[len("2026-03-14T09:30:00") :] for one in samples], object
        )
        walls = np.rint((clocks[known] + offsets[minute]) * 1000).astype("datetime64[ms]")
        stamps[known] = walls.astype(f"datetime64[{unit}]").astype(str).astype(object) + suffixes[minute]
        return list(stamps)

    def moment(self, at: float) -> str:
        """To the second, with the day if there are several."""
        return self._named(at, "%H:%M:%S") if self.has_clock else self._elapsed(at)

    def between(self, start: float, end: float) -> str:
        """Such as `Sat 14 Mar 09:15 to 09:30`, without what goes without saying."""
        if not self.has_clock:
            return f"{self._elapsed(start)} to {self._elapsed(end)}"
        first, last = self.clock(start), self.clock(end)
        if f"{first:%T} {last:%T}" == "00:00:00 00:00:00":
            days = dict.fromkeys(f"{day:%a} {day.day} {day:%b}" for day in (first, self.clock(end - 1)))
            return " to ".join(days)
        form = "%H:%M:%S" if first.second or last.second or end - start < 60 else "%H:%M"
        if self.offset(start - HOUR) != self.offset(end + HOUR):  # an hour may come twice
            form += " %Z"
        day = f"{first:%a} " if self.has_several_days else ""
        is_same_day = first.date() == self.clock(end - 0.001).date()
        until = f"{last:{form}}" if is_same_day else self._named(end, form)
        return f"{day}{self._named(start, form)} to {until}"

    def tick(self, at: float, step: float) -> str:
        """For an axis that is marked every `step` seconds. Midnight stands for its day."""
        if not self.has_clock:
            return self._elapsed(at)
        clock = self.clock(at)
        if step >= DAY or (self.has_several_days and f"{clock:%T}" == "00:00:00"):
            return f"{clock.day} {clock:%b}"
        return f"{clock:%H:%M:%S}" if step < 60 else f"{clock:%H:%M}"

    def period(self) -> str:
        """From when to when, in full."""
        first, last = self.clock(self.first), self.clock(self.last - 0.001)
        end = f"{last.day} {last:%B %Y, %H:%M:%S}" if self.has_several_days else f"{last:%H:%M:%S}"
        return f"{first:%A} {first.day} {first:%B %Y, %H:%M:%S} to {end} {last:%Z}"

    @property
    def has_several_days(self) -> bool:
        return self.has_clock and self.clock(self.first).date() != self.clock(self.last - 0.001).date()

    def _named(self, at: float, form: str) -> str:
        clock = self.clock(at)
        return f"{clock.day} {clock:%b} {clock:{form}}" if self.has_several_days else f"{clock:{form}}"

    def _elapsed(self, at: float) -> str:
        minutes, seconds = divmod(math.floor(at), 60)
        if self.last < HOUR:
            return f"{minutes}:{seconds:02}"
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
