"""Chooses the few shapes of a track from which CVAT's own interpolation gives back the rest."""

from collections.abc import Sequence
from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from tracker import raster
from tracker.arrays import Flags, Floats, Indices, Ring
from tracker.kernel import kernel, subkernel

_SPANS = (2, 3, 4, 5, 6, 8, 12, 16, 24, 48, 96)
LONGEST_SPAN = _SPANS[-1]
_EVERYWHERE = 6
"""Longer spans are tried only from multiples of themselves, which keeps the search linear."""
_PATIENCE = 2
"""Spans that may fail in a row before the search ends: a walker's shape comes round again with each step."""

# numba's cache misses edits to this function. After one, touch tracker/kernel.py.
_runs_within = subkernel(raster.runs_within)


class _Shapes(NamedTuple):
    """A track's shapes in unbroken sequence, laid end to end. Shape k is `[bounds[k] : bounds[k + 1]]`."""

    vertices: Ring
    vertex_bounds: Indices
    runs: Indices
    run_bounds: Indices
    size: tuple[int, int]


class Morph(NamedTuple):
    """Two keyframes, and which vertex of one CVAT moves to which of the other."""

    first: Ring
    last: Ring
    pairs: Indices
    """(n, 2). They go all the way round, so the last vertex of each polygon is its first again."""
    bunch_ends: Indices
    """Pairs that share a vertex are a bunch. These are the places after each."""
    spacings: Floats
    """How far apart the points of each bunch must be for all to be shown."""


class Keyframer:
    """Spaces one track's keyframes so that the polygons between them match its outlines.

    Their mean IoU is at least `mean_iou`, and none falls short of 1 by over twice as much.
    """

    def __init__(self, size: tuple[int, int], mean_iou: float) -> None:
        self._size, self._mean_iou = size, float(mean_iou)
        self._surplus = 0.0
        """By how much the shapes so far have beaten the mean, in all. Later ones may use it up."""

    def choose(self, polygons: Sequence[Ring], outlines: Sequence[Indices]) -> Flags:
        """Which polygons to keep, the first and last among them. `outlines` are as `raster.runs` gives."""
        vertex_bounds, run_bounds = (np.cumsum([0, *map(len, parts)]) for parts in (polygons, outlines))
        shapes = _Shapes(
            np.concatenate(polygons), vertex_bounds, np.concatenate(outlines), run_bounds, self._size
        )
        is_key = np.zeros(len(polygons), np.bool_)
        self._surplus = _mark_fewest(_span_surpluses(shapes, self._mean_iou), self._surplus, is_key)
        return is_key


@kernel
def _mark_fewest(gains: Floats, surplus: float, is_key: Flags) -> float:
    """Mark the fewest places whose spans' `gains` leave a surplus, and return that.

    By dynamic programming: a greedy choice would miss a walker's rhythm.
    """
    count = len(is_key)
    # The greatest surplus with which each place is reached in each number of spans, and from where.
    best, origins = np.full((count, count), -inf), np.empty((count, count), np.int64)
    best[0, 0] = surplus
    for start in range(count):
        for end in range(start + 1, count):
            for spans in range(start + 1 if gains[start, end] > -inf else 0):
                reached = best[start, spans] + gains[start, end]
                if reached > best[end, spans + 1]:
                    best[end, spans + 1], origins[end, spans + 1] = reached, start
    fewest, place = 0, count - 1
    while best[-1, fewest] < 0:
        fewest += 1
    for spans in range(fewest, 0, -1):
        is_key[place], place = True, origins[place, spans]
    is_key[0] = True
    return float(best[-1, fewest])


@kernel
def _span_surpluses(shapes: _Shapes, mean_iou: float) -> Floats:
    """The surplus of the span from each place to each later one, or −∞ if it fails or wasn't tried."""
    last = len(shapes.run_bounds) - 2
    surpluses = np.full((last + 1, last + 1), -inf)
    for start in range(last):
        surpluses[start, start + 1], failures = 0.0, 0
        for span in _SPANS:
            if span > _EVERYWHERE and start % span:
                continue
            end = min(start + span, last)
            surpluses[start, end] = _surplus(shapes, start, end, mean_iou)
            failures = 0 if surpluses[start, end] > -inf else failures + 1
            if failures == _PATIENCE or end == last:
                break
    return surpluses


