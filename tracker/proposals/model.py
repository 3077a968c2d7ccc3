"""The one form in which every source makes its proposals."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.background.foreground import Foreground
from tracker.results import LABELS, kind_of

PERSON, VEHICLE, OTHER = range(3)
"""Indices into `tracker.results.LABELS`."""


def label_of(name: str) -> int:
    """Which of the three a detector's class falls under."""
    return LABELS.index(kind_of(name))


class Proposals(NamedTuple):
    """N boxes, in working pixels."""

    boxes: Floats
    """(N, 4): left, top, right and bottom, of hidden parts too."""
    deviations: Floats
    """(N, 4): how far each side may be out."""
    scores: Floats
    """(N,): the log-odds that there is such a thing there."""
    label_odds: Floats
    """(N, 3): the log-odds of each label, up to a constant."""
    is_named: Flags
    """Whether the source has judged what it is, and not only that something differs there."""

    @property
    def labels(self) -> Indices:
        return np.asarray(self.label_odds.argmax(axis=1))

    @property
    def chances(self) -> Floats:
        return np.asarray(1 / (1 + np.exp(-self.scores)))

    @classmethod
    def none(cls) -> Self:
        return cls(
            np.empty((0, 4)), np.empty((0, 4)), np.empty(0), np.empty((0, len(LABELS))), np.empty(0, np.bool_)
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(cls.none(), *parts, strict=True)))

    def take(self, chosen: Flags | Indices) -> Self:
        return type(self)(
            self.boxes[chosen],
            self.deviations[chosen],
            self.scores[chosen],
            self.label_odds[chosen],
            self.is_named[chosen],
        )


class Source(Protocol):
    def propose(self, foreground: Foreground, blobs: Indices) -> Proposals:
        """What there is in and about these of the foreground's blobs."""
