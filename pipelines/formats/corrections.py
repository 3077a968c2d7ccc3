"""What a person can mend in a run: edits, which are replayed over the untouched tracks."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Self, TypeAlias

import msgspec
import numpy as np

from pipelines.errors import Failure
from pipelines.formats.rows import points_of, ring_from
from tracker.analytics.labels import PERSON
from tracker.results import Box, State, Track

NEW = 0
"""As the track of a `Draw`: someone new. For several in one `Step`, count down: 0, -1, -2."""
LONGEST_LABEL = 100
FARTHEST = 100_000
"""Pixels from the picture's corner, for anything drawn."""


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


class DrawnRow(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A track in one frame, in that frame's pixels."""

    box: Box
    outline: tuple[str, ...] = ()
    """Each ring as `x,y;x,y`. As text, a hundred thousand of them load quickly and take little memory."""
    state: State = "observed"
    confidence: float = 1.0

    @classmethod
    def of(cls, track: Track) -> Self:
        """Rounded as the tracker's rows are."""
        left, top, width, height = (round(float(side), 2) for side in track.box)
        outline = tuple(points_of(ring) for ring in track.outline if len(ring))
        return cls((left, top, width, height), outline, track.state, round(float(track.confidence), 3))

    def to_track(self, track_id: int, label: str) -> Track:
        try:
            outline = tuple(ring_from(points) for points in self.outline)
        except ValueError as error:
            raise Failure(f"a drawn outline of track {track_id} is damaged: {error}") from error
        return Track(track_id, self.box, outline, self.confidence, self.state, label)


class Draw(_Edit, frozen=True):
    """`track` has these rows in the frames from `frame` on, whatever it had there. It may be `NEW`."""

    frame: int
    rows: tuple[DrawnRow, ...]
    label: str = PERSON
    """What the rows count as when the track's label is decided. `Run.correct` keeps an existing track's."""
    segment: str | None = None
    began: float | None = None

    @classmethod
    def of(cls, track: int, frame: int, rows: Iterable[Track], label: str = PERSON) -> Self:
        """From a `Track` for each frame, whose own id and label are ignored."""
        return cls(track, frame, tuple(DrawnRow.of(row) for row in rows), label)

    @property
    def frames(self) -> int:
        return len(self.rows)

    def check(self) -> None:
        checked_label(self.label)
        if not self.rows:
            raise Failure("there is nothing to draw")
        for frame, row in enumerate(self.rows, self.frame):
            numbers = np.concatenate([row.box, *row.to_track(self.track, self.label).outline], axis=None)
            if not (np.abs(numbers).max() <= FARTHEST and min(row.box[2:]) > 0 and 0 <= row.confidence <= 1):
                raise Failure(f"what is drawn in frame {frame} has no size, or lies far outside the picture")


class Erase(_Edit, frozen=True):
    """`track` has nothing in so many `frames` from `frame` on."""

    frame: int
    frames: int
    segment: str | None = None
    began: float | None = None


Edit: TypeAlias = Merge | Split | Swap | Delete | Label | Draw | Erase
Timed: TypeAlias = Split | Swap | Draw | Erase


class Step(msgspec.Struct, frozen=True, tag_field="action", tag="step", omit_defaults=True):
    """Edits that are made all or not at all, and undone as one."""

    edits: tuple[Edit, ...]
    name: str = ""
    """What the user did, such as "import"."""
    source: str = ""
    """Of an import, the name of its receipt."""


Correction: TypeAlias = Edit | Step


def edits_of(corrections: Sequence[Correction]) -> list[Edit]:
    return [edit for one in corrections for edit in (one.edits if isinstance(one, Step) else (one,))]


def tracks_of(edit: Edit) -> dict[str, int]:
    """The fields that name a track."""
    return {key: getattr(edit, key) for key in ("track", "into", "other") if hasattr(edit, key)}


def checked_label(label: str) -> str:
    """Refuse a class name that some export couldn't hold."""
    if not label.strip() or len(label) > LONGEST_LABEL or any(_is_control(letter) for letter in label):
        raise Failure(f"a label is one line of 1 to {LONGEST_LABEL} characters, which {label[:40]!r} is not")
    return label.strip()


def _is_control(letter: str) -> bool:
    return unicodedata.category(letter) in ("Cc", "Cs") or letter in "\ufffe\uffff"
