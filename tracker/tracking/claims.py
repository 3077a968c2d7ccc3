"""Which contours hold which blobs, summed up from the E-step's soft assignment of strokes."""

from typing import NamedTuple, Self

import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.contours.model import Pairs, Strokes
from tracker.kernel import kernel

NOBODY = -1
FOOTHOLD = 1.5
"""The strokes that a contour must explain of a blob to have a hold on it."""


class Claims(NamedTuple):
    """For K contours, B blobs and the N strokes of the blobs' borders."""

    sources: Indices
    """(N,): each stroke's blob. The strokes of one blob are consecutive."""
    owners: Indices
    """(N,): the contour that has most of each stroke, or `NOBODY`."""
    unexplained: Floats
    """(N,): each stroke's weight under the outlier model."""
    loose: Floats
    """(B,): the sum of those weights."""
    holds: Flags
    """(K, B)."""
    alone: Flags
    """(K,): it holds a blob, and shares none."""

    @classmethod
    def of(cls, pairs: Pairs, sources: Indices, blobs: int) -> Self:
        """Pairs with a stroke past the last of `sources`, such as an inner edge, are left out."""
        contours, strokes = len(pairs.starts) - 1, len(sources)
        claims = cls(
            sources,
            np.empty(strokes, np.int64),
            np.empty(strokes),
            np.zeros(blobs),
            np.zeros((contours, blobs), np.bool_),
            np.zeros(contours, np.bool_),
        )
        _tally(pairs.starts, pairs.stroke, pairs.weight, claims)
        return claims

    def loose_box(self, blob: int, strokes: Strokes) -> Floats:
        """The box round a blob's least explained strokes."""
        first, last = self.sources.searchsorted((blob, blob + 1)).tolist()
        weights = self.unexplained[first:last]
        points = strokes.points[strokes.starts[first:last][weights > weights.max() / 2]]
        return np.concatenate([points.min(axis=0), points.max(axis=0)])


@kernel
def _tally(starts: Indices, stroke: Indices, weight: Floats, claims: Claims) -> None:
    sources, owners, unexplained, loose, holds, alone = claims
    for j in range(len(sources)):
        owners[j], unexplained[j] = NOBODY, 1.0
    for k in range(len(alone)):
        blob, held = NOBODY, 0.0
        for pair in range(starts[k], starts[k + 1]):
            j = stroke[pair]
            if j >= len(sources):
                break
            unexplained[j] = max(unexplained[j] - weight[pair], 0.0)
            if weight[pair] > 0.5:
                owners[j] = k
            blob, held = sources[j], weight[pair] + (held if sources[j] == blob else 0.0)
            if held > FOOTHOLD:
                holds[k, blob] = alone[k] = True
    for j in range(len(sources)):
        loose[sources[j]] += unexplained[j]
    for blob in range(len(loose)):
        other = NOBODY
        for k in range(len(alone)):
            if holds[k, blob]:
                if other != NOBODY:
                    alone[k] = alone[other] = False
                other = k
