"""Smooth lines on YUV planes.

A line's whole coverage is found before it is blended, so that its joints are no darker than the rest.
The work goes by small tiles, whose pixels are computed side by side.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from tracker.arrays import Bytes, Floats, Indices, Plane
from tracker.kernel import kernel, subkernel

ACROSS, DOWN = 8, 4
PIECE = 12.0
"""Longer segments are drawn in pieces, so that few tiles far from them are visited."""
_ROWS, _COLUMNS = np.indices((DOWN, ACROSS), np.float32).reshape(2, -1) + np.float32(0.5)
ZERO, ONE = np.float32(0), np.float32(1)


class Tiles(NamedTuple):
    """Room for the tiles that one line touches, each in a slot of its own."""

    slots: Indices
    """For each tile of the picture, one more than its slot, or 0."""
    places: Indices
    """The row and column of the tile in each slot."""
    cover: Plane

    @classmethod
    def of(cls, size: tuple[int, int]) -> Self:
        slots = np.zeros((math.ceil(size[1] / DOWN), math.ceil(size[0] / ACROSS)), np.int64)
        return cls(
            slots, np.empty((slots.size, 2), np.int64), np.empty((slots.size, DOWN * ACROSS), np.float32)
        )


@kernel
def draw_lines(
    y: Bytes, u: Bytes, v: Bytes, width: int, points: Floats, styles: Floats, tiles: Tiles
) -> None:
    """Each style is a line's number of points, whether it is closed, its radius, opacity, Y, U and V."""
    first = 0
    for line in range(len(styles)):
        count, closed, radius, used = int(styles[line, 0]), styles[line, 1] > 0, styles[line, 2], 0
        for start in range(count):
            end = start + 1 if start + 1 < count else (0 if closed else start)
            x0, y0 = points[first + start, 0], points[first + start, 1]
            dx, dy = points[first + end, 0] - x0, points[first + end, 1] - y0
            pieces = 1 + int((abs(dx) + abs(dy)) / PIECE)
            dx, dy = dx / pieces, dy / pieces
            for piece in range(pieces):
                used = _cover_segment(x0 + piece * dx, y0 + piece * dy, dx, dy, radius, tiles, used)
        _blend(y, u, v, width, styles[line], tiles, used)
        first += count


@subkernel
def _cover_segment(x0: float, y0: float, dx: float, dy: float, radius: float, tiles: Tiles, used: int) -> int:
    """Raise the cover to the share of each pixel within `radius` of a segment. Returns the slots in use."""
    slots, places, cover = tiles
    top, bottom = int((y0 + min(dy, 0.0) - radius) / DOWN), int((y0 + max(dy, 0.0) + radius) / DOWN)
    left, right = int((x0 + min(dx, 0.0) - radius) / ACROSS), int((x0 + max(dx, 0.0) + radius) / ACROSS)
    run, rise, reach = np.float32(dx), np.float32(dy), np.float32(radius + 0.5)
    inverse = np.float32(1 / (dx * dx + dy * dy + 1e-9))
    for row in range(max(top, 0), min(bottom + 1, slots.shape[0])):
        for column in range(max(left, 0), min(right + 1, slots.shape[1])):
            is_new = slots[row, column] == 0
            if is_new:
                places[used, 0], places[used, 1] = row, column
                used = slots[row, column] = used + 1
            slot = np.uint64(slots[row, column] - 1)
            corner_x, corner_y = np.float32(column * ACROSS - x0), np.float32(row * DOWN - y0)
            for pixel in range(cover.shape[1]):
                px, py = corner_x + _COLUMNS[pixel], corner_y + _ROWS[pixel]
                along = min(max((px * run + py * rise) * inverse, ZERO), ONE)
                px, py = px - along * run, py - along * rise
                share = min(reach - np.float32(math.sqrt(px * px + py * py)), ONE)
                cover[slot, pixel] = max(share, ZERO if is_new else cover[slot, pixel])
    return used


@subkernel
def _blend(y: Bytes, u: Bytes, v: Bytes, width: int, style: Floats, tiles: Tiles, used: int) -> None:
    slots, places, cover = tiles
    opacity, luma = np.float32(style[3]), np.float32(style[4])
    blue, red = np.float32(style[5]), np.float32(style[6])
    for slot in range(used):
        top, left = places[slot, 0] * DOWN, places[slot, 1] * ACROSS
        slots[places[slot, 0], places[slot, 1]] = 0
        rows, columns = min(DOWN, len(y) - top), min(ACROSS, width - left)
        for i in range(rows):
            for j in range(columns):
                pixel = np.uint64(top + i), np.uint64(left + j)
                y[pixel] = _mixed(y[pixel], luma, opacity * cover[slot, np.uint64(i * ACROSS + j)])
        for i in range((rows + 1) // 2):
            for j in range((columns + 1) // 2):
                pixel, first = (np.uint64(top // 2 + i), np.uint64(left // 2 + j)), 2 * (i * ACROSS + j)
                total = ZERO
                for corner in (0, 1, ACROSS, ACROSS + 1):
                    total += cover[slot, np.uint64(first + corner)]
                # More than the mean, or a thin line would look pale.
                share = min(opacity * total / np.float32(3), ONE)
                u[pixel], v[pixel] = _mixed(u[pixel], blue, share), _mixed(v[pixel], red, share)


@subkernel
def _mixed(level: np.uint8, colour: np.float32, share: np.float32) -> np.int32:
    return np.int32(np.float32(level) + share * (colour - np.float32(level)) + np.float32(0.5))
