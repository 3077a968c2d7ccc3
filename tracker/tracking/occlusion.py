"""What is left of each outline once the nearer ones are cut out of it.

The rings' crossings divide them into arcs. What is left is bounded by the far ring's arcs that lie in no
nearer ring, and by the nearer rings' arcs that lie in the far one alone.
Clipping libraries take ten times as long over rings this small, nearly all of it in converting the points.
"""

import math
from collections import defaultdict
from itertools import pairwise

import numpy as np

from tracker.arrays import Floats, Indices, Ring
from tracker.kernel import kernel, subkernel

MOST_OVERLAPS = 16
"""For each ring."""
MOST_CROSSINGS = 512
NUDGE = 1.3e-7, 0.7e-7
"""Each ring is moved by another multiple of this, so that no corner lies exactly on another ring."""
SLIVER = 4
"""A piece with no more corners than this is dropped."""


def visible_parts(rings: Floats) -> dict[int, tuple[Ring, ...]]:
    """Of rings (K, M, 2) from back to front, those that nearer ones hide: the rings that are left of each."""
    room = np.empty((MOST_OVERLAPS * len(rings), 2), np.int64)
    nearer = defaultdict(list)
    for far, near in room[: _find_overlaps(rings, room)].tolist():
        nearer[far].append(near)
    return {far: _difference(rings.take([far, *near[:MOST_OVERLAPS]], 0)) for far, near in nearer.items()}


def _difference(rings: Floats) -> tuple[Ring, ...]:
    """The first ring less all the others."""
    places = np.empty(MOST_CROSSINGS * len(rings))
    places = places[: _find_crossings(rings, places)]
    points, ends = np.empty((rings.size + len(places), 2)), np.zeros(len(places) + len(rings) + 1, np.int64)
    pieces = _join_arcs(rings, places, places.argsort(), points, ends)
    return tuple(points[a:b] for a, b in pairwise(ends[: pieces + 1].tolist()) if b - a > SLIVER)


@kernel
def _find_overlaps(rings: Floats, pairs: Indices) -> int:
    boxes = np.empty((len(rings), 4))
    for k in range(len(rings)):
        for axis in range(2):
            low, high = np.inf, -np.inf
            for i in range(rings.shape[1]):
                low, high = min(low, rings[k, i, axis]), max(high, rings[k, i, axis])
            boxes[k, axis], boxes[k, axis + 2] = low, high
    count = 0
    for near in range(len(rings)):
        for far in range(near if boxes[near, 2] > boxes[near, 0] else 0):
            beside = (boxes[far, 0] >= boxes[near, 2]) | (boxes[near, 0] >= boxes[far, 2])
            above = (boxes[far, 1] >= boxes[near, 3]) | (boxes[near, 1] >= boxes[far, 3])
            if beside | above or count == len(pairs):
                continue
            if _enters(rings[far], rings[near]) or _enters(rings[near], rings[far]):
                pairs[count, 0], pairs[count, 1] = far, near
                count += 1
    return count


@subkernel
def _enters(ring: Floats, other: Floats) -> bool:
    """Whether more than a stray point or two of a ring lie inside another."""
    inside = 0
    for point in range(0, len(ring), 2):
        inside += _encloses(other, ring[point, 0], ring[point, 1])
        if inside > 1:
            return True
    return False


@subkernel
def _encloses(ring: Floats, x: float, y: float) -> bool:
    inside, x0, y0 = False, ring[-1, 0], ring[-1, 1]
    for i in range(len(ring)):
        x1, y1 = ring[i, 0], ring[i, 1]
        if (y0 > y) != (y1 > y):
            inside ^= x < x1 + (x0 - x1) * (y - y1) / (y0 - y1)
        x0, y0 = x1, y1
    return inside


