"""Reads a run folder or a live folder, with its corrections applied.

run = open_run("runs/door")
for row in run.rows():
    for track in row.tracks:
        print(row.frame, track.id, track.box, track.label)
"""

import dataclasses
import hashlib
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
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
from pipelines.formats.anchors import on_timeline
from pipelines.formats.boxes import Boxes as Boxes
from pipelines.formats.corrections import (
    Correction,
    Step,
    edits_of,
)
from pipelines.formats.documents import load_document
from pipelines.formats.history import History
from pipelines.formats.identities import Identities
from pipelines.formats.index import BOX, NO_CLOCK, clock_of
from pipelines.formats.labels import deciding_places
from pipelines.formats.layout import MANIFEST
from pipelines.formats.manifest import Manifest
from pipelines.formats.ownership import editing
from pipelines.formats.parts import divide
from pipelines.formats.preparing import prepared
from pipelines.formats.rows import Row
from pipelines.formats.segment import Segment, open_segments
from pipelines.formats.table import Table
from tracker.analytics.labels import PERSON
from tracker.arrays import Floats
from tracker.results import Event

if TYPE_CHECKING:
    import pandas


class StaleError(Failure):
    """A change was meant for another `Run.state` than the present one."""


class Run:
    """The frames that were stored when it was opened. Those of a live folder are numbered through."""

    def __init__(
        self,
        folder: Path,
        segments: list[Segment] | None = None,
        corrections: Sequence[Correction] | None = None,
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
        self.touched: set[int] = set()
        """Corrections add the tracks that they change. Whoever keeps something for each may clear it."""
        self._history = History.load(folder) if corrections is None else History(folder, corrections)
        self._inner = [segment for segment in self.segments if segment.folder != folder]
        self._inner_histories = [History.load(segment.folder) for segment in self._inner]

    @property
    def corrections(self) -> list[Correction]:
        """As they are saved. `on_timeline` counts their frames as this run does."""
        return self._history.done

    @property
    def undone(self) -> list[Correction]:
        """What `redo` would bring back, the next one last."""
        return self._history.undone

    @property
    def state(self) -> str:
        """Names the run and its corrections, as of the last change or `catch_up`."""
        marks = self.identity, self.mark, self._history.mark_of(self.undone)
        return hashlib.sha256(ascii(marks).encode()).hexdigest()[:32]

    @property
    def mark(self) -> str:
        """The same only while the same corrections are applied, even in a copy of the folder."""
        histories = self._history, *self._inner_histories
        return " ".join(history.mark_of(history.done) for history in histories if history.done)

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
        table = self._corrected_table
        deciding = deciding_places(table.ids, self._columns["label"])
        labels = {track: self._label_at(place) for track, place in deciding.items()} | self.given_labels
        self._relabel(labels, table.drawn_tracks())
        return labels

    @property
    def given_labels(self) -> dict[int, str]:
        """Those of `labels` that were given in review."""
        return self._identities.labels if self._is_corrected else {}

    def label_of(self, track: int) -> str:
        """A track's one label: that given in review, or else the one that it had in most frames."""
        return self.labels.get(track, PERSON)

    def votes_of(self, track: int) -> dict[str, int]:
        """The frames in which the tracker gave a track each label, with its latest label last."""
        latest_first = self._identities.places_of(track)[::-1]
        _, latest, frames = np.unique(self._table.column("label", latest_first), True, return_counts=True)
        return {self._label_at(int(latest_first[latest[n]])): int(frames[n]) for n in np.argsort(-latest)}

    def voted_label(self, track: int) -> str | None:
        """The label with most of `votes_of`, whatever was given in review. None if there is no such track."""
        votes = self.votes_of(track)
        return max(reversed(votes), key=votes.__getitem__, default=None)

    def only_people(self, boxes: Boxes) -> Boxes:
        others = [track for track, label in self.labels.items() if label != PERSON]
        return boxes[~np.isin(boxes.id, others)] if others else boxes

    @property
    def misfits(self) -> list[str]:
        """Why each correction that no longer fits the tracks was left out, as when its segment is gone."""
        return self._identities.misfits if self._is_corrected else []

    def rows(self, start: int = 0, stop: int | None = None, step: int = 1) -> Iterator[Row]:
        """Frames with their outlines, as a slice picks them. Each track has its one label."""
        wanted = range(self.frame_count)[start:stop:step]
        for segment in self.segments:
            first = segment.first_frame
            here = wanted[bisect_left(wanted, first) : bisect_left(wanted, first + segment.frame_count)]
            lines = segment.lines(range(here.start - first, here.stop - first, here.step)) if here else ()
            for frame, line in zip(here, lines, strict=True):
                if self._is_corrected:
                    held = self._corrected_table.in_frame(frame, line.tracks)
                else:
                    held = [(track.id, track) for track in line.tracks]
                tracks = (track.to_track(id, self.label_of(id)) for id, track in held)
                yield Row(frame, round(line.time + segment.time_shift, 6), line.clock, tuple(tracks))

    def boxes(self) -> Boxes:
        """Everything but the outlines, for the whole run at once. No JSON is read."""
        return self.boxes_later()()

    def boxes_later(self) -> Callable[[], Boxes]:
        """`boxes` as they are now, with the work left to a call that another thread may make."""
        stored = self._stored
        return self._corrected_table.snapshot() if self._is_corrected else lambda: stored

    @property
    def track_ids(self) -> list[int]:
        return sorted(self._identities.tracks)

    def boxes_of(self, track: int) -> Boxes:
        """One track's part of `boxes`, at no more cost than its length. Empty if there is no such track."""
        return self._table.boxes_at(self._identities.places_of(track))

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
        for places, corrections in divide(self.segments, ids, edits_of(self.corrections)):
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

    def correct(self, correction: Correction, state: str | None = None) -> Correction:
        """Apply and save a correction, or raise `Failure` with the reason. Returns it as it was saved.

        Given the `state` that it was made on, it raises `StaleError` if that has passed. So do the next two.
        """
        with self._changing(state):
            correction = prepared(correction, self, self._identities)
            self._move_to(self._history.saved([*self.corrections, correction], []))
        return correction

    def undo(self, state: str | None = None) -> Correction:
        """Take back the last correction, and return it."""
        with self._changing(state):
            if not self.corrections:
                raise Failure("there is nothing to undo")
            *kept, last = self.corrections
            self._move_to(self._history.saved(kept, [*self.undone, last]))
        return last

    def redo(self, state: str | None = None) -> Correction:
        """Make the correction again that was undone last, and return it."""
        with self._changing(state):
            if not self.undone:
                raise Failure("there is nothing to redo")
            *waiting, last = self.undone
            self._move_to(self._history.saved([*self.corrections, last], waiting))
        return last

    def catch_up(self) -> None:
        """Take in what another window or command has saved meanwhile."""
        self.check_unchanged()
        inner = [
            history.current() if history.folder.exists() else history for history in self._inner_histories
        ]
        if inner != self._inner_histories:
            self.touched.update(self.track_ids)
            self._inner_histories = inner
            for outdated in "_table", "_identities", "labels":
                self.__dict__.pop(outdated, None)
            self.touched.update(self.track_ids)
        if (history := self._history.current()) is not self._history:
            self._move_to(history)

    def on_timeline(self, correction: Correction) -> Correction:
        """A saved correction, with its frames counted as this run counts them."""
        if isinstance(correction, Step):
            return replace(
                correction, edits=tuple(on_timeline(one, self.segments) for one in correction.edits)
            )
        return on_timeline(correction, self.segments)

    @contextmanager
    def _changing(self, state: str | None) -> Iterator[None]:
        with editing(self.folder):
            self.catch_up()
            if state not in (None, self.state):
                raise StaleError("the tracks were changed elsewhere meanwhile, so nothing was done")
            yield

    def _move_to(self, history: History) -> None:
        """Take back and apply only the corrections that differ."""
        identities, shared = self._identities, history.shares(self._history)
        touched = {track for _ in self.corrections[shared:] for track in identities.take_back()}
        for correction in history.done[shared:]:
            touched |= identities.apply(edits_of([self.on_timeline(correction)]))
        self._history = history
        self.touched |= touched
        if "labels" in self.__dict__:
            self.labels = dict(self.labels)
            self._relabel(self.labels, touched)

    def _relabel(self, labels: dict[int, str], tracks: Iterable[int]) -> None:
        for track in tracks:
            labels[track] = self.given_labels.get(track) or self.voted_label(track) or PERSON
            if labels[track] == PERSON and track not in self.given_labels:
                del labels[track]

    def _part(self, segments: list[Segment], corrections: Sequence[Correction]) -> "Run":
        first = segments[0].first_frame
        renumbered = [dataclasses.replace(one, first_frame=one.first_frame - first) for one in segments]
        return Run(self.folder, renumbered, corrections)

    @cached_property
    def _frames(self) -> NDArray[np.void]:
        return np.concatenate([segment.index.frames for segment in self.segments])

    @property
    def _is_corrected(self) -> bool:
        return any(history.done for history in (self._history, *self._inner_histories))

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any]]:
        parts = [segment.index.read_boxes() for segment in self.segments]
        return {name: np.concatenate([part[name] for part in parts]) for name in BOX.names or ()}

    @cached_property
    def _stored(self) -> Boxes:
        columns = (self._columns[name] for name in ("id", "box", "confidence", "state"))
        return Boxes(np.repeat(np.arange(self.frame_count), self._frames["count"]), *columns)

    @cached_property
    def _table(self) -> Table:
        return Table(self._stored, self._columns["label"])

    @property
    def _corrected_table(self) -> Table:
        return self._identities.table if self._is_corrected else self._table

    def _label_at(self, place: int) -> str:
        """That of a box. The index has only its code, so the first of each is looked up in its row."""
        texts, code = self._table.label_texts, int(self._table.column("label", np.array([place]))[0])
        if code not in texts:
            frame = int(self._stored.frame[place])
            segment = self.segment_at(frame)
            (line,) = segment.lines(range(frame - segment.first_frame, frame - segment.first_frame + 1))
            texts[code] = line.tracks[place - int(np.searchsorted(self._stored.frame, frame))].label
        return texts[code]

    @cached_property
    def _identities(self) -> Identities:
        """Each segment's own corrections, and then the folder's."""
        identities = Identities(self._table, range(self.frame_count))
        for segment, history in zip(self._inner, self._inner_histories, strict=True):
            inner = Identities(
                self._table, range(segment.first_frame, segment.first_frame + segment.frame_count)
            )
            inner.apply([on_timeline(edit, [segment]) for edit in edits_of(history.done)])
            identities.adopt(inner)
        for correction in self.corrections:
            identities.apply(edits_of([self.on_timeline(correction)]))
        return identities


def open_run(folder: str | PathLike[str]) -> Run:
    """Open a run folder, a live folder or one of its segments. Raises `Failure` if it is none of these."""
    return Run(Path(folder))
