"""A binary copy of everything in tracks.jsonl but the outlines, so that a long run opens at once.

It is only a cache: when it is missing or doesn't fit the tracks, it is made again from them.
It has no version: records of another length don't fit, and any other change needs new file names.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path
from struct import Struct
from typing import NamedTuple, get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

from pipelines.errors import Failure
from pipelines.formats.labels import code_of
from pipelines.formats.layout import BOX_INDEX, FRAME_INDEX, TRACKS, replacing
from pipelines.formats.rows import BOXES_OF_LINE, Line, Stored, StoredBox
from tracker.results import State

STATES: tuple[State, ...] = get_args(State)

FRAME = np.dtype([("end", "<i8"), ("time", "<f8"), ("count", "<i4"), ("clock", "<i8"), ("zone", "<i4")])
BOX = np.dtype([("id", "<i8"), ("box", "<f4", 4), ("confidence", "<f4"), ("state", "u1"), ("label", "<u4")])
_FRAME = Struct("<qdiqi")
_BOX = Struct("<q5fBI")

NO_CLOCK = -(2**63)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class Index(NamedTuple):
    frames: NDArray[np.void]
    """For each line: the byte after its end, its time, the number of its tracks, and its clock time as
    microseconds since 1970 and seconds ahead of UTC."""
    boxes: NDArray[np.void] | Path
    """The records of the tracks, or the file that holds them until they are needed."""

    def read_boxes(self) -> NDArray[np.void]:
        if isinstance(self.boxes, Path):
            return np.fromfile(self.boxes, BOX, int(self.frames["count"].sum()))
        return self.boxes


def index_records(line: Line[Stored], end: int) -> tuple[bytes, bytes]:
    """What a line that ends at byte `end` adds to the index of frames and to that of boxes."""
    boxes = [
        _BOX.pack(t.id, *t.box, t.confidence, STATES.index(t.state), code_of(t.label)) for t in line.tracks
    ]
    clock, zone = NO_CLOCK, 0
    if line.clock is not None:
        aware = line.clock if line.clock.tzinfo else line.clock.astimezone()
        clock, zone = (
            (aware - _EPOCH) // _MICROSECOND,
            round((aware.utcoffset() or timedelta()).total_seconds()),
        )
    return _FRAME.pack(end, line.time, len(boxes), clock, zone), b"".join(boxes)


def clock_of(record: np.void) -> datetime | None:
    """The clock time in a frame's record, just as its line has it."""
    if record["clock"] == NO_CLOCK:
        return None
    zone = timezone(timedelta(seconds=int(record["zone"])))
    return (_EPOCH + int(record["clock"]) * _MICROSECOND).astimezone(zone)


def whole_lines(path: Path) -> Iterator[bytes]:
    """The lines of a file, without a last one that a killed or running writer has left open."""
    try:
        with path.open("rb", buffering=1 << 20) as file:
            yield from (line for line in file if line.endswith(b"\n") or _is_json(line))
    except OSError as error:
        raise Failure(f"can't read {path}: {error.strerror}") from error


def last_line(path: Path) -> Line[StoredBox] | None:
    """The last whole line of tracks.jsonl, without reading the others."""
    with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError), path.open("rb") as file:
        size, length = file.seek(0, os.SEEK_END), 1 << 13
        while True:
            start = file.seek(max(size - length, 0))
            if whole := file.read(length).split(b"\n")[bool(start) : -1]:
                return BOXES_OF_LINE.decode(whole[-1])
            if not start:
                break
            length *= 4
    return None


def load_index(folder: Path, keep: bool) -> Index:
    """The index of a run folder. If it has to be made again, `keep` saves it for the next time."""
    with suppress(OSError):
        tracks, boxes = (folder / TRACKS).stat(), (folder / BOX_INDEX).stat()
        frames = np.fromfile(folder / FRAME_INDEX, FRAME)
        if (
            (folder / FRAME_INDEX).stat().st_mtime_ns >= tracks.st_mtime_ns
            and (folder / FRAME_INDEX).stat().st_size == frames.nbytes
            and frames["end"][-1:].sum() == tracks.st_size
            and frames["count"].sum() * BOX.itemsize == boxes.st_size
        ):
            return Index(frames, folder / BOX_INDEX)
    frame_records, box_records = _scan(folder / TRACKS)
    if keep:
        with suppress(Failure):  # a read-only folder opens all the same
            for name, records in ((BOX_INDEX, box_records), (FRAME_INDEX, frame_records)):
                with replacing(folder / name) as draft:
                    draft.write_bytes(records)
    return Index(np.frombuffer(frame_records, FRAME), np.frombuffer(box_records, BOX))


def _scan(path: Path) -> tuple[bytearray, bytearray]:
    frames, boxes = bytearray(), bytearray()
    end = frame = 0
    for number, text in enumerate(whole_lines(path), 1):
        end += len(text)
        if text.isspace():
            continue
        try:
            line = BOXES_OF_LINE.decode(text)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Failure(f"{path} is damaged in line {number}: {error}") from error
        if line.frame != frame:
            raise Failure(f"{path} is damaged in line {number}: expected frame {frame}, not {line.frame}")
        frame_record, box_records = index_records(line, end)
        frames += frame_record
        boxes += box_records
        frame += 1
    return frames, boxes


def _is_json(text: bytes) -> bool:
    try:
        msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return False
    return True
