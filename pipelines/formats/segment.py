"""One run folder as it is stored, and its place on the timeline of a live folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import msgspec

from pipelines.errors import Failure
from pipelines.formats import layout
from pipelines.formats.documents import load_document
from pipelines.formats.index import Index, load_index, whole_lines
from pipelines.formats.manifest import Manifest
from pipelines.formats.rows import WHOLE_LINE, EventFields, Line, StoredTrack
from tracker.results import Event


@dataclass(slots=True)
class Segment:
    folder: Path
    manifest: Manifest
    index: Index
    first_frame: int = 0
    time_shift: float = 0.0
    """What the whole run adds to the times stored here."""

    @property
    def frame_count(self) -> int:
        return len(self.index.frames)

    def start_clock(self) -> datetime | None:
        """The clock time at which the stored times are 0."""
        first = next(self.lines(range(min(self.frame_count, 1))), None)
        if first and first.clock:
            return first.clock - timedelta(seconds=first.time)
        return self.manifest.start_clock

    def lines(self, frames: range) -> Iterator[Line[StoredTrack]]:
        """The stored lines of these frames, which count from the segment's start."""
        path, ends = self.folder / layout.TRACKS, self.index.frames["end"]
        try:
            with path.open("rb") as file:
                for frame in frames:
                    start = file.seek(int(ends[frame - 1]) if frame else 0)
                    yield WHOLE_LINE.decode(file.read(int(ends[frame]) - start))
        except OSError as error:
            raise Failure(f"can't read {path}: {error.strerror}") from error
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Failure(f"{path} is damaged at frame {frame}: {error}") from error

    def events(self) -> Iterator[Event]:
        path = self.folder / layout.EVENTS
        for number, text in enumerate(whole_lines(path) if path.exists() else (), 1):
            try:
                fields = msgspec.json.decode(text, type=EventFields)
                kind, time = str(fields.pop("kind")), float(fields.pop("time"))
            except (msgspec.DecodeError, KeyError, ValueError) as error:
                raise Failure(f"{path} is damaged in line {number}: {error}") from error
            yield Event(kind, time + self.time_shift, fields)


def open_segments(folder: Path) -> list[Segment]:
    """A run folder as one segment, or the segments of a live folder laid on one timeline."""
    if (folder / layout.MANIFEST).exists():
        return [_open(folder)]
    if not folder.is_dir():
        raise Failure(f"{folder} is not a folder" if folder.exists() else f"{folder} doesn't exist")
    places = layout.segment_folders(folder)
    if not places:
        deeper = next(folder.glob(f"*/*/{layout.MANIFEST}"), None)
        hint = (
            f"name one inside it, such as {deeper.parents[1]}" if deeper else f"it has no {layout.MANIFEST}"
        )
        raise Failure(f"{folder} is not a run folder or a live folder: {hint}")
    segments = []
    for place in places:
        try:
            segments.append(segment := _open(place))
        except Failure:
            if place == places[-1] or (place / layout.TRACKS).exists():
                raise
            continue  # a running camera has just deleted its oldest segment
        if not segment.manifest.live:
            raise Failure(f"{folder} holds separate runs: name one of them, such as {place}")
    _line_up(segments)
    return segments


def _open(folder: Path) -> Segment:
    manifest = load_document(folder / layout.MANIFEST, Manifest)
    return Segment(folder, manifest, load_index(folder, keep=manifest.finished))


def _line_up(segments: list[Segment]) -> None:
    """Number the frames through, and shift the times by the clock: each restart began its own at 0."""
    origin: float | None = None
    frame, latest = 0, -float("inf")
    for segment in segments:
        if clock := segment.start_clock():
            origin = clock.timestamp() if origin is None else origin
            segment.time_shift = round(clock.timestamp() - origin, 6)
        segment.first_frame = frame
        frame += segment.frame_count
        if segment.frame_count:
            times = segment.index.frames["time"]
            # A clock that was set back must not make time run backwards.
            segment.time_shift = max(segment.time_shift, latest - float(times[0]))
            latest = float(times[-1]) + segment.time_shift
