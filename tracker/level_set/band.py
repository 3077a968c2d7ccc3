"""A curve as the zero level of ψ (1), kept only in a narrow band around it."""

import math
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tracker.arrays import Flags, Plane
from tracker.kernel import kernel, subkernel

HALF_WIDTH = 2.0
"""Pixels from the curve at which ψ reaches ±1."""

Pixels: TypeAlias = NDArray[np.uint32]
"""(n, 2) as row and column. Unsigned indices spare numba its test for negative ones."""


class Curve:
    """ψ is the distance to the curve in half-widths, positive inside, and cut to [−1, 1] (§3.3).

    `band` lists the pixels that may change: those beside the curve, and their four neighbours.
    Past the picture's edge ψ repeats its last value, so a curve may end there.
    """

    def __init__(self, levels: Plane) -> None:
        """The curve along which `levels` changes sign."""
        levels = np.ascontiguousarray(levels, np.float32)
        self.psi: Plane = np.empty_like(levels)
        self._pixels: Pixels = np.empty((levels.size, 2), np.uint32)
        self._distances: Plane = np.empty(levels.size, np.float32)
        count = _find_curve(levels, self.psi, self._pixels)
        self.band = self._pixels[: _reinitialise(levels, self.psi, self._pixels, count, self._distances)]

    @classmethod
    def around(cls, mask: Flags) -> Self:
        """The curve between the pixels of a mask and the others."""
        return cls(mask.astype(np.float32) - np.float32(0.5))

    @property
    def inside(self) -> Flags:
        return self.psi > 0

    def reinitialise(self) -> None:
        """Make ψ a distance again without moving the curve, and centre the band on it."""
        count = _reinitialise(self.psi, self.psi, self._pixels, len(self.band), self._distances)
        self.band = self._pixels[:count]


@kernel
def _find_curve(levels: Plane, psi: Plane, pixels: Pixels) -> int:
    """Set ψ to ±1 by the sign of the levels, and list the pixels beside the curve."""
    height, width = levels.shape
    count = 0
    signs, values = psi.ravel(), levels.ravel()
    for n in range(len(values)):
        signs[n] = 1 if values[n] > 0 else -1
    for y in range(height):
        above, row, below = psi[max(y - 1, 0)], psi[y], psi[min(y + 1, height - 1)]
        total = np.float32(0)
        for x in range(width):
            total += above[x] + row[x] + below[x]
        if abs(total) == 3 * width:  # all on one side
            continue
        for x in range(width):
            if above[x] + below[x] + row[max(x - 1, 0)] + row[min(x + 1, width - 1)] != 4 * row[x]:
                pixels[count, 0], pixels[count, 1] = y, x
                count += 1
    return count


@kernel
def _reinitialise(levels: Plane, psi: Plane, pixels: Pixels, count: int, distances: Plane) -> int:
    """Replace the band of `count` listed pixels by one round the zero of `levels`, and return its length."""
    front = _measure_front(levels, pixels, count, distances)
    for i in range(count):
        y, x = pixels[i, 0], pixels[i, 1]
        psi[y, x] = 1 if psi[y, x] > 0 else -1
    for i in range(front):
        psi[pixels[i, 0], pixels[i, 1]] *= distances[i]
    count = _list_neighbours(psi, pixels, front)
    for i in range(front, count):
        distances[i] = _march(psi, pixels[i, 0], pixels[i, 1])
    for i in range(front, count):
        y, x = pixels[i, 0], pixels[i, 1]
        psi[y, x] = math.copysign(distances[i], psi[y, x])
    return count


@subkernel
def _measure_front(psi: Plane, pixels: Pixels, count: int, distances: Plane) -> int:
    """Move the pixels beside the curve to the head of the list, and give each its distance |ψ|/|∇ψ|."""
    height, width = psi.shape
    front = 0
    for i in range(count):
        y, x = pixels[i, 0], pixels[i, 1]
        here = psi[y, x]
        left, right = psi[y, max(x - 1, 0)], psi[y, min(x + 1, width - 1)]
        up, down = psi[max(y - 1, 0), x], psi[min(y + 1, height - 1), x]
        if (min(left, right, up, down, here) > 0) == (max(left, right, up, down, here) > 0):
            continue
        slope = math.sqrt(_slope(left, here, right) ** 2 + _slope(up, here, down) ** 2)
        # Never quite 0, which would count as outside.
        distances[front] = max(abs(here) / (slope * HALF_WIDTH + 1e-12), 1e-4)
        pixels[i, 0], pixels[i, 1] = pixels[front, 0], pixels[front, 1]
        pixels[front, 0], pixels[front, 1] = y, x
        front += 1
    return front


@subkernel
def _slope(before: np.float32, here: np.float32, after: np.float32) -> np.float32:
    """The central difference, or the one across the curve if that is steeper, as on a thin limb."""
    back = abs(here - before) * np.float32((before > 0) != (here > 0))
    forth = abs(after - here) * np.float32((after > 0) != (here > 0))
    return max(abs(after - before) * np.float32(0.5), back, forth)


@subkernel
def _list_neighbours(psi: Plane, pixels: Pixels, front: int) -> int:
    """Append the front's neighbours to the list. ±2 marks those already taken."""
    height, width = psi.shape
    count = front
    for i in range(front):
        y, x = pixels[i, 0] + 0, pixels[i, 1] + 0  # signed, like their neighbours
        for row, column in (
            (y, max(x - 1, 0)),
            (y, min(x + 1, width - 1)),
            (max(y - 1, 0), x),
            (min(y + 1, height - 1), x),
        ):
            if abs(psi[row, column]) == 1:
                psi[row, column] *= 2
                pixels[count, 0], pixels[count, 1] = row, column
                count += 1
    return count


@subkernel
def _march(psi: Plane, y: int, x: int) -> float:
    """One step of fast marching: the distance of a pixel, from those of its neighbours on the front."""
    height, width = psi.shape
    across = min(abs(psi[y, max(x - 1, 0)]), abs(psi[y, min(x + 1, width - 1)]))
    along = min(abs(psi[max(y - 1, 0), x]), abs(psi[min(y + 1, height - 1), x]))
    pixel = 1 / HALF_WIDTH
    gap = min(abs(across - along), pixel)
    return min(min(across, along) + (gap + math.sqrt(2 * pixel**2 - gap**2)) / 2, 1.0)
