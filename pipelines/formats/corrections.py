"""What a person has mended in a run: a short list of edits, replayed over the untouched tracks."""

import unicodedata
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import msgspec
import numpy as np

from pipelines.errors import Failure
from pipelines.formats.documents import FORMAT_VERSION, load_document, save_document
from pipelines.formats.layout import CORRECTIONS
from tracker.arrays import Flags, Indices

DELETED = -1
LONGEST_LABEL = 100


class _Edit(msgspec.Struct, frozen=True, tag_field="action", tag=str.lower, omit_defaults=True):
    track: int
    """An id as it stands after the corrections before this one."""


class Merge(_Edit, frozen=True):
    """`track` is the same person as `into`, and takes that id."""

    into: int


class Split(_Edit, frozen=True):
    """From `frame` on, `track` is someone else. `Run.correct` chooses their id, `into`."""

    frame: int
    into: int = 0
    segment: str | None = None
    """In a live folder's file, the segment in which `frame` counts: older ones get deleted."""
    began: float | None = None
    """That segment's steady start, which finds it under any name."""


class Swap(_Edit, frozen=True):
    """From `frame` on, `track` and `other` have each other's ids."""

    other: int
    frame: int
    segment: str | None = None
    began: float | None = None


class Delete(_Edit, frozen=True):
    """`track` is nobody."""


class Label(_Edit, frozen=True):
    """`track` is of the class `label`. An empty label gives it the tracker's again."""

    label: str


Correction: TypeAlias = Merge | Split | Swap | Delete | Label


class _Corrections(msgspec.Struct):
    format_version: int
    corrections: list[Correction]


def load_corrections(folder: Path) -> list[Correction]:
    path = folder / CORRECTIONS
    return load_document(path, _Corrections).corrections if path.exists() else []


def save_corrections(folder: Path, corrections: list[Correction]) -> None:
    save_document(folder / CORRECTIONS, _Corrections(FORMAT_VERSION, corrections))


class Identities:
    """Whose each stored box is. `apply` changes `ids` in place, or raises `Failure` and changes nothing."""

    def __init__(self, frames: Indices, ids: Indices, observed: Flags, labels: dict[int, str]) -> None:
        self.ids = ids
        self.labels = labels
        self._frames = frames
        self._observed = observed

    def apply(self, correction: Correction) -> None:
        match correction:
            case Merge(track, into):
                self._merge(track, into)
            case Split(track, frame, into):
                self._split(track, frame, into)
            case Swap(track, other, frame):
                self._swap(track, other, frame)
            case Delete(track):
                self.ids[self._boxes_of(track)] = DELETED
                self._forget(track)
            case Label(track, label):
                self._label(track, label.strip())

    def _merge(self, track: int, into: int) -> None:
        if track == into:
            raise Failure(f"track {track} can't be merged with itself")
        ours, theirs = self._boxes_of(track), self._boxes_of(into)
        shared, in_ours, in_theirs = np.intersect1d(
            self._frames[ours], self._frames[theirs], assume_unique=True, return_indices=True
        )
        we_are_seen = self._observed[ours[in_ours]]
        together = shared[we_are_seen & self._observed[theirs[in_theirs]]]
        if len(together):
            raise Failure(
                f"tracks {track} and {into} can't be one person: they are in view together, "
                f"first in frame {together[0]} and last in frame {together[-1]}"
            )
        # A lost track coasts on for a while beside its successor. The one that is seen counts.
        guesses = np.where(we_are_seen, theirs[in_theirs], ours[in_ours])
        self.ids[guesses] = DELETED
        self._assign(into, np.setdiff1d(np.concatenate([ours, theirs]), guesses))
        if track in self.labels:
            self.labels.setdefault(into, self.labels[track])
        self._forget(track)

    def _split(self, track: int, frame: int, into: int) -> None:
        before, after = self._cut(track, frame)
        if not len(before) or not len(after):
            side = "from" if len(before) else "before"
            raise Failure(f"track {track} can't be split there: it has nothing {side} frame {frame}")
        if into < 1 or into in self._boxes:
            raise Failure(f"track {track} can't be split: the id {into} isn't free")
        self._assign(track, before)
        self._assign(into, after)
        if track in self.labels:
            self.labels[into] = self.labels[track]

    def _swap(self, track: int, other: int, frame: int) -> None:
        if track == other:
            raise Failure(f"track {track} can't be swapped with itself")
        (our_past, our_rest), (their_past, their_rest) = self._cut(track, frame), self._cut(other, frame)
        if not len(our_rest) and not len(their_rest):
            raise Failure(f"tracks {track} and {other} can't be swapped: both end before frame {frame}")
        self._assign(track, np.concatenate([our_past, their_rest]))
        self._assign(other, np.concatenate([their_past, our_rest]))

    def _label(self, track: int, label: str) -> None:
        self._boxes_of(track)
        if label:
            self.labels[track] = checked_label(label)
        else:
            self.labels.pop(track, None)

    @cached_property
    def _boxes(self) -> dict[int, Indices]:
        """Where each track's boxes are, so that an edit costs no more than the tracks it touches."""
        return {track: boxes for track, boxes in places_by_id(self.ids).items() if track != DELETED}

    def _boxes_of(self, track: int) -> Indices:
        if track not in self._boxes:
            raise Failure(f"there is no track {track}")
        return self._boxes[track]

    def _cut(self, track: int, frame: int) -> tuple[Indices, Indices]:
        boxes = self._boxes_of(track)
        earlier = self._frames[boxes] < frame
        return boxes[earlier], boxes[~earlier]

    def _assign(self, track: int, boxes: Indices) -> None:
        self.ids[boxes] = track
        self._boxes[track] = boxes
        if not len(boxes):
            self._forget(track)

    def _forget(self, track: int) -> None:
        del self._boxes[track]
        self.labels.pop(track, None)


def places_by_id(ids: Indices) -> dict[int, Indices]:
    """The rising places at which each id stands, by rising id."""
    order = np.argsort(ids, kind="stable")
    if not len(order):
        return {}
    groups = np.split(order, np.flatnonzero(np.diff(ids[order])) + 1)
    return {int(ids[places[0]]): places for places in groups}


def checked_label(label: str) -> str:
    """Refuse a class name that some export couldn't hold."""
    if not label.strip() or len(label) > LONGEST_LABEL or any(_is_control(letter) for letter in label):
        raise Failure(f"a label is one line of 1 to {LONGEST_LABEL} characters, which {label[:40]!r} is not")
    return label.strip()


def _is_control(letter: str) -> bool:
    return unicodedata.category(letter) in ("Cc", "Cs") or letter in "\ufffe\uffff"
