"""Replaying corrections: whose each box is."""

from collections.abc import Callable, Iterator, KeysView, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pipelines.errors import Failure
from pipelines.formats.boxes import DELETED
from pipelines.formats.corrections import (
    Delete,
    Draw,
    Edit,
    Erase,
    Label,
    Merge,
    Split,
    Swap,
    checked_label,
    tracks_of,
)
from pipelines.formats.rows import STATES
from pipelines.formats.table import Table
from tracker.arrays import Flags, Indices

_NONE: Indices = np.empty(0, np.int64)


class _Before(NamedTuple):
    """What a correction found, as far as it changed it."""

    boxes: dict[int, Indices]
    labels: dict[int, str]
    drawn: int
    misfits: int


class Identities:
    """Sets the ids of a table's boxes in some frames. An edit costs no more than the tracks that it names."""

    def __init__(self, table: Table, frames: range) -> None:
        self.table = table
        self.labels: dict[int, str] = {}
        self.misfits: list[str] = []
        self._span = frames
        self._journal: list[_Before] = []

    @property
    def tracks(self) -> KeysView[int]:
        return self._boxes.keys()

    def places_of(self, track: int) -> Indices:
        """Where in the table a track's boxes are, by frame."""
        return self._boxes.get(track, _NONE)

    def adopt(self, inner: "Identities") -> None:
        """Start from what a segment's own corrections have left."""
        self.labels |= inner.labels
        self.misfits += inner.misfits

    def apply(self, edits: Sequence[Edit]) -> set[int]:
        """Make one correction's edits, and note in `misfits` why any can't be. Returns their tracks."""
        named = {track for edit in edits for track in tracks_of(edit).values()}
        boxes = {track: self.places_of(track) for track in named}
        labels = {track: self.labels[track] for track in named & self.labels.keys()}
        self._journal.append(_Before(boxes, labels, self.table.drawn_count, len(self.misfits)))
        for edit in edits:
            try:
                self._edit(edit)
            except Failure as refusal:
                self.misfits.append(str(refusal))
        return named

    def take_back(self) -> set[int]:
        """Undo the last `apply`, and return its tracks."""
        before = self._journal.pop()
        self._assign(before.boxes)
        for track in before.boxes:
            self.labels.pop(track, None)
        self.labels |= before.labels
        self.table.keep_drawn(before.drawn)
        del self.misfits[before.misfits :]
        return set(before.boxes)

    @contextmanager
    def trying(self) -> Iterator[Callable[[Edit], None]]:
        """Gives what makes an edit, or raises `Failure`. Afterwards they are all taken back."""
        made, misfits = len(self._journal), len(self.misfits)

        def make(edit: Edit) -> None:
            self.apply([edit])
            if len(self.misfits) > misfits:
                raise Failure(self.misfits[-1])

        try:
            yield make
        finally:
            while len(self._journal) > made:
                self.take_back()

    def _edit(self, edit: Edit) -> None:
        match edit:
            case Merge(track, into):
                self._merge(track, into)
            case Split(track, frame, into):
                self._split(track, frame, into)
            case Swap(track, other, frame):
                self._swap(track, other, frame)
            case Delete(track):
                self._boxes_of(track)
                self._assign({track: _NONE})
            case Label(track, label):
                self._label(track, label.strip())
            case Draw():
                self._replace(edit, self.table.draw(edit))
            case Erase():
                self._replace(edit, _NONE)

    def _merge(self, track: int, into: int) -> None:
        if track == into:
            raise Failure(f"track {track} can't be merged with itself")
        ours, theirs = self._boxes_of(track), self._boxes_of(into)
        shared, in_ours, in_theirs = np.intersect1d(
            self._frames(ours), self._frames(theirs), assume_unique=True, return_indices=True
        )
        we_are_seen = self._observed(ours[in_ours])
        together = shared[we_are_seen & self._observed(theirs[in_theirs])]
        if len(together):
            raise Failure(
                f"tracks {track} and {into} can't be one person: they are in view together, "
                f"first in frame {together[0]} and last in frame {together[-1]}"
            )
        # A lost track coasts on for a while beside its successor. The one that is seen counts.
        guesses = np.where(we_are_seen, theirs[in_theirs], ours[in_ours])
        label = self.labels.get(into, self.labels.get(track))
        self._assign({track: _NONE, into: np.setdiff1d(np.concatenate([ours, theirs]), guesses)})
        if label:
            self.labels[into] = label

    def _split(self, track: int, frame: int, into: int) -> None:
        before, after = self._cut(track, frame)
        if not len(before) or not len(after):
            side = "from" if len(before) else "before"
            raise Failure(f"track {track} can't be split there: it has nothing {side} frame {frame}")
        if into < 1 or into in self._boxes:
            raise Failure(f"track {track} can't be split: the id {into} isn't free")
        self._assign({track: before, into: after})
        if track in self.labels:
            self.labels[into] = self.labels[track]

    def _swap(self, track: int, other: int, frame: int) -> None:
        if track == other:
            raise Failure(f"track {track} can't be swapped with itself")
        (our_past, our_rest), (their_past, their_rest) = self._cut(track, frame), self._cut(other, frame)
        if not len(our_rest) and not len(their_rest):
            raise Failure(f"tracks {track} and {other} can't be swapped: both end before frame {frame}")
        self._assign(
            {track: np.concatenate([our_past, their_rest]), other: np.concatenate([their_past, our_rest])}
        )

    def _label(self, track: int, label: str) -> None:
        self._boxes_of(track)
        if label:
            self.labels[track] = checked_label(label)
        else:
            self.labels.pop(track, None)

    def _replace(self, stretch: Draw | Erase, boxes: Indices) -> None:
        had = self.places_of(stretch.track)
        start, stop = np.searchsorted(self._frames(had), [stretch.frame, stretch.frame + stretch.frames])
        self._assign({stretch.track: np.concatenate([had[:start], boxes, had[stop:]])})

    @cached_property
    def _boxes(self) -> dict[int, Indices]:
        return self.table.places_by_id(self._span)

    def _boxes_of(self, track: int) -> Indices:
        if track not in self._boxes:
            raise Failure(f"there is no track {track}")
        return self._boxes[track]

    def _frames(self, boxes: Indices) -> Indices:
        return self.table.column("frame", boxes)

    def _observed(self, boxes: Indices) -> Flags:
        observed: Flags = self.table.column("state", boxes) == STATES.index("observed")
        return observed

    def _cut(self, track: int, frame: int) -> tuple[Indices, Indices]:
        boxes = self._boxes_of(track)
        earlier = self._frames(boxes) < frame
        return boxes[earlier], boxes[~earlier]

    def _assign(self, tracks: dict[int, Indices]) -> None:
        """These tracks have just these boxes. One that is left with none is gone."""
        for track in tracks:
            self.table.give(self.places_of(track), DELETED)
        for track, boxes in tracks.items():
            if len(boxes):
                self.table.give(boxes, track)
                self._boxes[track] = self.table.by_frame(boxes)
            else:
                self._boxes.pop(track, None)
                self.labels.pop(track, None)
