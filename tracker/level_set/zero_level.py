"""From the pixels inside a curve to its rings."""

from itertools import pairwise

import numpy as np

from tracker.arrays import Flags, Floats, Indices, Ring
from tracker.kernel import kernel, subkernel


def zero_level(inside: Flags, left: int, top: int) -> tuple[Ring, ...]:
    """Marching squares: rings that pass halfway between the centres of the pixels inside and outside.

    `inside` has its top left corner at (left, top). Holes wind against outer rings.
    """
    points, starts = np.empty((4 * inside.size, 2)), np.empty(inside.size + 1, np.int64)
    rings = _follow_all(inside, left, top, points, starts)
    return tuple(points[start:end].copy() for start, end in pairwise(starts[: rings + 1].tolist()))


@kernel
def _follow_all(inside: Flags, left: int, top: int, points: Floats, starts: Indices) -> int:
    """Store the rings end to end, and count them. Each passes over the top of some pixel."""
    height, width = inside.shape
    passed = np.zeros((height, width), np.bool_)
    rings = starts[0] = 0
    for y in range(height):
        for x in range(width):
            if inside[y, x] and not (passed[y, x] or (y > 0 and inside[y - 1, x])):
                starts[rings + 1] = _follow(inside, y, x, passed, points, starts[rings])
                rings += 1
    for n in range(starts[rings]):
        points[n, 0] += left
        points[n, 1] += top
    return rings


@subkernel
def _follow(inside: Flags, y: int, x: int, passed: Flags, points: Floats, count: int) -> int:
    """Walk from the top of a pixel with the inside on the right, noting a point wherever the line bends."""
    height, width = inside.shape
    dx, dy, last_turn = 1, 0, 2
    while not (dx == 1 and passed[y, x]):
        passed[y, x] |= dx == 1
        points[count, 0], points[count, 1] = x + (1 + dy) / 2, y + (1 - dx) / 2
        if not (0 <= y + dy < height and 0 <= x + dx < width and inside[y + dy, x + dx]):
            dx, dy, turn = -dy, dx, 1
        elif 0 <= y + dy - dx < height and 0 <= x + dx + dy < width and inside[y + dy - dx, x + dx + dy]:
            x, y, dx, dy, turn = x + dx + dy, y + dy - dx, dy, -dx, -1
        else:
            x, y, turn = x + dx, y + dy, 0
        count += turn + last_turn != 0  # opposite turns make a straight diagonal
        last_turn = turn
    return count
