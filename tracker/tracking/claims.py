"""Which contours hold which blobs, summed up from the E-step's soft assignment of strokes."""

from typing import NamedTuple, Self

import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.contours.model import Pairs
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
    holds: Flags
    """(K, B)."""
    alone: Flags
    """(K,): it holds a blob, and shares none."""

    @classmethod
    def of(cls, pairs: Pairs, sources: Indices, blobs: int) -> Self:
        contours, strokes = len(pairs.starts) - 1, len(sources)
        claims = cls(
            sources,
            np.empty(strokes, np.int64),
            np.zeros((contours, blobs), np.bool_),
            np.zeros(contours, np.bool_),
        )
        _tally(pairs.starts, pairs.stroke, pairs.weight, claims)
        return claims


@kernel
def _tally(starts: Indices, stroke: Indices, weight: Floats, claims: Claims) -> None:
    sources, owners, holds, alone = claims
    for j in range(len(sources)):
        owners[j] = NOBODY
    for k in range(len(alone)):
        blob, held = NOBODY, 0.0
        for pair in range(starts[k], starts[k + 1]):
            j = stroke[pair]
            if weight[pair] > 0.5:
                owners[j] = k
            blob, held = sources[j], weight[pair] + (held if sources[j] == blob else 0.0)
            if held > FOOTHOLD:
                holds[k, blob] = alone[k] = True
    for blob in range(holds.shape[1]):
        other = NOBODY
        for k in range(len(alone)):
            if holds[k, blob]:
                if other != NOBODY:
                    alone[k] = alone[other] = False
                other = k
