"""Times and lengths of time, as a reader likes them."""

from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

DAY = 86_400


@dataclass(frozen=True, slots=True)
class Calendar:
    """Names the times of a run: by the clock if its start is known, and else by the time that has passed."""

    start: datetime | None
    """The clock at time 0."""
    zone: tzinfo | None
    """With None, the local one, summer time included."""
    first: float
    last: float

    def clock(self, time: float) -> datetime:
        assert self.start is not None
        return (self.start + timedelta(seconds=time)).astimezone(self.zone)

    def moment(self, time: float) -> str:
        """To the second, with the day if the run has several."""
        if self.start is None:
            return self._elapsed(time)
        return f"{self._day(time)} {self.clock(time):%H:%M:%S}".strip()

    def tick(self, time: float, step: float) -> str:
        """For an axis that is marked every `step` seconds."""
        if self.start is None:
            return self._elapsed(time)
        if step >= DAY:
            return self._day(time + 3600)  # summer time can move midnight to the evening before
        return f"{self.clock(time):%H:%M:%S}" if step < 60 else f"{self._day(time)} {self.clock(time):%H:%M}"

    def period(self) -> str:
        """From when to when, in full. Empty without a clock."""
        if self.start is None:
            return ""
        first, last = self.clock(self.first), self.clock(self.last)
        end = f"{last:%H:%M:%S}" if first.date() == last.date() else f"{last.day} {last:%B %Y, %H:%M:%S}"
        return f"{first:%A} {first.day} {first:%B %Y, %H:%M:%S} to {end} {last:%Z}"

    def phase(self) -> float:
        """What to add to a time so that round numbers fall on round clock times."""
        if self.start is None:
            return 0.0
        clock = self.clock(0)
        return (clock - clock.replace(hour=0, minute=0, second=0, microsecond=0)).total_seconds()

    def _day(self, time: float) -> str:
        if self.clock(self.first).date() == self.clock(self.last).date():
            return ""
        return f"{self.clock(time).day} {self.clock(time):%b}"

    def _elapsed(self, time: float) -> str:
        minutes, seconds = divmod(int(time), 60)
        if self.last < 3600:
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


def people(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"
