"""The parts of a picture that have foreground, at every size, packed into one input for the finder."""

from typing import NamedTuple, cast

import cv2
import numpy as np

from tracker.arrays import Bytes, Floats, Indices
from tracker.boxes import windows_of
from tracker.proposals.encoding import SIZES, STRIDE

OUTSIDE = 0, 0, 0, 255
MARGIN = 2
"""Cells of surroundings that each tile has, which may lie outside the picture."""
ALIGNMENT = 4
"""The network takes multiples of this many cells."""


class Mosaic(NamedTuple):
    planes: Bytes
    tiles: Indices
    """For each cell, the tile that it is in, or -1."""
    origins: Floats
    """(T, 2): where the mosaic's corner would lie, in the cells of each tile's own level."""
    zooms: Floats
    """(T,): the picture's pixels to each of a tile's."""


class _Tile(NamedTuple):
    planes: Bytes
    left: int
    top: int
    zoom: int


def mosaic_of(planes: Bytes, boxes: Floats) -> Mosaic | None:
    """Tiles round the `boxes`, from each halving of the `planes` in which they are large enough to find."""
    tiles: list[_Tile] = []
    zoom, lengths = 1, (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    while min(planes.shape[:2]) >= SIZES[0] and len(boxes := boxes[is_kept := lengths >= _least(zoom)]):
        lengths = lengths[is_kept]
        if zoom > 1:
            planes = cast(Bytes, cv2.resize(planes, None, fx=0.5, fy=0.5))
        tiles += _tiles(planes, boxes / zoom, zoom)
        zoom *= 2
    return _packed(tiles) if tiles else None


def _least(zoom: int) -> float:
    """A blob may be only a part of someone. Levels overlap, so only the first need go down to the limit."""
    return zoom * (0.7 * SIZES[0] if zoom == 1 else 0.35 * SIZES[1])


def _tiles(planes: Bytes, boxes: Floats, zoom: int) -> list[_Tile]:
    """Boxes that come within a margin of each other share a tile."""
    height, width = planes.shape[:2]
    wanted = np.zeros((height // STRIDE + 2 * MARGIN + 1, width // STRIDE + 2 * MARGIN + 1), np.uint8)
    for window in windows_of(boxes / STRIDE + (0.5, 0.5, 2 * MARGIN - 0.5, 2 * MARGIN - 0.5)):
        wanted[window] = 1
    tiles = []
    for border in cv2.findContours(wanted, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        column, row, columns, rows = cv2.boundingRect(border)
        left, top = (column - MARGIN) * STRIDE, (row - MARGIN) * STRIDE
        right, bottom = left + columns * STRIDE, top + rows * STRIDE
        above, below, before, after = (max(side, 0) for side in (-top, bottom - height, -left, right - width))
        part = planes[max(top, 0) : bottom, max(left, 0) : right]
        padded = cv2.copyMakeBorder(part, above, below, before, after, cv2.BORDER_CONSTANT, value=OUTSIDE)
        tiles.append(_Tile(cast(Bytes, padded), column - MARGIN, row - MARGIN, zoom))
    return tiles


def _packed(tiles: list[_Tile]) -> Mosaic:
    """From the tallest down, each tile goes where the skyline is lowest."""
    tiles.sort(key=lambda tile: -len(tile.planes))
    sides = (np.array([tile.planes.shape[:2] for tile in tiles]) // STRIDE).tolist()
    area = sum(rows * columns for rows, columns in sides)
    skyline = [0] * _aligned(max(*(columns for _, columns in sides), round(0.7 * area**0.5)))
    corners = []
    for rows, columns in sides:
        steps = [x for x in range(len(skyline) - columns + 1) if x == 0 or skyline[x] != skyline[x - 1]]
        top, left = min((max(skyline[x : x + columns]), x) for x in steps)
        skyline[left : left + columns] = [top + rows] * columns
        corners.append((left, top))
    numbers = np.full((_aligned(max(skyline)), len(skyline)), -1)
    planes = np.zeros((len(numbers) * STRIDE, len(skyline) * STRIDE, 4), np.uint8)
    for number, (tile, (left, top), (rows, columns)) in enumerate(zip(tiles, corners, sides, strict=True)):
        numbers[top : top + rows, left : left + columns] = number
        planes[top * STRIDE : (top + rows) * STRIDE, left * STRIDE : (left + columns) * STRIDE] = tile.planes
    origins = np.array([(tile.left, tile.top) for tile in tiles], float) - corners
    return Mosaic(planes, numbers, origins, np.array([tile.zoom for tile in tiles], float))


def _aligned(cells: int) -> int:
    return -(-cells // ALIGNMENT) * ALIGNMENT
