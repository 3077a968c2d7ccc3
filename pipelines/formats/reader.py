"""Reads a run folder or a live folder, with its corrections applied.

run = open_run("runs/door")
for row in run.rows():
    for track in row.tracks:
        print(row.frame, track.id, track.box, track.label)
"""

import dataclasses
import hashlib
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from pipelines.errors import Failure
from pipelines.footage.wall_clock import LONGEST_JOIN, later
from pipelines.formats.corrections import (
    DELETED,
    Correction,
    Identities,
    Split,
    Swap,
    load_corrections,
    places_by_id,
    save_corrections,
)
from pipelines.formats.documents import load_document
from pipelines.formats.index import BOX, NO_CLOCK, STATES, clock_of
from pipelines.formats.labels import deciding_places
from pipelines.formats.layout import MANIFEST, named_start, segment_folders
from pipelines.formats.manifest import Manifest
from pipelines.formats.ownership import editing
from pipelines.formats.parts import divide
from pipelines.formats.rows import Row
from pipelines.formats.segment import Segment, given_name, open_segments
from tracker.analytics.labels import PERSON
from tracker.arrays import Bytes, Flags, Floats, Indices, Plane
from tracker.results import Event

if TYPE_CHECKING:
    import pandas

SPARE_IDS = 1_000_000_000
"""Where the tracker may still hand out ids, splits take theirs from above this."""


@dataclass(frozen=True, slots=True)
class Boxes:
    """Columns with an entry for each track in each frame, in the order of the rows. Don't write to them."""

    frame: Indices
    id: Indices
    box: Plane
    """(n, 4): left, top, width, height."""
    confidence: Plane
    state: Bytes
    """A place in `STATES`: 0 observed, 1 occluded, 2 filled."""

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, which: "slice | np.ndarray") -> "Boxes":
        return Boxes(
            self.frame[which], self.id[which], self.box[which], self.confidence[which], self.state[which]
        )

    @property
    def feet(self) -> Plane:
        """(n, 2): the middle of each box's lower edge."""
        return self.box[:, :2] + self.box[:, 2:] * np.array([0.5, 1], np.float32)

    @property
    def observed(self) -> Flags:
        observed: Flags = self.state == STATES.index("observed")
        return observed

    def by_track(self) -> dict[int, Indices]:
        """Where each track's entries are, with the tracks in the order of their first frames."""
        return dict(sorted(places_by_id(self.id).items(), key=lambda track: self.frame[track[1][0]]))

    def leavers(self) -> dict[int, list[int]]:
        """For each frame that is the last of some tracks, their ids."""
        leavers: dict[int, list[int]] = {}
        for track, places in places_by_id(self.id).items():
            leavers.setdefault(int(self.frame[places[-1]]), []).append(track)
        return leavers


