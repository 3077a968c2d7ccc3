"""run.json: what was tracked, how, and whether it came to an end."""

import hashlib
import math
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, TypeAlias

import msgspec

from pipelines.errors import Failure
from pipelines.footage.suffixes import IMAGE_SUFFIXES
from pipelines.formats.documents import FORMAT_VERSION

ClockSource: TypeAlias = Literal["option", "recording", "name"]

_SAMPLE_BYTES = 1 << 16
_SAMPLES = 8


class Boot(msgspec.Struct, frozen=True):
    """One start of the machine."""

    name: str | None
    at: float
    """By the live folder's steady clock."""


class Source(msgspec.Struct, frozen=True):
    """One input. A camera has only its address, which must not hold a password."""

    path: str
    fingerprint: str | None = None

    @classmethod
    def of(cls, path: Path) -> Self:
        """Describe a video file or a folder of images well enough to know it again."""
        try:
            return cls(str(path.resolve()), _fingerprint(path))
        except OSError as error:
            raise Failure(f"can't read {error.filename or path}: {error.strerror}") from error


class Manifest(msgspec.Struct, kw_only=True):
    NEWEST_VERSION: ClassVar[int] = 2

    format_version: int = NEWEST_VERSION
    """In version 1 the footage was read with no mirroring, and no choice of stream or series."""
    id: str | None = None
    """Tells this run from any other, even of the same footage."""
    sources: tuple[Source, ...]
    """The inputs, in the order of the timeline."""
    size: tuple[int, int]
    """Width and height of the upright picture."""
    frame_rate: float | None = None
    """The nominal rate. Only the times in the rows are exact."""
    forced_frame_rate: float | None = None
    """`--fps`, if it was given."""
    start: float | None = None
    end: float | None = None
    """The range that was cut from the inputs, in seconds."""
    start_clock: datetime | None = None
    """The clock time at which a row's `time` is 0."""
    start_clock_from: ClockSource | None = None
    live: bool = False
    segment_name: str | None = None
    """The name that a camera's segment was given. Under any other, the user is keeping it."""
    steady_start: float | None = None
    """When `time` is 0 in a segment, by its folder's steady clock: POSIX time without the steps."""
    boot: Boot | None = None
    original_lead: float | None = None
    """If the segment keeps the camera's own stream, by how many seconds that begins before it."""
    review_taken: str | None = None
    """The digest of the folder's scene.yaml when the segment's own scene was drawn over it."""
    online: bool = False
    settings: dict[str, Any] = {}
    learned: dict[str, Any] = {}
    health: dict[str, Any] = {}
    """As `Tracker.health` gives it. Empty until it has been saved, and in runs of release 0.1."""
    frames_read: int = 0
    frames_dropped: int = 0
    frames_damaged: int = 0
    remarks: list[str] = []
    """The reasons to doubt the results that the summary gave."""
    finished: bool = False

    @property
    def identity(self) -> str:
        """The id or, where a run has none, a digest of what was fixed when it began."""
        fixed = self.sources, self.start, self.end, self.start_clock, self.online, self.settings
        return self.id or hashlib.sha256(ascii(fixed).encode()).hexdigest()[:32]

    @property
    def doubts(self) -> dict[str, str]:
        """A sentence for each kind of thing that the tracker knows went badly."""
        return dict(self.health.get("doubts", {}))

    def doubted(self, kind: str) -> list[list[float]]:
        """The starts and ends of a doubt, by the rows' times. Where they aren't known, all of it."""
        return list(self.health.get("doubted", {}).get(kind, [[-math.inf, math.inf]]))

    @property
    def has_footage(self) -> bool:
        """Whether the clean pictures can be read again."""
        return not self.live or self.original_lead is not None

    def sources_among(self, folder: Path, places: Sequence[Path] = ()) -> list[Path]:
        """Wherever the footage of the run in `folder` was or is. It is also looked for at these `places`."""
        found = []
        for source in (source for source in self.sources if source.fingerprint):
            found.append(Path(source.path))
            found += [path for path in (*_nearby(source, folder), *places) if _is_source(path, source)]
        return found

    def find_sources(self, folder: Path, moved_to: Sequence[Path] = ()) -> list[Path]:
        """The footage of the run in `folder`, checked to be what was tracked.

        Each input is looked for among `moved_to`, where it was, and then in and above the run folder.
        """
        offered = {Source.of(path).fingerprint: path for path in moved_to}
        for fingerprint, path in offered.items():
            if all(fingerprint != source.fingerprint for source in self.sources):
                raise Failure(f"{path} is not the footage that was tracked in {folder}")
        return [offered.get(source.fingerprint) or _find(source, folder) for source in self.sources]


class Ledger(msgspec.Struct, kw_only=True):
    """live.json."""

    format_version: int = FORMAT_VERSION
    next_id: int


def measures_of(health: dict[str, Any]) -> dict[str, float | None]:
    return {name: value for name, value in health.items() if name not in ("doubts", "doubted")}


def _find(source: Source, folder: Path) -> Path:
    recorded = Path(source.path)
    for path in [recorded, *_nearby(source, folder)]:
        if path.exists() and Source.of(path).fingerprint == source.fingerprint:
            return path
    problem = "has changed since it was tracked" if recorded.exists() else "has been moved or deleted"
    raise Failure(f"{recorded} {problem}: say where the original is with --source")


def _nearby(source: Source, folder: Path) -> list[Path]:
    return [place / Path(source.path).name for place in (folder.resolve(), *folder.resolve().parents[:2])]


def _is_source(path: Path, source: Source) -> bool:
    with suppress(OSError):
        return path.exists() and _fingerprint(path) == source.fingerprint
    return False


def _fingerprint(path: Path) -> str:
    """Size and a digest of evenly spaced samples: quick on any footage, and the same for a copy."""
    # Stored runs hold the result, so the recipe can't change within a format version.
    files = [path]
    if path.is_dir():
        images = (file for file in path.iterdir() if file.suffix.lower() in IMAGE_SUFFIXES)
        files = sorted(file for file in images if file.is_file() and not file.name.startswith("."))
    sizes = [file.stat().st_size for file in files]
    digest = hashlib.sha256(",".join(map(str, sizes)).encode())
    for sample in range(_SAMPLES if files else 0):
        place = (len(files) - 1) * sample // (_SAMPLES - 1)
        if files[place].is_file():  # reading a pipe would use it up
            with files[place].open("rb") as opened:
                opened.seek(max(sizes[place] - _SAMPLE_BYTES, 0) * sample // (_SAMPLES - 1))
                digest.update(opened.read(_SAMPLE_BYTES))
    return f"{sum(sizes)}:{digest.hexdigest()[:32]}"
