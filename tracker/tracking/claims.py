"""Which contours hold which blobs, summed up from the E-step's soft assignment of strokes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.contours.model import Pairs

FOOTHOLD = 1.5
"""The strokes that a contour must explain of a blob to have a hold on it."""


@dataclass(frozen=True, slots=True)
class Claims:
    """For K contours, B blobs and N strokes."""

    holds: Flags
    """(K, B)."""
    alone: Flags
    """(K,): it holds a blob, and shares none."""
    unexplained: Floats
    """(N,): each stroke's weight under the outlier model."""
    sources: Indices
    """(N,): each stroke's blob."""

    @classmethod
    def of(cls, pairs: Pairs, sources: Indices, blobs: int) -> Self:
        contours = len(pairs.starts) - 1
        cells = pairs.contour * blobs + sources[pairs.stroke]
        support = np.bincount(cells, pairs.weight, contours * blobs).reshape(contours, blobs)
        holds = support > FOOTHOLD
        alone = holds.any(axis=1) & ~holds[:, holds.sum(axis=0) > 1].any(axis=1)
        explained = np.bincount(pairs.stroke, pairs.weight, len(sources))
        return cls(holds, alone, np.maximum(1.0 - explained, 0.0), sources)
