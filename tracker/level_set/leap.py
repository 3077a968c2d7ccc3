"""A shortcut for a curve in a hurry: crossing at once the pixels whose side is not in question."""

import numpy as np

from tracker.arrays import Bytes, Flags, Indices, Plane
from tracker.kernel import kernel, subkernel

PLAINLY_INSIDE = 0.2
PLAINLY_OUTSIDE = -0.9
"""Values of f. It takes more to give up a pixel of the contour than to add one."""


@kernel
def leap(outside: Bytes, region: Plane) -> Plane:
    """Levels round the zeros of `outside`, once their border has run through what f plainly puts beyond it.

    The flow would cross them too, but a leg, or the gap beside it, is a long way. As under the flow, what the
    border cannot get to stays as it is: no hole opens and no island appears.
    """
    height, width = outside.shape
    levels = np.empty((height, width), np.float32)
    misplaced = np.empty((height, width), np.bool_)
    _find_misplaced(outside.ravel(), region.ravel(), levels.ravel(), misplaced.ravel())
    stack = np.empty((outside.size, 2), np.int64)
    for y in range(height):
        for x in range(width):
            if misplaced[y, x]:
                # The picture's edge counts as outside: the gap between two legs may be open only there.
                reached = levels[y, x] > 0 and (min(y, x) == 0 or y == height - 1 or x == width - 1)
                for side in _sides(y, x, height, width):
                    reached |= not misplaced[side] and levels[side] != levels[y, x]
                if reached:
                    _flood(y, x, levels, misplaced, stack)
    return levels


@subkernel
def _find_misplaced(outside: Bytes, region: Plane, levels: Plane, misplaced: Flags) -> None:
    for n in range(len(outside)):
        levels[n] = np.float32(0.5) - np.float32(outside[n])
    for n in range(len(outside)):
        f = region[n]
        misplaced[n] = f > np.float32(PLAINLY_INSIDE) if outside[n] else f < np.float32(PLAINLY_OUTSIDE)


@subkernel
def _flood(y: int, x: int, levels: Plane, misplaced: Flags, stack: Indices) -> None:
    """Move a pixel to the other side, with all the misplaced pixels of its side that it is joined to."""
    height, width = levels.shape
    level = -levels[y, x]
    levels[y, x], misplaced[y, x] = level, False
    stack[0, 0], stack[0, 1], count = y, x, 1
    while count:
        count -= 1
        y, x = stack[count, 0], stack[count, 1]
        for side in _sides(y, x, height, width):
            if misplaced[side] and levels[side] != level:
                levels[side], misplaced[side] = level, False
                stack[count, 0], stack[count, 1] = side
                count += 1


@subkernel
def _sides(y: int, x: int, height: int, width: int) -> tuple[tuple[int, int], ...]:
    return (y, max(x - 1, 0)), (y, min(x + 1, width - 1)), (max(y - 1, 0), x), (min(y + 1, height - 1), x)
