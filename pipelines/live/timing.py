"""A camera's timestamps, tied to this machine's steady clock."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime

from pipelines.video.clock import LEAST_STEP

_JUMP = 1.0
"""Seconds late from which a timestamp is taken to have jumped, rather than to have been held up."""
_DRIFT = 1e-4
"""Seconds a picture by which the camera's clock may fall behind ours."""


def wall_clock(instant: float) -> datetime:
    """The local time at a reading of `time.monotonic`. It follows the system's clock when that is set."""
    return datetime.fromtimestamp(time.time() - time.monotonic() + instant, UTC).astimezone()


@dataclass(slots=True)
class Timeline:
    """Says when each picture was taken.

    Timestamps space the pictures well but drift and start again; arrivals keep real time but jitter. So the
    timestamps are shifted by the shortest delay seen lately.
    """

    latest: float = -float("inf")
    _shift: float = -float("inf")

    def place(self, stamp: float | None, received: float) -> float:
        taken = received
        if stamp is not None:
            delay = received - stamp
            self._shift = delay if delay > self._shift + _JUMP else min(delay, self._shift + _DRIFT)
            taken = stamp + self._shift
        self.latest = max(taken, self.latest + LEAST_STEP)
        return self.latest


@dataclass(slots=True)
class Pace:
    """Says when to release footage that is at hand, so that it plays as it was filmed."""

    longest_pause: float
    _shift: float = -float("inf")

    def due(self, stamp: float, now: float) -> float:
        """Footage that cannot be read fast enough is played late, since it can wait."""
        if not -_JUMP / 2 < stamp + self._shift - now < self.longest_pause:
            self._shift = now - stamp
        return stamp + self._shift
