"""A camera's timestamps, tied to this machine's steady clock."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from math import inf

from pipelines.footage.clock import LEAST_STEP

_JUMP = 1.0
"""Seconds by which timestamps must stray before they are tied to our clock anew."""
_DRIFT = 1e-4
"""Seconds a picture by which the camera's clock may fall behind ours."""


def wall_clock(instant: float) -> datetime:
    """The local time at a reading of `time.monotonic`. It follows the system's clock when that is set."""
    return datetime.fromtimestamp(time.time() - time.monotonic() + instant, UTC).astimezone()


def uptime() -> float:
    """Seconds that no setting of the clock changes. Unlike `time.monotonic`, they count sleep too."""
    clock = getattr(time, "CLOCK_BOOTTIME", getattr(time, "CLOCK_MONOTONIC", None))
    return time.monotonic() if clock is None else time.clock_gettime(clock)


@dataclass(slots=True)
class Timeline:
    """Says when each picture was taken.

    Timestamps space the pictures well but drift and start again; arrivals keep real time but jitter. So the
    timestamps are shifted by the shortest delay seen lately.
    """

    latest: float = -inf
    _stamp: float = inf
    _shift: float = 0.0
    _late_since: float = inf

    def restart(self) -> None:
        """The next timestamp has nothing to do with the last."""
        self._stamp = inf

    def place(self, stamp: float | None, received: float) -> float:
        taken = received if stamp is None else stamp + self._shift_for(stamp, received)
        self.latest = max(taken, self.latest + LEAST_STEP)
        return self.latest

    def _shift_for(self, stamp: float, received: float) -> float:
        delay = received - stamp
        self._late_since = min(self._late_since, received) if delay > self._shift + _JUMP else inf
        # Pictures that were held up catch up in a burst. If they stay late, the camera's clock had stopped.
        has_jumped = stamp < self._stamp - _JUMP or received > self._late_since + _JUMP
        self._shift = delay if has_jumped else min(delay, self._shift + _DRIFT)
        self._stamp = stamp
        return self._shift


@dataclass(slots=True)
class Pace:
    """Says when to release footage that is at hand, so that it plays as it was filmed."""

    longest_pause: float
    _shift: float = -inf

    def due(self, stamp: float, now: float) -> float:
        """Footage that cannot be read fast enough is played late, since it can wait."""
        if not -_JUMP / 2 < stamp + self._shift - now < self.longest_pause:
            self._shift = now - stamp
        return stamp + self._shift