@subkernel
def _surplus(shapes: _Shapes, start: int, end: int, mean_iou: float) -> float:
    vertices, bounds = shapes.vertices, shapes.vertex_bounds
    morph = pair_up(vertices[bounds[start] : bounds[start + 1]], vertices[bounds[end] : bounds[end + 1]])
    span, surplus = end - start, 0.0
    for turn in range(span - 1):
        step = 1 + (turn + (span - 1) // 2) % (span - 1)  # from the middle on, which fails soonest
        outline = shapes.runs[shapes.run_bounds[start + step] : shapes.run_bounds[start + step + 1]]
        match = iou(polygon_at(morph, step / span), outline, shapes.size)
        if match < 2 * mean_iou - 1:
            return -inf
        surplus += match - mean_iou
    return surplus


@kernel
def iou(polygon: Ring, outline: Indices, size: tuple[int, int]) -> float:
    """Of the pixels in a polygon with those of an outline, as `raster.runs` gives them."""
    following = np.empty_like(polygon)
    for vertex in range(len(polygon)):
        following[vertex - 1, 0], following[vertex - 1, 1] = polygon[vertex, 0], polygon[vertex, 1]
    runs = _runs_within(polygon, following, size)
    shared = ours = theirs = 0
    while ours < len(runs) and theirs < len(outline):
        shared += max(min(runs[ours + 1], outline[theirs + 1]) - max(runs[ours], outline[theirs]), 0)
        if runs[ours + 1] < outline[theirs + 1]:
            ours += 2
        else:
            theirs += 2
    return shared / max(area(runs) + area(outline) - shared, 1)


@kernel
def area(runs: Indices) -> int:
    pixels = 0
    for place in range(0, len(runs), 2):
        pixels += runs[place + 1] - runs[place]
    return pixels


@kernel
def pair_up(first: Ring, last: Ring) -> Morph:
    """As CVAT does: each vertex goes to the other polygon's nearest, by share of the way round."""
    along_first, along_last = _distances_along(first), _distances_along(last)
    pairs = _pairs(_nearest(along_first, along_last), _nearest(along_last, along_first))
    ends, spacings = np.empty(len(pairs), np.int64), np.empty(len(pairs))
    start = bunches = 0
    while start < len(pairs):
        end = _bunch_end(pairs, start)
        length = along_first[pairs[end - 1, 0]] - along_first[pairs[start, 0]]
        length += along_last[pairs[end - 1, 1]] - along_last[pairs[start, 1]]
        ends[bunches], spacings[bunches] = end, length / (2 * (end - start))
        start, bunches = end, bunches + 1
    return Morph(first, last, pairs, ends[:bunches], spacings[:bunches])


@kernel
def polygon_at(morph: Morph, share: float) -> Ring:
    """What CVAT shows at `share` of the way. It thins a bunch out as its points close up."""
    shown = np.empty((len(morph.pairs), 2))
    start = count = 0
    for bunch, end in enumerate(morph.bunch_ends):
        opening = count
        for pair in range(start, end):
            x, y = _moved(morph, pair, share)
            if pair > start:
                kept_x, kept_y = shown[count - 1, 0], shown[count - 1, 1]
                is_close = sqrt((x - kept_x) ** 2 + (y - kept_y) ** 2) < morph.spacings[bunch]
                if is_close and pair < end - 1:
                    continue
                if is_close and count == opening + 1:  # the whole bunch becomes one point
                    x, y, count = (x + kept_x) / 2, (y + kept_y) / 2, opening
            shown[count, 0], shown[count, 1] = x, y
            count += 1
        start = end
    return shown[: count - 1]


@subkernel
def _moved(morph: Morph, pair: int, share: float) -> tuple[float, float]:
    first, last = morph.first, morph.last
    ours, theirs = morph.pairs[pair, 0] % len(first), morph.pairs[pair, 1] % len(last)
    x, y = first[ours, 0], first[ours, 1]
    return x + share * (last[theirs, 0] - x), y + share * (last[theirs, 1] - y)


@subkernel
def _distances_along(ring: Ring) -> Floats:
    """To each vertex, and on to the first again."""
    along = np.zeros(len(ring) + 1)
    for vertex in range(len(ring)):
        following = (vertex + 1) % len(ring)
        across, down = ring[following, 0] - ring[vertex, 0], ring[following, 1] - ring[vertex, 1]
        along[vertex + 1] = along[vertex] + sqrt(across**2 + down**2)
    return along


@subkernel
def _nearest(ours: Floats, theirs: Floats) -> Indices:
    """For each of our distances, the first of theirs that is nearest as a share of the whole."""
    nearest, best = np.empty(len(ours), np.int64), 0
    for vertex in range(len(ours)):
        wanted = ours[vertex] / ours[-1] * theirs[-1]
        for other in range(best + 1, len(theirs)):
            if abs(theirs[other] - wanted) < abs(theirs[best] - wanted):
                best = other
            if theirs[other] >= wanted:
                break
        nearest[vertex] = best
    return nearest


@subkernel
def _pairs(chosen: Indices, adopters: Indices) -> Indices:
    """Each of our vertices with the one it has chosen, and with those it adopts because none chose them."""
    for theirs in chosen:
        adopters[theirs] = -1
    pairs, count = np.empty((len(chosen) + len(adopters), 2), np.int64), 0
    for ours in range(len(chosen)):
        for theirs in range(len(adopters)):
            if theirs == chosen[ours] or adopters[theirs] == ours:
                pairs[count, 0], pairs[count, 1] = ours, theirs
                count += 1
    return pairs[:count]


@subkernel
def _bunch_end(pairs: Indices, start: int) -> int:
    """A bunch is one of our vertices with all its partners, or several that have the same one and no more."""
    end = start + 1
    while end < len(pairs) and pairs[end, 0] == pairs[start, 0]:
        end += 1
    if end == start + 1:
        while end < len(pairs) and pairs[end, 1] == pairs[start, 1]:
            if end + 1 < len(pairs) and pairs[end + 1, 0] == pairs[end, 0]:
                break
            end += 1
    return end