@kernel
def _find_crossings(rings: Floats, places: Floats) -> int:
    """Nudge the rings, and note each crossing's place on both, counting edges through all the rings."""
    count, length = 0, rings.shape[1]
    for k in range(len(rings)):
        for i in range(length):
            rings[k, i, 0] += k * NUDGE[0]
            rings[k, i, 1] += k * NUDGE[1]
    for k in range(len(rings)):
        for other in range(k):
            for i in range(length):
                x, y = rings[k, i - 1, 0], rings[k, i - 1, 1]
                dx, dy = rings[k, i, 0] - x, rings[k, i, 1] - y
                x0, y0 = rings[other, -1, 0] - x, rings[other, -1, 1] - y
                side0 = dx * y0 - dy * x0
                for j in range(length):
                    x1, y1 = rings[other, j, 0] - x, rings[other, j, 1] - y
                    side1 = dx * y1 - dy * x1
                    if (side0 > 0) != (side1 > 0):
                        along = (x0 * y1 - y0 * x1) / (side1 - side0)
                        if 0 <= along < 1 and count < len(places):
                            places[count] = _place(k, i, along, length)
                            places[count + 1] = _place(other, j, side0 / (side0 - side1), length)
                            count += 2
                    x0, y0, side0 = x1, y1, side1
    return count


@subkernel
def _place(ring: int, corner: int, along: float, length: int) -> float:
    """On the edge that leads to `corner`. Rounding must not carry it onto the next."""
    return ring * length + (corner - 1) % length + min(along, 1 - 1e-9)


@kernel
def _join_arcs(rings: Floats, places: Floats, order: Indices, points: Floats, ends: Indices) -> int:
    """Write the pieces' `points` end to end, and where each `ends`. Returns how many there are.

    Arc n begins at `places[n]`, where it meets the other ring at `places[n ^ 1]`.
    """
    length, pieces, first = rings.shape[1], 0, 0
    arcs = np.empty((4, len(order)), np.int64)
    following, preceding, kept, laps = arcs[0], arcs[1], arcs[2], arcs[3]
    for k in range(len(rings)):
        within, last = 0, first  # a bit for each other ring that this one is inside of
        for other in range(len(rings)):
            within |= (other != k and _encloses(rings[other], rings[k, 0, 0], rings[k, 0, 1])) << other
        while last < len(order) and places[order[last]] < (k + 1) * length:
            last += 1
        if first == last and within == (k > 0):
            lap = -1.0 if k else 1.0
            ends[pieces + 1] = _walk(rings[k], 0.0, lap * length, points, ends[pieces])
            pieces += 1
        for rank in range(first, last):
            arc, onward = order[rank], order[rank + 1 if rank + 1 < last else first]
            within ^= 1 << int(places[arc ^ 1] / length)
            following[arc], preceding[onward], kept[arc] = onward, arc, within == (k > 0)
            laps[arc] = length * (rank + 1 == last)
        first = last
    for arc in order:
        if not kept[arc]:
            continue
        # A piece that the far ring has no part in is a hole, and runs the other way.
        at, used = arc if places[arc] < length else following[arc], ends[pieces]
        while kept[at] or kept[preceding[at]]:
            taken, to = (at, following[at]) if kept[at] else (preceding[at], preceding[at])
            lap = laps[taken] if kept[at] else -laps[taken]
            used = _walk(rings[int(places[at] / length)], places[at], places[to] + lap, points, used)
            kept[taken], at = False, to ^ 1
        pieces += 1
        ends[pieces] = used
    return pieces


@subkernel
def _walk(ring: Floats, start: float, stop: float, points: Floats, used: int) -> int:
    """Append the point at `start`, and the corners from there to `stop`, which may lie behind it."""
    edge, length = math.floor(start), len(ring)
    along, corners = start - edge, abs(math.floor(stop) - edge)
    for axis in range(2):
        points[used, axis] = (1 - along) * ring[edge % length, axis] + along * ring[(edge + 1) % length, axis]
        for step in range(corners):
            points[used + 1 + step, axis] = ring[
                (edge + (step + 1 if stop > start else -step)) % length, axis
            ]
    return used + 1 + corners
