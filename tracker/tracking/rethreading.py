"""Inserting and deleting points, so that a contour runs through its strokes in their own order.

Forces alone can't take a contour up between two legs: the inner edge of each faces the way the far side does,
and the contour crosses itself to reach it.
"""

import numpy as np

from tracker.arrays import Floats, Indices
from tracker.contours.model import Strokes
from tracker.kernel import kernel, subkernel
from tracker.tracking.claims import NOBODY, Claims

LONGEST_HOLLOW = 12
"""The most strokes in a row that a contour takes in, when nobody explains them and it has both ends."""
MOSTLY = 0.85
"""The share of a contour's strokes that must be on one blob. Across fragments it is left to bridge."""
WIDEST_JOINT = 0.1
"""Between strokes that follow on without the contour's own points, in heights."""
BESIDE, BEYOND = 0.2, 0.1
"""How far outside its box a hollow may lie, in heights."""


def rethreaded(points: Floats, poses: Floats, strokes: Strokes, claims: Claims) -> Floats:
    """The contours (K, M, 2), each with more points, of which the last is repeated to fill its row."""
    threads = np.empty((len(points), 4 * points.shape[1], 2))
    _rethread(points, poses, strokes, claims.sources, claims.owners, threads)
    return threads


@kernel
def _rethread(
    points: Floats, poses: Floats, strokes: Strokes, sources: Indices, owners: Indices, threads: Floats
) -> None:
    chain, edge, starts = np.empty(len(sources), np.int64), strokes.points, strokes.starts
    for k in range(len(points)):
        links = _chain(k, poses[k], strokes, sources, owners, chain)
        contour, thread, used = points[k], threads[k], 0
        for link in range(links):
            here, onward = starts[chain[link] + 1] - 1, starts[chain[link + 1 if link + 1 < links else 0]]
            for n in range(starts[chain[link]], here + 1):
                used = _append(thread, used, edge, n)
            # Where strokes are missing or somebody else's, the contour's own points bridge the gap.
            gap = abs(edge[here, 0] - edge[onward, 0]) + abs(edge[here, 1] - edge[onward, 1])
            if gap > WIDEST_JOINT * poses[k, 3] + 2 or links < 12:
                start = _nearest(contour, edge[here, 0], edge[here, 1])
                arc = (_nearest(contour, edge[onward, 0], edge[onward, 1]) - start) % len(contour)
                if arc < len(contour) - 2 * links + 8:
                    for i in range(start + 1, start + arc):
                        used = _append(thread, used, contour, i % len(contour))
        if used == 0 or used == len(thread):
            used = 0
            for i in range(len(contour)):
                used = _append(thread, used, contour, i)
        while used < len(thread):
            used = _append(thread, used, thread, used - 1)


@subkernel
def _chain(k: int, pose: Floats, strokes: Strokes, sources: Indices, owners: Indices, chain: Indices) -> int:
    """List contour k's strokes on its main blob, with those of its hollows, in order round the blob."""
    owned = run = longest = 0
    blob = main = first = NOBODY
    for j in range(len(owners)):
        if owners[j] == k:
            run = run + 1 if sources[j] == blob else 1
            owned, blob = owned + 1, sources[j]
            if run > longest:
                longest, main, first = run, blob, j
    if longest < max(MOSTLY * owned, 8):
        return 0
    low, high = first, first + 1
    while low > 0 and sources[low - 1] == main:
        low -= 1
    while high < len(sources) and sources[high] == main:
        high += 1
    links = pending = 0
    for step in range(1, high - low + 1):  # once round, ending on a stroke of its own
        j = low + (first - low + step) % (high - low)
        x, y = strokes.points[strokes.starts[j], 0], strokes.points[strokes.starts[j], 1]
        is_near = (
            abs(x - pose[0]) < pose[2] / 2 + BESIDE * pose[3]
            and abs(y - pose[1] + pose[3] / 2) < (0.5 + BEYOND) * pose[3]
        )
        if owners[j] == k:
            links += pending if pending <= LONGEST_HOLLOW else 0
            chain[links], links, pending = j, links + 1, 0
        elif owners[j] == NOBODY and is_near and pending < LONGEST_HOLLOW:
            chain[links + pending], pending = j, pending + 1
        else:
            pending = LONGEST_HOLLOW + 1
    return links


@kernel
def _nearest(contour: Floats, x: float, y: float) -> int:
    nearest, least = 0, np.inf
    for i in range(len(contour)):
        distance = (contour[i, 0] - x) ** 2 + (contour[i, 1] - y) ** 2
        if distance < least:
            nearest, least = i, distance
    return nearest


@subkernel
def _append(thread: Floats, used: int, points: Floats, index: int) -> int:
    if used == len(thread):
        return used
    thread[used, 0], thread[used, 1] = points[index, 0], points[index, 1]
    return used + 1
