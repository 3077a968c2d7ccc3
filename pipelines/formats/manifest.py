"""run.json: what was tracked, how, and whether it came to an end."""

import hashlib
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import msgspec

from pipelines.errors import Failure
from pipelines.formats.documents import FORMAT_VERSION

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
"""The files of a folder that count as its frames."""

_SAMPLE_BYTES = 1 << 16
_SAMPLES = 8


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
    format_version: int = FORMAT_VERSION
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
    live: bool = False
    online: bool = False
    settings: dict[str, Any] = {}
    learned: dict[str, Any] = {}
    frames_read: int = 0
    frames_dropped: int = 0
    frames_damaged: int = 0
    finished: bool = False

    def find_sources(self, folder: Path, moved_to: Sequence[Path] = ()) -> list[Path]:
        """The footage of the run in `folder`, checked to be what was tracked.

        Each input is looked for among `moved_to`, where it was, and then in and above the run folder.
        """
        if self.live:
            raise Failure(f"{folder} was recorded live, and the camera's clean pictures weren't kept")
        offered = {Source.of(path).fingerprint: path for path in moved_to}
        for fingerprint, path in offered.items():
            if all(fingerprint != source.fingerprint for source in self.sources):
                raise Failure(f"{path} is not the footage that was tracked in {folder}")
        return [offered.get(source.fingerprint) or _find(source, folder) for source in self.sources]


def _find(source: Source, folder: Path) -> Path:
    recorded = Path(source.path)
    nearby = [folder.resolve(), *folder.resolve().parents[:2]]
    for path in [recorded, *(place / recorded.name for place in nearby)]:
        if path.exists() and Source.of(path).fingerprint == source.fingerprint:
            return path
    problem = "has changed since it was tracked" if recorded.exists() else "has been moved or deleted"
    raise Failure(f"{recorded} {problem}: say where the original is with --source")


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
