"""The living contours: one row of each array a contour, so that every step treats them all at once."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from tracker.arrays import Flags, Floats, Indices, Names, Plane
from tracker.proposals.model import PERSON
from tracker.results import LABELS
from tracker.shapes import BANDS, COLUMNS, POINTS, ROWS, boxes_of, size_of

WIDEST_UPRIGHT = 0.64


@dataclass(slots=True)
class Contours:
    serial: Indices
    """Unique to a contour. Several in turn may stand for one id."""
    id: Indices
    """0 while it is tentative."""
    existence: Floats
    """The log-odds that it follows something real which no other contour does."""
    label_odds: Floats
    """(K, 3): the log-odds of each label against the likeliest."""
    names: Names
    """(K, 3): what to call it under each label, which may be a detector's class."""
    is_camouflaged: Flags
    """Whether it is known by a detector and its own colours alone, for lack of foreground."""
    aspect: Floats
    """The usual width over the height of the boxes proposed for it."""
    state: Floats
    """(K, 6): the pose, which is x, row of the feet, width and height; then the velocity."""
    covariance: Floats
    shape: Floats
    """(K, M, 2): the remembered shape, which moves as a whole."""
    outline: Floats
    """(K, M, 2): the last contour, also in the pose's own frame."""
    occupancy: Plane
    """(K, rows, columns): how often each cell of the box is filled."""
    colours: Plane
    """(K, rows, columns, 4): each cell's Y, U and V, and the seconds for which it has been seen."""
    appearance: Floats
    """(K, bands, 4): sums of Y, U, V and their weight, from head to foot, over its last seconds in sight."""
    born_at: Floats
    seen_at: Floats
    moved_at: Floats
    looked_at: Floats
    detected_at: Floats
    """When a detector was last sure of a person in it."""
    detected_in: Floats
    """The side of the window in which a detector last found it."""
    origin: Floats
    """(K, 4): its box at birth."""
    anchor: Floats
    """(K, 4): its box when it last came to a new place."""

    @classmethod
    def at(cls, poses: Floats, time: float) -> Self:
        """Contours of which nothing is known yet but where they are."""
        count = len(poses)
        return cls(
            serial=np.zeros(count, np.int64),
            id=np.zeros(count, np.int64),
            existence=np.zeros(count),
            label_odds=np.zeros((count, len(LABELS))),
            names=np.tile(np.array(LABELS, object), (count, 1)),
            is_camouflaged=np.zeros(count, np.bool_),
            aspect=poses[:, 2] / poses[:, 3],
            state=np.column_stack([poses, np.zeros((count, 2))]),
            covariance=np.zeros((count, 6, 6)),
            shape=np.zeros((count, POINTS, 2)),
            outline=np.zeros((count, POINTS, 2)),
            occupancy=np.zeros((count, ROWS, COLUMNS), np.float32),
            colours=np.zeros((count, ROWS, COLUMNS, 4), np.float32),
            appearance=np.zeros((count, BANDS, 4)),
            born_at=np.full(count, time),
            seen_at=np.full(count, time),
            moved_at=np.full(count, time),
            looked_at=np.full(count, time),
            detected_at=np.full(count, -np.inf),
            detected_in=np.zeros(count),
            origin=boxes_of(poses),
            anchor=boxes_of(poses),
        )

    @classmethod
    def none(cls) -> Self:
        return cls.at(np.empty((0, 4)), 0.0)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*[np.concatenate([getattr(part, name) for part in parts]) for name in _FIELDS])

    def __len__(self) -> int:
        return len(self.serial)

    def __getitem__(self, chosen: Flags | Indices) -> Self:
        rows = chosen.nonzero()[0] if chosen.dtype == bool else chosen
        return type(self)(*[getattr(self, name).take(rows, axis=0) for name in _FIELDS])

    @property
    def poses(self) -> Floats:
        """A copy."""
        return self.state[:, :4].copy()

    @property
    def velocities(self) -> Floats:
        return self.state[:, 4:]

    @property
    def boxes(self) -> Floats:
        return boxes_of(self.state[:, :4])

    @property
    def sizes(self) -> Floats:
        return size_of(self.state[:, 2], self.state[:, 3])

    @property
    def labels(self) -> Indices:
        return np.asarray(self.label_odds.argmax(axis=1))

    @property
    def is_upright(self) -> Flags:
        """Whether the silhouette fits it. From overhead, or seated, people have any shape."""
        return np.asarray((self.labels == PERSON) & (self.aspect < WIDEST_UPRIGHT))


_FIELDS = [field.name for field in fields(Contours)]
