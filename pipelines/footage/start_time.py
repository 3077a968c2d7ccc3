"""When a recording began, by its own account or else by its name."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal, TypeAlias

from av.container import InputContainer
from av.video.stream import VideoStream

BeganFrom: TypeAlias = Literal["recording", "name"]

# Only the year first and down to the second: 03-04-2026 has two meanings, and 20260314_0012 may be a count.
_IN_NAME = re.compile(
    r"""(?<!\d) (?P<year>20\d\d) (?P<dash>[-_.]?) (?P<month>\d\d) (?P=dash) (?P<day>\d\d)
    (?: (?P<iso>T) | \ at\  | [-_.,\ ]{0,3} )
    (?P<hour> \d\d | (?<!\d)\d(?!\d) ) [-_.:h]? (?P<minute>\d\d) [-_.:m]? (?P<second>\d\d)
    (?: \.?(?P<milli>\d{3}) )? (?!\d)
    (?: \s?(?P<half>[AP]M)(?![a-z])
      | [-_\ ]?(?P<utc>Z|UTC)(?![a-z\d]|[-+]\d)
      | (?P<offset>(?(iso)[-+]|\+)(?:0\d|1[0-4]):?(?:00|30|45))(?!\d)
    )?""",
    re.VERBOSE | re.IGNORECASE,
)


def start_of(path: Path, recorded: datetime | None = None) -> tuple[datetime | None, BeganFrom | None]:
    """When a file or a folder of images began, and what says so. A time with no zone is local."""
    if recorded is not None:
        return _aware(recorded), "recording"
    named = min(map(_aware, _times_in(path.absolute().name)), default=None)  # a second one is the end
    return named, None if named is None else "name"


def recorded_start(container: InputContainer, video: VideoStream) -> datetime | None:
    """The start that the recorder wrote into the file, with its zone if it gave one."""
    if container.format.name == "dhav":
        # Dahua stamps each frame with the clock on the wall, which FFmpeg counts as if it were UTC.
        seconds = (container.start_time or 0) / 1e6
        return _if_set(datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None))
    tags = {name.lower(): text for name, text in (video.metadata | container.metadata).items()}
    # An iPhone's own tag outlives trimming and export, which renew the other.
    stamp = _parse(tags.get("com.apple.quicktime.creationdate", "")) or _parse(tags.get("creation_time", ""))
    if stamp is not None and "com.android.version" in tags:  # stamped when the recording stopped
        return stamp - timedelta(microseconds=container.duration or 0)
    return stamp


def _parse(tag: str) -> datetime | None:
    """FFmpeg joins the values of a repeated tag with semicolons."""
    for text in tag.split(";"):
        with suppress(ValueError):
            if (stamp := _if_set(datetime.fromisoformat(text.strip()))) and ":" in text:  # not a date alone
                return stamp
    return None


def _times_in(name: str) -> list[datetime]:
    times = []
    for found in _IN_NAME.finditer(name):
        hour = int(found["hour"])
        if found["half"]:
            hour = hour % 12 + 12 * (found["half"].upper() == "PM")
        zone = "Z" if found["utc"] else found["offset"] or ""
        text = "{year}-{month}-{day}T{0:02}:{minute}:{second}.{1}{2}".format(
            hour, found["milli"] or 0, zone, **found.groupdict()
        )
        if stamp := _parse(text):
            times.append(stamp)
    return times


def _if_set(stamp: datetime) -> datetime | None:
    """A recorder whose clock was never set writes 1904, 1970 or 2000."""
    return stamp if 2000 < stamp.year < 3000 else None


def _aware(stamp: datetime) -> datetime:
    return stamp if stamp.tzinfo else stamp.astimezone()
