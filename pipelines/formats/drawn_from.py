"""What a rendered video was drawn from, so that the report can tell whether it still shows the truth.

The digest is in a `free` box at the end of the MP4, which players skip.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import msgspec

from pipelines.config.settings import Settings
from pipelines.formats.history import History
from pipelines.formats.manifest import Manifest

_BOX_BYTES = 40


def mark_video(path: Path, folder: Path, manifest: Manifest, settings: Settings) -> None:
    """Say that the video has every frame of the run in `folder`, as it is corrected and counted now."""
    with path.open("ab") as file:
        file.write(_box(folder, manifest, settings))


def is_current(path: Path, folder: Path, manifest: Manifest, settings: Settings) -> bool:
    with suppress(OSError), path.open("rb") as file:
        file.seek(-_BOX_BYTES, os.SEEK_END)
        return file.read() == _box(folder, manifest, settings)
    return False


def counted_by(settings: Settings) -> tuple[object, ...]:
    """The settings that decide the lines, zones and counts on a video."""
    return settings.lines, settings.zones, settings.exclude, settings.counting


def _box(folder: Path, manifest: Manifest, settings: Settings) -> bytes:
    history = History.load(folder)
    facts = manifest.identity, history.mark_of(history.done), counted_by(settings)
    return (
        _BOX_BYTES.to_bytes(4) + b"free" + hashlib.sha256(msgspec.json.encode(facts, order="sorted")).digest()
    )
