"""The values of options, read alike from the command line and from `pipelines.track`."""

import math
import os
import re
from datetime import datetime
from pathlib import Path


def parse_time(value: object) -> float:
    """Seconds, or minutes and hours before them with colons."""
    if isinstance(value, float) and 0 <= value < 1e9:
        return float(value)
    if not re.fullmatch(r"(\d{1,6}:){0,2}(\d{1,9}\.?\d*|\.\d+)", str(value), re.ASCII):
        raise ValueError(f"{value!r} is not a time such as 90, 1:30 or 0:01:30.5")
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(str(value).split(":"))))


def parse_rate(value: object) -> float:
    """Frames a second, as a number or a fraction."""
    frames, _, seconds = str(value).partition("/")
    try:
        rate = float(frames) / float(seconds or 1)
    except (ValueError, ZeroDivisionError):
        rate = 0
    if not 0.001 <= rate <= 1000:
        raise ValueError(f"{value!r} is not a rate from 0.001 to 1000, such as 25 or 30000/1001")
    return rate


def parse_clock(value: object) -> datetime:
    """A date and time, which is local unless it has an offset."""
    try:
        clock = value if isinstance(value, datetime) else datetime.fromisoformat(str(value).strip())
        return clock if clock.tzinfo else clock.astimezone()
    except (ValueError, OverflowError):
        raise ValueError("give the year first, as in '2026-03-14 09:30'") from None


def parse_path(value: str | os.PathLike[str]) -> Path:
    """With `~` as a shell reads it. `Path.expanduser` would fail on a name that merely starts with one."""
    return Path(os.path.expanduser(value))  # noqa: PTH111


def as_override(key: str, value: object) -> str:
    """The argument of `--set` that gives a setting exactly this value, whatever characters it holds."""
    import json

    import yaml

    plain = json.loads(json.dumps(value, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v)))
    return f"{key}={yaml.safe_dump(plain, width=math.inf)}"
