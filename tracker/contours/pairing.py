"""Which strokes each contour could possibly own.

On video the few contours take every stroke in their boxes. A picture may have thousands of contours, and
large ones with texture inside, so here they are offered fewer.
"""

from typing import NamedTuple

import numpy as np

from tracker.arrays import Flags, Floats, Indices, Plane
from tracker.contours.cem import pair_up
from tracker.contours.model import Pairs, Snakes, Strokes
from tracker.contours.shapes import boxes_and_areas
from tracker.kernel import kernel


class _Search(NamedTuple):
    """For each contour, where its strokes may be."""

    reach: Floats
    left: Floats
    right: Floats
    first: Indices
    """The strokes at the right height are `first:last`."""
    last: Indices


class StrokeIndex:
    """Short strokes, found by where their middles are."""

    def __init__(self, strokes: Strokes) -> None:
        middles = (strokes.starts[:-1] + strokes.starts[1:]) // 2
        self._order = np.argsort(strokes.points[middles, 1], kind="stable")
        self._middles = np.hstack([strokes.points, strokes.normals], dtype=np.float32)[middles[self._order]]
        self._heights = strokes.points[middles[self._order], 1]

    def pair_up(self, snakes: Snakes, reach: Floats, facing: bool) -> Pairs:
        """Pair each contour with the strokes within `reach` of a point that, if `facing`, faces their way."""
        low, high, _ = boxes_and_areas(snakes)
        firsts = np.searchsorted(self._heights, low[:, 1] - reach)
        lasts = np.searchsorted(self._heights, high[:, 1] + reach)
        search = _Search(reach, low[:, 0] - reach, high[:, 0] + reach, firsts, lasts)
        starts, found = np.zeros(len(reach) + 1, np.int64), np.empty(16 * len(self._order), np.int64)
        while _find_near(snakes, self._middles, search, facing, starts, found) > len(found):
            found = np.empty(starts[-1], np.int64)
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
    middles = (np.add.reduceat(strokes.points, strokes.starts[:-1]) / lengths[:, None])[pairs.stroke]
    low, high, _ = boxes_and_areas(snakes)
    margin = reach[:, None] / 2
    near = ((middles > (low - margin)[pairs.contour]) & (middles < (high + margin)[pairs.contour])).all(
        axis=1
    )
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


@kernel
def _rivals(stroke: Indices) -> Indices:
    """Link the pairs of each stroke in a ring."""
    strokes = 0
    for j in stroke:
        strokes = max(strokes, j + 1)
    rival, first_pair = np.empty(len(stroke), np.int64), np.full(strokes, -1)
    for pair, j in enumerate(stroke):
        if first_pair[j] < 0:
            first_pair[j] = rival[pair] = pair
        rival[pair], rival[first_pair[j]] = rival[first_pair[j]], pair
    return rival


@kernel
def _find_near(
    snakes: Snakes, middles: Plane, search: _Search, facing: bool, starts: Indices, found: Indices
) -> int:
    """Count the pairs, with each contour's first in `starts`, and note as many as `found` has room for."""
    points, line = snakes.points, np.empty((4, snakes.points.shape[1]), np.float32)
    total = 0
    for k in range(len(snakes.counts)):
        count, limit = snakes.counts[k], np.float32(search.reach[k] ** 2)
        for i in range(count):
            for axis in range(2):
                line[axis, i] = points[k, i, axis]
                line[axis + 2, i] = points[k, i, axis] - points[k, i - 1 if i else count - 1, axis]
        for j in range(search.first[k], search.last[k]):
            x, y, normal_x, normal_y = middles[j, 0], middles[j, 1], middles[j, 2], middles[j, 3]
            if not search.left[k] <= x <= search.right[k]:
                continue
            near = False
            for i in range(count):  # without a break, so that it vectorises
                faces = (not facing) | (normal_x * line[3, i] > normal_y * line[2, i])
                near |= faces & ((line[0, i] - x) ** 2 + (line[1, i] - y) ** 2 <= limit)
            if near and total < len(found):
                found[total] = j
            total += near
        starts[k + 1] = total
    return total
