"""What a run remembers of each CVAT file that left it or came back, so as to tell what was edited there.

CVAT and other tools renumber tracks, drop attributes and rewrite the header: a file alone can't say which of
the tracks that it lacks were deleted, and which were never exported.
"""

import hashlib
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from shutil import copyfileobj
from typing import IO, NamedTuple, Self
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec
import numpy as np
from numpy.typing import NDArray

from pipelines.formats.exports.selection import Selection
from pipelines.formats.layout import RUN, drafting
from pipelines.formats.ownership import editing
from pipelines.formats.reader import Boxes, Run
from pipelines.formats.segment import Segment

ROW = np.dtype([("place", "<i8"), ("id", "<i8"), ("frame", "<i8"), ("box", "<f4", 4)])
"""A row of the run, and the place in the file of the track that stands for it."""

_NAME = ".snaketrack-cvat-{}.zip"
_DAMAGE = OSError, BadZipFile, KeyError, ValueError, zlib.error


class Scope(msgspec.Struct, frozen=True):
    """How a CVAT task was made from a run."""

    export: str
    """Names the footage and, after a dash, the export. Every shape carries it."""
    first: int
    stop: int
    stride: int
    is_pictures: bool
    """Whether the task is of the exported pictures, or else of the whole video."""
    length: int
    """Of the task."""
    size: tuple[int, int]
    label: str
    only: tuple[str, ...]
    segments: dict[str, int]
    """The first frame of each, which falls as a live folder's older ones expire."""

    @classmethod
    def of(cls, selection: Selection, is_pictures: bool) -> Self:
        run, frames = selection.run, selection.frames
        ends = run.segment_at(frames[0]).first_frame, frames[-1]
        segments = {
            _name(one): one.first_frame for one in run.segments if ends[0] <= one.first_frame <= ends[1]
        }
        length = len(frames) if is_pictures else run.frame_count
        choices = frames[0], frames.stop, frames.step, is_pictures, length, selection.size, selection.label
        export = (
            f"{footage_mark(run)}-{digest(choices, selection.only, selection.mean_iou, segments, run.mark)}"
        )
        return cls(export, *choices, tuple(selection.only), segments)

    def shift_in(self, run: Run) -> int | None:
        """What to add to its frames to have this run's. None unless it is of this run."""
        now = {_name(segment): segment.first_frame for segment in run.segments}
        shifts = {now[name] - first for name, first in self.segments.items() if name in now}
        return shifts.pop() if len(shifts) == 1 else None


class Receipt(NamedTuple):
    scope: Scope
    rows: NDArray[np.void]
    annotations: Path
    """The file, or a zip that holds it."""


def footage_mark(run: Run) -> str:
    return digest([source.fingerprint for source in run.manifest.sources])


def digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:10]


def rows_of(boxes: Boxes, place: int) -> NDArray[np.void]:
    rows = np.empty(len(boxes), ROW)
    rows["place"], rows["id"], rows["frame"], rows["box"] = place, boxes.id, boxes.frame, boxes.box
    return rows


def save_receipt(run: Run, name: str, scope: Scope, rows: NDArray[np.void], annotations: IO[bytes]) -> None:
    """It is one of the run's files, and is replaced with them. Those of expired segments are deleted now."""
    with drafting(path := run.folder / _NAME.format(name)) as draft:
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("scope.json", msgspec.json.encode(scope))
            archive.writestr("rows", rows.tobytes())
            with archive.open("annotations.xml", "w", force_zip64=True) as copy:
                copyfileobj(annotations, copy)
        with editing(run.folder) as record:
            run.check_unchanged()
            record.remove(old.name for old in run.folder.glob(_NAME.format("*")) if not _load(run, old))
            record.put(RUN, {path.name: draft})


def expire_receipts(folder: Path, kept: Collection[str | None]) -> None:
    """Delete those of a live folder that concern none of the segments with these identities."""
    if expired := [
        path.name for path in folder.glob(_NAME.format("*")) if _identities(path).isdisjoint(kept)
    ]:
        with editing(folder) as record:
            record.remove(expired)


def _identities(path: Path) -> set[str]:
    with suppress(*_DAMAGE), ZipFile(path) as archive:
        return {name.partition(" ")[0] for name in _scope_in(archive).segments}
    return set()


def _scope_in(archive: ZipFile) -> Scope:
    return msgspec.json.decode(archive.read("scope.json"), type=Scope)


def load_receipt(run: Run, name: str) -> Receipt | None:
    """None unless there is a whole one, of this run."""
    return _load(run, run.folder / _NAME.format(name))


def _load(run: Run, path: Path) -> Receipt | None:
    with suppress(*_DAMAGE), ZipFile(path) as archive:
        scope = _scope_in(archive)
        if scope.shift_in(run) is not None:
            return Receipt(scope, np.frombuffer(archive.read("rows"), ROW), path)
    return None


def export_names(run: Run) -> Iterator[str]:
    """Of the exports that have left a receipt, the latest first."""
    paths = run.folder.glob(_NAME.format(f"{footage_mark(run)}-*"))
    for path in sorted(paths, key=lambda path: -path.stat().st_mtime):
        yield path.stem.removeprefix(_NAME.partition("{")[0])


def _name(segment: Segment) -> str:
    return f"{segment.manifest.identity} {segment.began}"
