"""Which strokes each contour could possibly own.

On video the few contours take every stroke in their boxes. A picture may have thousands of contours, and
large ones with texture inside, so here they are offered fewer.
"""

import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.contours.cem import pair_up
from tracker.contours.model import Pairs, Snakes, Strokes
from tracker.contours.shapes import coordinates
from tracker.kernel import kernel, subkernel


class StrokeIndex:
    """Short strokes, found by where their middles are."""

    def __init__(self, strokes: Strokes) -> None:
        middles = (strokes.starts[:-1] + strokes.starts[1:]) // 2
        self._order = np.argsort(strokes.points[middles, 1], kind="stable")
        self._middles = np.hstack([strokes.points, strokes.normals])[middles[self._order]]

    def pair_up(self, snakes: Snakes, reach: Floats, facing: bool) -> Pairs:
        """Pair each contour with the strokes within `reach` of a point that, if `facing`, faces their way."""
        starts = np.zeros(len(reach) + 1, np.int64)
        found = np.empty(64 * len(reach), np.int64)
        _find_near(snakes, self._middles, reach, facing, starts, found)
        if starts[-1] > len(found):
            found = np.empty(starts[-1], np.int64)
            _find_near(snakes, self._middles, reach, facing, starts, found)
        stroke = self._order[found[: starts[-1]]]
        contour = np.repeat(np.arange(len(reach)), np.diff(starts))
        return Pairs(
            starts, contour, stroke, _rivals(stroke), np.full(len(stroke), -np.inf), np.zeros(len(stroke))
        )


def pair_up_whole(snakes: Snakes, strokes: Strokes, reach: Floats) -> Pairs:
    """Pair each contour with the whole strokes that it might win from the outlier model.

    Eq. 4 is a product over a stroke's points, so the stroke must be near as a whole: its middle at least.
    """
    pairs = pair_up(snakes, strokes, reach)
    lengths = np.diff(strokes.starts)
    middles = (np.add.reduceat(strokes.points, strokes.starts[:-1]) / lengths[:, None])[pairs.stroke].T
    near = np.ones(len(pairs.stroke), np.bool_)
    for axis, middle in zip(coordinates(snakes), middles, strict=True):
        near &= middle > (axis.min(axis=1) - reach / 2)[pairs.contour]
        near &= middle < (axis.max(axis=1) + reach / 2)[pairs.contour]
    # The density of eq. 4 on a straight stretch of the contour; bends raise it by less than the 1.
    at_best = 1 - np.log(np.sqrt(2 * np.pi) * snakes.sigma * snakes.counts * snakes.spacing)
    return keep_pairs(
        pairs, near & (at_best[pairs.contour] > (strokes.outlier_log_likelihood / lengths)[pairs.stroke])
    )


def keep_pairs(pairs: Pairs, wanted: Flags) -> Pairs:
    starts = np.concatenate([[0], np.cumsum(wanted)])[pairs.starts]
    stroke = pairs.stroke[wanted]
    return Pairs(
        starts,
        pairs.contour[wanted],
        stroke,
        _rivals(stroke),
        pairs.log_likelihood[wanted],
        pairs.weight[wanted],
    )


def _rivals(stroke: Indices) -> Indices:
    """Link the pairs of each stroke in a ring."""
    order = np.argsort(stroke, kind="stable")
    firsts = np.flatnonzero(np.diff(stroke[order], prepend=-1))
    following = np.arange(len(order)) + 1
    following[np.roll(firsts, -1) - 1] = firsts
    rival = np.empty_like(order)
    rival[order] = order[following]
    return rival


@kernel
def _find_near(
    snakes: Snakes, middles: Floats, reach: Floats, facing: bool, starts: Indices, found: Indices
) -> None:
    """Count the pairs into `starts`, and note as many as `found` has room for. `middles` is sorted by y."""
    points = snakes.points
    total = 0
    for k in range(len(reach)):
        count = snakes.counts[k]
        left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
        for i in range(count):
            left, right = min(left, points[k, i, 0] - reach[k]), max(right, points[k, i, 0] + reach[k])
            top, bottom = min(top, points[k, i, 1] - reach[k]), max(bottom, points[k, i, 1] + reach[k])
        for j in range(_first_below(middles, top), _first_below(middles, bottom)):
            x, y = middles[j, 0], middles[j, 1]
            if x < left or x > right:
                continue
            for i in range(count):
                if (points[k, i, 0] - x) ** 2 + (points[k, i, 1] - y) ** 2 > reach[k] ** 2:
                    continue
                before = i - 1 if i else count - 1
                along_x, along_y = (
                    points[k, i, 0] - points[k, before, 0],
                    points[k, i, 1] - points[k, before, 1],
                )
                if not facing or middles[j, 2] * along_y > middles[j, 3] * along_x:
                    if total < len(found):
                        found[total] = j
                    total += 1
                    break
        starts[k + 1] = total


@subkernel
def _first_below(middles: Floats, y: float) -> int:
    """A binary search; `np.searchsorted` takes seconds to compile."""
    low, high = 0, len(middles)
    while low < high:
        half = (low + high) // 2
        low, high = (half + 1, high) if middles[half, 1] < y else (low, half)
    return low
