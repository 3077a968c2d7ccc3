"""Which contours hold which blobs, summed up from the E-step's soft assignment of strokes."""

from typing import NamedTuple, Self

import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.contours.model import Strokes

NOBODY = -1
FOOTHOLD = 1.5
"""The strokes that a contour must explain of a blob to have a hold on it."""


class Assignment(NamedTuple):
    """The E-step's weights, for each pair of a contour and a stroke near it."""

    contour: Indices
    stroke: Indices
    weight: Floats

    def owners(self, strokes: int) -> Indices:
        """For each stroke, the contour that has most of it, or `NOBODY`."""
        owners, sure = np.full(strokes, NOBODY), self.weight > 0.5
        owners[self.stroke[sure]] = self.contour[sure]
        return owners


class Claims(NamedTuple):
    """For K contours, B blobs and N strokes."""

    strokes: Strokes
    sources: Indices
    """(N,): each stroke's blob."""
    unexplained: Floats
    """(N,): each stroke's weight under the outlier model."""
    loose: Floats
    """(B,): the sum of those weights."""
    holds: Flags
    """(K, B)."""
    alone: Flags
    """(K,): it holds a blob, and shares none."""

    @classmethod
    def of(cls, pairs: Assignment, strokes: Strokes, sources: Indices, contours: int, blobs: int) -> Self:
        cells = pairs.contour * blobs + sources[pairs.stroke]
        holds = np.bincount(cells, pairs.weight, contours * blobs).reshape(contours, blobs) > FOOTHOLD
        alone = np.asarray(holds.any(axis=1) & ~(holds @ (holds.sum(axis=0) > 1)))
        unexplained = np.maximum(1.0 - np.bincount(pairs.stroke, pairs.weight, len(sources)), 0.0)
        return cls(
            strokes,
            sources,
            unexplained,
            np.bincount(sources, unexplained, blobs).astype(float),
            holds,
            alone,
        )

    def loose_box(self, blob: int) -> Floats:
        """The box round a blob's least explained strokes."""
        weights = self.unexplained * (self.sources == blob)
        points = self.strokes.points[self.strokes.starts[:-1][weights > weights.max() / 2]]
        return np.concatenate([points.min(axis=0), points.max(axis=0)])
