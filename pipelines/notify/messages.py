"""What a camera has to tell."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from tracker.analytics.counts import LabelCounts


@dataclass(frozen=True, slots=True)
class Notice:
    """One alert. Its picture stays on the disk, so a long queue takes little memory."""

    json: bytes
    snapshot: Path


@dataclass(frozen=True, slots=True)
class Readings:
    """What is in view now. There are no `counts` until the first picture has come."""

    is_watching: bool = False
    people: int = 0
    counts: LabelCounts | None = None
    since: datetime | None = None
    """When the counts began."""
