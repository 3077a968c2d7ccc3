"""The clock by which a camera's segments are ordered and aged. Setting the system's clock doesn't move it."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pipelines.formats.manifest import Boot
from pipelines.live.timing import uptime

SETTLING = 900.0
"""Seconds after a machine starts by which its clock is taken to have been put right."""

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


@dataclass(frozen=True, slots=True)
class Span:
    """When a segment was recorded."""

    began: float
    ended: float
    """Both by the steady clock."""
    end_clock: float
    boot: Boot | None
    is_kept: bool
    """The user has renamed it, or it is only a link."""


class SteadyClock:
    """It goes on from the newest of a folder's segments, which are given oldest first.

    The time between two processes is known exactly if the machine has stayed up. Otherwise it must be taken
    from the system's clock, and never counts backwards.
    """

    def __init__(self, spans: Sequence[Span]) -> None:
        name, now = _boot_name(), time.time()
        if spans and name and (boot := spans[-1].boot) and boot.name == name:
            now = max(boot.at + uptime(), spans[-1].ended)
        elif spans:
            latest = max(span.end_clock for span in [s for s in spans if not s.is_kept] or spans)
            now = spans[-1].ended + max(now - latest, 0)
        self._started = now
        self.boot = Boot(name, round(now - uptime(), 6))

    def read(self, instant: float | None = None) -> float:
        """Now, or at a recent reading of `time.monotonic`."""
        return self.boot.at + uptime() - (0 if instant is None else time.monotonic() - instant)

    def older_than(self, seconds: float, spans: Sequence[Span]) -> Iterator[Span]:
        """A pause so long that it would expire all before it may be only a clock that was far ahead.

        So it counts only while the system's clock, once it has settled, agrees.
        """
        age, later, is_settled = 0.0, self.read(), uptime() > SETTLING
        for span in reversed(spans):
            unseen = 0 if self._saw(span) else min(later, self._started) - span.ended
            age += later - span.ended - (unseen if unseen > seconds else 0)
            is_old_by_both = min(self.read() - span.ended, time.time() - span.end_clock) > seconds
            if age > seconds or (is_settled and is_old_by_both):
                yield span
            age, later = age + span.ended - span.began, span.began

    def _saw(self, span: Span) -> bool:
        """Whether the machine has been up ever since."""
        return span.boot is not None and span.boot.name is not None and span.boot.name == self.boot.name


def _boot_name() -> str | None:
    """What tells this start of the machine from any other, where the system says."""
    with suppress(OSError):
        return hashlib.sha256(_BOOT_ID.read_bytes()).hexdigest()[:16]
    return None
