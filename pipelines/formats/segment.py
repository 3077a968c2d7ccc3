"""One run folder as it is stored, and its place on the timeline of a live folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from pipelines.errors import Failure
from pipelines.formats import layout
from pipelines.formats.documents import load_document
from pipelines.formats.index import NO_CLOCK, Index, load_index, whole_lines
from pipelines.formats.manifest import Manifest
from pipelines.formats.rows import WHOLE_LINE, Line, StoredTrack
from tracker.results import Event

_MOST_NAMES_TAKEN = 60
_LEAST_STEP = 0.002
"""Seconds between segments that claim to overlap. Events are timed to the millisecond."""


@dataclass
class Segment:
    folder: Path
    manifest: Manifest
    frame_count: int
    """When it was opened. It may have grown since."""
    ends: NDArray[np.void]
    """The index's records of the first and the last frame, if there are any."""
    first_frame: int = 0
    time_shift: float = 0.0
    """What the whole run adds to the times stored here."""

    @cached_property
    def index(self) -> Index:
        """Loaded when it is needed, since those of a fortnight's segments would take a gigabyte."""
        frames, boxes = load_index(self.folder, keep=self.manifest.finished)
        if len(frames) < self.frame_count:
            raise Failure(f"the run in {self.folder} has been replaced since it was opened")
        frames = frames[: self.frame_count]
        return Index(frames, boxes if isinstance(boxes, Path) else boxes[: frames["count"].sum()])

    @cached_property
    def began(self) -> float:
        """When its first frame was taken. It is the segment's place among the others."""
        return round(self.origin + float(self.ends["time"][:1].sum()), 6)

    @property
    def origin(self) -> float:
        """When the stored times are 0, by the live folder's steady clock or else by the wall clock."""
        if self.manifest.steady_start is None and self.frame_count:
            first = self.ends[0]
            if first["clock"] != NO_CLOCK:
                return round(float(first["clock"] / 1e6 - first["time"]), 6)
        return steady_start(self.folder, self.manifest)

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
                fields = msgspec.json.decode(text, type=dict[str, Any])
                kind, time = str(fields.pop("kind")), float(fields.pop("time"))
            except (msgspec.DecodeError, KeyError, TypeError, ValueError) as error:
                raise Failure(f"{path} is damaged in line {number}: {error}") from error
            yield Event(kind, time + self.time_shift, fields)


def steady_start(folder: Path, manifest: Manifest) -> float:
    """`Manifest.steady_start`, or else the wall clock's."""
    if manifest.steady_start is not None:
        return manifest.steady_start
    clock = manifest.start_clock or layout.named_start(folder.name)
    return clock.timestamp() if clock else 0.0


def given_name(folder: Path, manifest: Manifest) -> str:
    """What a segment was called before anyone renamed it."""
    if manifest.segment_name is not None or manifest.start_clock is None:
        return manifest.segment_name or folder.name
    # Where a name was taken, the next free second was used.
    named = layout.named_start(folder.name)
    if named and -1 < (named - manifest.start_clock).total_seconds() < _MOST_NAMES_TAKEN:
        return folder.name
    return manifest.start_clock.astimezone(UTC).strftime(layout.SEGMENT_NAME)


def open_segments(folder: Path) -> list[Segment]:
    """A run folder as one segment, or the segments of a live folder laid on one timeline."""
    if (folder / layout.MANIFEST).exists():
        return [_open(folder, keep_index=True)]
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
            if (place / layout.TRACKS).exists() or (place == places[-1] and not segments):
                raise
            continue  # a running camera has just deleted its oldest segment
        if not segment.manifest.live:
            raise Failure(f"{folder} holds separate runs: name one of them, such as {place}")
    segments = sorted(_without_copies(segments), key=lambda segment: segment.began)
    _line_up(segments)
    return segments


def _open(folder: Path, keep_index: bool = False) -> Segment:
    manifest = load_document(folder / layout.MANIFEST, Manifest)
    index = load_index(folder, keep=manifest.finished)
    count = len(index.frames)
    segment = Segment(folder, manifest, count, index.frames[[0, -1] if count else []])
    if keep_index or not isinstance(index.boxes, Path):  # one that had to be made is too dear to drop
        segment.index = index
    return segment


def _without_copies(segments: list[Segment]) -> list[Segment]:
    """A segment that was copied to keep it counts once: as the original, while that is there."""
    ranked = sorted(segments, key=lambda part: part.folder.name == given_name(part.folder, part.manifest))
    return list({(part.manifest.identity, part.began): part for part in ranked}.values())


def _line_up(segments: list[Segment]) -> None:
    """Number the frames through, and shift the times: each segment began its own at 0."""
    frame, latest = 0, -float("inf")
    for segment in segments:
        segment.time_shift = round(segment.origin - segments[0].origin, 6)
        segment.first_frame = frame
        frame += segment.frame_count
        if segment.frame_count:
            times = segment.ends["time"]
            if times[0] + segment.time_shift <= latest:  # the wall clock was set back, and is all there is
                segment.time_shift = round(latest + _LEAST_STEP - float(times[0]), 6)
            latest = float(times[-1]) + segment.time_shift