class Run:
    """The frames that were stored when it was opened. Those of a live folder are numbered through."""

    def __init__(
        self, folder: Path, segments: list[Segment] | None = None, corrections: list[Correction] | None = None
    ) -> None:
        """`segments` and `corrections` are for `parts`."""
        self.folder = folder
        self.segments = segments or open_segments(folder)
        self.manifest = self.segments[0].manifest
        """In a live folder, that of the oldest segment."""
        self.size = self.segments[-1].manifest.size
        """In a live folder, that of the newest segment."""
        self.frame_count = sum(segment.frame_count for segment in self.segments)
        self.finished = all(segment.manifest.finished for segment in self.segments)
        self.corrections = load_corrections(folder) if corrections is None else corrections
        self._inner = [segment for segment in self.segments if segment.folder != folder]
        self._inner_corrections = [load_corrections(segment.folder) for segment in self._inner]
        self._misfits: list[str] = []

    @cached_property
    def times(self) -> Floats:
        """The time of every frame, in seconds."""
        return np.concatenate([part.index.frames["time"] + part.time_shift for part in self.segments])

    @cached_property
    def start_clock(self) -> datetime | None:
        """The clock time at which `times` is 0, if it is known. For any frame's, ask `clock`."""
        clock = self.clock(0) if self.frame_count else None
        return later(clock, -float(self.times[0])) if clock else self.manifest.start_clock

    def clock(self, frame: int) -> datetime | None:
        """A frame's clock time, as it was decided when the frame was read."""
        return clock_of(self._frames[frame])

    @property
    def has_clocks(self) -> bool:
        """Whether every frame has a clock time."""
        return bool((self._frames["clock"] != NO_CLOCK).all())

    @cached_property
    def gaps(self) -> dict[int, float]:
        """The first frame of each file that doesn't go on from the last, and the clock's jump in seconds."""
        if self.manifest.live:  # its times hold its gaps, and a clock that steps is none
            return {}
        clocks = self._frames["clock"]
        jumps = np.diff(clocks / 1e6 - self.times)
        is_gap = (clocks[:-1] != NO_CLOCK) & (clocks[1:] != NO_CLOCK) & (np.abs(jumps) > LONGEST_JOIN)
        return {int(frame) + 1: round(float(jumps[frame]), 3) for frame in np.flatnonzero(is_gap)}

    @cached_property
    def elapsed(self) -> Floats:
        """`times`, with the time that passed in the `gaps` put back in."""
        missing = np.zeros(self.frame_count)
        missing[list(self.gaps)] = np.maximum(list(self.gaps.values()), 0)
        elapsed: Floats = self.times + missing.cumsum()
        return elapsed

    @cached_property
    def identity(self) -> str:
        """The same only for the same run in the same folder, with its frames numbered alike."""
        parts = self.folder.resolve(), *(segment.manifest.identity for segment in self.segments)
        return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]

    def check_unchanged(self) -> None:
        """Raise `Failure` if the folder no longer holds the run that was opened."""
        for segment in reversed(self.segments):  # a camera's older ones may expire
            with suppress(Failure):
                if load_document(segment.folder / MANIFEST, Manifest).identity == segment.manifest.identity:
                    return
        raise Failure(f"the run in {self.folder} has been replaced or moved since it was opened")

    @cached_property
    def labels(self) -> dict[int, str]:
        """The label of each track that was given one in review, or else that wasn't mostly a `person`."""
        ids = self._identities.ids if self._is_corrected else self._stored.id
        codes, texts, labels = self._columns["label"], {}, {}
        for track, place in deciding_places(ids, codes).items():
            if (code := int(codes[place])) not in texts:
                texts[code] = self._label_at(place)
            labels[track] = texts[code]
        return labels | self.given_labels

    @property
    def given_labels(self) -> dict[int, str]:
        """Those of `labels` that were given in review."""
        return self._identities.labels if self._is_corrected else {}

    def label_of(self, track: int) -> str:
        """A track's one label: that given in review, or else the one that it had in most frames."""
        return self.labels.get(track, PERSON)

    def votes_of(self, track: int) -> dict[str, int]:
        """The frames in which the tracker gave a track each label, with its latest label last."""
        ids = self._identities.ids if self._is_corrected else self._stored.id
        latest_first = np.flatnonzero(ids == track)[::-1]
        _, latest, frames = np.unique(self._columns["label"][latest_first], True, return_counts=True)
        return {self._label_at(int(latest_first[latest[n]])): int(frames[n]) for n in np.argsort(-latest)}

    def only_people(self, boxes: Boxes) -> Boxes:
        others = [track for track, label in self.labels.items() if label != PERSON]
        return boxes[~np.isin(boxes.id, others)] if others else boxes

    @property
    def misfits(self) -> list[str]:
        """Why each correction that no longer fits the tracks was left out, as when its segment is gone."""
        return self._misfits if self._is_corrected and self._identities else []

    def rows(self, start: int = 0, stop: int | None = None, step: int = 1) -> Iterator[Row]:
        """Frames with their outlines, as a slice picks them. Each track has its one label."""
        wanted = range(self.frame_count)[start:stop:step]
        for segment in self.segments:
            first = segment.first_frame
            here = wanted[bisect_left(wanted, first) : bisect_left(wanted, first + segment.frame_count)]
            lines = segment.lines(range(here.start - first, here.stop - first, here.step)) if here else ()
            for frame, line in zip(here, lines, strict=True):
                ids = self._ids_in(frame) if self._is_corrected else [track.id for track in line.tracks]
                kept = ((track, id) for track, id in zip(line.tracks, ids, strict=True) if id != DELETED)
                tracks = (track.to_track(id, self.label_of(id)) for track, id in kept)
                yield Row(frame, round(line.time + segment.time_shift, 6), line.clock, tuple(tracks))

    def boxes(self) -> Boxes:
        """Everything but the outlines, for the whole run at once. No JSON is read."""
        if not self._is_corrected:
            return self._stored
        stored, ids = self._stored, self._identities.ids.copy()
        boxes = Boxes(stored.frame, ids, stored.box, stored.confidence, stored.state)
        return boxes[ids != DELETED] if DELETED in ids else boxes

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows of the `csv` export: one for each track in each frame. It needs the extra `pandas`."""
        from pipelines.formats.exports.data_frame import data_frame

        return data_frame(self)

    def parts(self, among: range | None = None) -> Iterator["Run"]:
        """A live folder as runs of a segment or a few, to read one after another in little memory.

        Each has the corrections that concern it, and numbers its frames from 0. Ids and times are this run's.
        Given the places of some segments, only the parts that hold any of them are made.
        """
        if not self._inner:
            yield self
            return
        ids = (np.unique(self._part([segment], []).boxes().id) for segment in self.segments)
        for places, corrections in divide(self.segments, ids, self.corrections):
            if among is None or (places.start < among.stop and among.start < places.stop):
                yield self._part(self.segments[places.start : places.stop], corrections)

    def at_one_size(self, boxes: Boxes) -> Boxes:
        """The boxes in pixels of `size`, even those from a camera's segments of another."""
        if all(part.manifest.size == self.size for part in self.segments):
            return boxes
        scales = np.array(
            [np.divide(self.size * 2, part.manifest.size * 2) for part in self.segments], np.float32
        )
        parts = np.searchsorted([part.first_frame for part in self.segments], boxes.frame, "right") - 1
        return Boxes(boxes.frame, boxes.id, boxes.box * scales[parts], boxes.confidence, boxes.state)

    def events(self) -> Iterator[Event]:
        """The events as they were recorded: corrections don't change the ids in them."""
        for segment in self.segments:
            yield from segment.events()

    def segment_at(self, frame: int) -> Segment:
        if not 0 <= frame < self.frame_count:
            raise Failure(f"there is no frame {frame}: {self.folder} has {self.frame_count}, counted from 0")
        return next(part for part in self.segments if frame < part.first_frame + part.frame_count)

    def correct(self, correction: Correction) -> Correction:
        """Apply and save a correction, or raise `Failure` with the reason. Returns it as it was saved."""
        with editing(self.folder):
            self._catch_up()
            if isinstance(correction, Split):
                correction = replace(correction, into=self._free_id())
            if isinstance(correction, Split | Swap):
                segment = self.segment_at(correction.frame)
                name, began = (segment.folder.name, segment.began) if self._inner else (None, None)
                frame = correction.frame - segment.first_frame
                correction = replace(correction, frame=frame, segment=name, began=began)
            self._identities.apply(self.on_timeline(correction))
            self.__dict__.pop("labels", None)
            try:
                save_corrections(self.folder, [*self.corrections, correction])
            except Failure:
                self._replay_from(self.corrections)
                raise
        self.corrections = [*self.corrections, correction]
        return correction

    def undo(self) -> Correction:
        """Take back the last correction, and return it."""
        with editing(self.folder):
            self._catch_up()
            if not self.corrections:
                raise Failure("there is nothing to undo")
            *kept, last = self.corrections
            save_corrections(self.folder, kept)
        self._replay_from(kept)
        return last

    def on_timeline(self, correction: Correction) -> Correction:
        """A saved correction, with its frame counted as this run counts them."""
        if not isinstance(correction, Split | Swap) or correction.segment is None:
            return correction
        began = self._start_of(correction.segment) if correction.began is None else correction.began
        earlier = sum(part.frame_count for part in self.segments if part.began < began)
        is_kept = any(part.began == began for part in self.segments)
        return replace(correction, frame=earlier + correction.frame * is_kept, segment=None, began=None)

    def _part(self, segments: list[Segment], corrections: list[Correction]) -> "Run":
        first = segments[0].first_frame
        renumbered = [dataclasses.replace(one, first_frame=one.first_frame - first) for one in segments]
        return Run(self.folder, renumbered, corrections)

    def _start_of(self, name: str) -> float:
        """Of the segment that has or had this name, even if it has expired."""
        for part in self.segments:
            if name in (part.folder.name, given_name(part.folder, part.manifest)):
                return part.began
        named = named_start(name)
        return named.timestamp() if named else -np.inf

    @cached_property
    def _frames(self) -> NDArray[np.void]:
        return np.concatenate([segment.index.frames for segment in self.segments])

    @property
    def _is_corrected(self) -> bool:
        return bool(self.corrections) or any(self._inner_corrections)

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any]]:
        parts = [segment.index.read_boxes() for segment in self.segments]
        return {name: np.concatenate([part[name] for part in parts]) for name in BOX.names or ()}

    @cached_property
    def _stored(self) -> Boxes:
        columns = (self._columns[name] for name in ("id", "box", "confidence", "state"))
        return Boxes(np.repeat(np.arange(self.frame_count), self._frames["count"]), *columns)

    def _label_at(self, place: int) -> str:
        """That of a stored box, from its row."""
        frame = int(self._stored.frame[place])
        segment = self.segment_at(frame)
        (line,) = segment.lines(range(frame - segment.first_frame, frame - segment.first_frame + 1))
        return line.tracks[place - int(np.searchsorted(self._stored.frame, frame))].label

    @cached_property
    def _identities(self) -> Identities:
        """Each segment's own corrections, and then the folder's."""
        frames, ids, observed = self._stored.frame, self._stored.id.copy(), self._stored.observed
        labels: dict[int, str] = {}
        self._misfits = []
        for segment, corrections in zip(self._inner, self._inner_corrections, strict=True):
            first = segment.first_frame
            here = slice(*np.searchsorted(frames, [first, first + segment.frame_count]))
            inner = Identities(frames[here] - first, ids[here], observed[here], {})
            self._replay(inner, corrections)
            labels |= inner.labels
        identities = Identities(frames, ids, observed, labels)
        self._replay(identities, [self.on_timeline(correction) for correction in self.corrections])
        return identities

    def _replay(self, identities: Identities, corrections: list[Correction]) -> None:
        for correction in corrections:
            try:
                identities.apply(correction)
            except Failure as refusal:
                self._misfits.append(str(refusal))

    def _replay_from(self, corrections: list[Correction]) -> None:
        self.corrections = corrections
        for outdated in "_identities", "labels":
            self.__dict__.pop(outdated, None)

    def _catch_up(self) -> None:
        """Keep what another window has saved meanwhile."""
        self.check_unchanged()
        if (saved := load_corrections(self.folder)) != self.corrections:
            self._replay_from(saved)

    def _ids_in(self, frame: int) -> list[int]:
        first, last = np.searchsorted(self._stored.frame, [frame, frame + 1])
        ids: list[int] = self._identities.ids[first:last].tolist()
        return ids

    def _free_id(self) -> int:
        folders = [self.folder]
        if self.manifest.live:
            root = self.segments[0].folder.resolve().parent
            folders = [root, *segment_folders(root)]
        splits = (
            edit.into for folder in folders for edit in load_corrections(folder) if isinstance(edit, Split)
        )
        floor = 0 if self.finished and not self.manifest.live else SPARE_IDS
        return max(int(self._stored.id.max(initial=0)), floor, *splits) + 1


def open_run(folder: str | PathLike[str]) -> Run:
    """Open a run folder, a live folder or one of its segments. Raises `Failure` if it is none of these."""
    return Run(Path(folder))
