"""What is left of each outline once the nearer ones are cut out of it."""

from itertools import chain

import numpy as np
import pyclipper

from tracker.arrays import Floats, Indices, Ring
from tracker.kernel import kernel, subkernel

MOST_OVERLAPS = 16
"""For each ring, on average."""
SUBPIXELS = 16
"""Clipper works in whole numbers."""
_POINT = np.dtype("i4, i4")


def visible_parts(rings: Floats) -> list[tuple[Ring, ...]]:
    """For rings (K, M, 2) from back to front: any number of rings each, without what nearer ones hide."""
    room = np.empty((MOST_OVERLAPS * len(rings), 2), np.int64)
    overlaps = room[: _find_overlaps(rings, room)].tolist()
    parts: list[tuple[Ring, ...]] = [(ring,) for ring in rings]
    nearer: dict[int, list[int]] = {}
    for far, near in overlaps:
        nearer.setdefault(far, []).append(near)
    paths = {
        k: (rings[k] * SUBPIXELS).astype(np.int32).view(_POINT)[:, 0].tolist() for k in set().union(*overlaps)
    }
    for far, near in nearer.items():
        clipper = pyclipper.Pyclipper()
        try:
            clipper.AddPath(paths[far], pyclipper.PT_SUBJECT)
            clipper.AddPaths([paths[k] for k in near], pyclipper.PT_CLIP)
        except pyclipper.ClipperException:  # a ring with no area, which neither hides nor shows anything
            continue
        left = clipper.Execute(pyclipper.CT_DIFFERENCE, pyclipper.PFT_NONZERO, pyclipper.PFT_NONZERO)
        parts[far] = tuple(
            np.fromiter(chain.from_iterable(path), float).reshape(-1, 2) / SUBPIXELS
            for path in left
            if len(path) > 4
        )
    return parts


@kernel
def _find_overlaps(rings: Floats, pairs: Indices) -> int:
    boxes = np.empty((len(rings), 4))
    for k in range(len(rings)):
        for axis in range(2):
            boxes[k, axis] = boxes[k, axis + 2] = rings[k, 0, axis]
            for i in range(rings.shape[1]):
                boxes[k, axis], boxes[k, axis + 2] = (
                    min(boxes[k, axis], rings[k, i, axis]),
                    max(boxes[k, axis + 2], rings[k, i, axis]),
                )
    count = 0
    for near in range(len(rings)):
        for far in range(near):
            apart = max(
                boxes[far, 0] - boxes[near, 2],
                boxes[near, 0] - boxes[far, 2],
                boxes[far, 1] - boxes[near, 3],
                boxes[near, 1] - boxes[far, 3],
            )
            if (
                apart < 0
                and count < len(pairs)
                and (_enters(rings[far], rings[near]) or _enters(rings[near], rings[far]))
            ):
                pairs[count, 0], pairs[count, 1] = far, near
                count += 1
    return count


@subkernel
def _enters(ring: Floats, other: Floats) -> bool:
    """Whether more than a stray point or two of a ring lie inside another."""
    inside = 0
    for point in range(0, len(ring), 2):
        x, y, crossings = ring[point, 0], ring[point, 1], 0
        for i in range(len(other)):
            if (other[i, 1] > y) != (other[i - 1, 1] > y):
                crossings += x < other[i, 0] + (other[i - 1, 0] - other[i, 0]) * (y - other[i, 1]) / (
                    other[i - 1, 1] - other[i, 1]
                )
        inside += crossings % 2
    return inside > 1
