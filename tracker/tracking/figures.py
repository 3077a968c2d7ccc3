"""The living contours: one row of each array a contour, so that every step treats them all at once."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from tracker.arrays import Flags, Floats, Indices, Plane
from tracker.tracking.shapes import COLUMNS, POINTS, ROWS, size_of


@dataclass(slots=True)
class Figures:
    """Each is a person, who has the scene's scale and silhouette as priors, or a thing of any shape."""

    serial: Indices
    """Unique to a contour, once it has been counted. Several in turn may stand for one id."""
    id: Indices
    """0 until confirmed."""
    is_person: Flags
    is_vehicle: Flags
    """A thing that is known not to be made of people."""
    state: Floats
    """(K, 6): x, row of the feet, width, height, and the speed in x and y."""
    covariance: Floats
    shape: Floats
    """(K, M, 2): the remembered shape, which moves as a whole."""
    outline: Floats
    """(K, M, 2): the last contour, also in the pose's own frame."""
    occupancy: Plane
    """(K, rows, columns): how often each cell of the box is filled."""
    colours: Plane
    """(K, rows, columns, 4): each cell's Y, U and V, and the seconds for which it has been seen."""
    born_at: Floats
    seen_at: Floats
    seen_for: Floats
    alone_for: Floats
    """Seconds for which it has had a blob to itself."""
    shared_for: Floats
    """Seconds since it last had."""
    origin: Floats
    """(K, 4): its box when it was born or, once confirmed, when it last came to a new place."""
    moved_at: Floats

    @classmethod
    def newborn(cls, poses: Floats, time: float) -> Self:
        count = len(poses)
        return cls(
            serial=np.zeros(count, np.int64),
            id=np.zeros(count, np.int64),
            is_person=np.zeros(count, np.bool_),
            is_vehicle=np.zeros(count, np.bool_),
            state=np.column_stack([poses, np.zeros((count, 2))]),
            covariance=np.zeros((count, 6, 6)),
            shape=np.zeros((count, POINTS, 2)),
            outline=np.zeros((count, POINTS, 2)),
            occupancy=np.zeros((count, ROWS, COLUMNS), np.float32),
            colours=np.zeros((count, ROWS, COLUMNS, 4), np.float32),
            born_at=np.full(count, time),
            seen_at=np.full(count, time),
            seen_for=np.zeros(count),
            alone_for=np.zeros(count),
            shared_for=np.zeros(count),
            origin=np.zeros((count, 4)),
            moved_at=np.full(count, time),
        )

    @classmethod
    def none(cls) -> Self:
        return cls.newborn(np.empty((0, 4)), 0.0)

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
        """A copy of x, feet, width and height."""
        return self.state[:, :4].copy()

    @property
    def sizes(self) -> Floats:
        return np.where(self.is_person, self.state[:, 3], size_of(self.state[:, 2], self.state[:, 3]))


_FIELDS = [field.name for field in fields(Figures)]
