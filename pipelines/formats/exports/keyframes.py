"""Chooses the few shapes of a track from which CVAT's own interpolation gives back the rest."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import dist, inf

import numpy as np

from tracker.arrays import Floats, Ring
from tracker.raster import Patch, fill_patch

_SPANS = (2, 3, 4, 5, 6, 8, 12, 16, 24, 48, 96)
LONGEST_SPAN = _SPANS[-1]
_EVERYWHERE = 6
"""Longer spans are tried only from multiples of themselves, which keeps the search linear."""
_PATIENCE = 2
"""Spans that may fail in a row before the search ends: a walker's shape comes round again with each step."""


class Interpolation:
    """The polygons that CVAT shows between two keyframes.

    It pairs each vertex with the other polygon's nearest by share of the way round, and moves it there in
    a straight line. Where several meet in one, it thins them out as they close up.
    """

    def __init__(self, first: Ring, last: Ring) -> None:
        first, last = np.concatenate([first, first[:1]]), np.concatenate([last, last[:1]])
        along_first, along_last = _distances_along(first), _distances_along(last)
        gaps = np.abs(along_first[:, None] / along_first[-1] - along_last / along_last[-1])
        partners = [[partner] for partner in gaps.argmin(axis=1).tolist()]
        taken = {partner for (partner,) in partners}
        for left_over, vertex in enumerate(gaps.argmin(axis=0).tolist()):
            if left_over not in taken:
                partners[vertex].append(left_over)

        pairs: list[tuple[int, int]] = []
        self._bunches: list[tuple[slice, float]] = []
        """Pairs that share a vertex, and how far apart their points must be to be kept."""
        for theirs, group in groupby(range(len(first)), lambda vertex: sorted(partners[vertex])):
            ours = list(group)
            bunch = [(vertex, partner) for vertex in ours for partner in theirs]
            length = (
                along_first[ours[-1]] - along_first[ours[0]] + along_last[theirs[-1]] - along_last[theirs[0]]
            )
            if len(bunch) > 1:
                self._bunches.append((slice(len(pairs), len(pairs) + len(bunch)), length / (2 * len(bunch))))
            pairs += bunch
        starts, ends = np.array(pairs).T
        self._start, self._change = first[starts], last[ends] - first[starts]

    def at(self, share: float) -> Ring:
        points = (self._start + share * self._change).tolist()
        for bunch, spacing in reversed(self._bunches):
            points[bunch] = _thinned(points[bunch], spacing)
        return np.array(points[:-1]).reshape(-1, 2)


class Keyframer:
    """Spaces one track's keyframes so that the shapes between them match their masks.

    Their mean IoU is at least `mean_iou`, and none falls short of 1 by over twice as much.
    """

    def __init__(self, size: tuple[int, int], mean_iou: float) -> None:
        self._size, self._mean_iou, self._least_iou = size, mean_iou, 2 * mean_iou - 1
        self._surplus = 0.0
        """By how much the shapes so far have beaten the mean, in all. Later ones may use it up."""

    def choose(self, polygons: Sequence[Ring], masks: Sequence[Patch]) -> set[int]:
        """The fewest places to keep, besides the last. A greedy choice would miss a walker's rhythm."""
        count = len(polygons)
        # The greatest surplus with which each place is reached in each number of spans, and from where.
        surpluses, origins = np.full((count, count), -inf), np.zeros((count, count), int)
        surpluses[0, 0] = self._surplus
        for start in range(count - 1):
            for end, surplus in self._spans_from(start, polygons, masks):
                reached = surpluses[start, :-1] + surplus
                better = reached > surpluses[end, 1:]
                surpluses[end, 1:][better], origins[end, 1:][better] = reached[better], start
        spans = int(np.argmax(surpluses[-1] >= 0))
        self._surplus, places = surpluses[-1, spans], [count - 1]
        for left in range(spans, 0, -1):
            places.append(int(origins[places[-1], left]))
        return set(places[1:])

    def _spans_from(
        self, start: int, polygons: Sequence[Ring], masks: Sequence[Patch]
    ) -> Iterator[tuple[int, float]]:
        yield start + 1, 0.0
        failures = 0
        for span in _SPANS:
            end = min(start + span, len(polygons) - 1)
            if span > _EVERYWHERE and start % span:
                continue
            surplus = self._surplus_of(Interpolation(polygons[start], polygons[end]), masks[start + 1 : end])
            failures = 0 if surplus > -inf else failures + 1
            yield end, surplus
            if failures == _PATIENCE or end == len(polygons) - 1:
                return

    def _surplus_of(self, between: Interpolation, masks: Sequence[Patch]) -> float:
        span, surplus = len(masks) + 1, 0.0
        for step in sorted(range(1, span), key=lambda step: abs(2 * step - span)):  # the middle fails soonest
            match = iou(fill_patch([between.at(step / span)], self._size), masks[step - 1])
            if match < self._least_iou:
                return -inf
            surplus += match - self._mean_iou
        return surplus


def iou(one: Patch, other: Patch) -> float:
    left, top = max(one.left, other.left), max(one.top, other.top)
    ours, theirs = (patch.mask[top - patch.top :, left - patch.left :] for patch in (one, other))
    height, width = min(len(ours), len(theirs)), min(ours.shape[1], theirs.shape[1])
    shared = int(np.count_nonzero(ours[:height, :width] & theirs[:height, :width]))
    return shared / max(one.area + other.area - shared, 1)


def _distances_along(points: Ring) -> Floats:
    return np.concatenate([[0], np.cumsum(np.hypot(*(points[1:] - points[:-1]).T))])


def _thinned(points: list[list[float]], spacing: float) -> list[list[float]]:
    first, *middle, last = points
    kept = [first]
    for point in middle:
        if dist(kept[-1], point) >= spacing:
            kept.append(point)
    if len(kept) == 1 and dist(first, last) < spacing:
        return [[(first[0] + last[0]) / 2, (first[1] + last[1]) / 2]]
    return [*kept, last]
