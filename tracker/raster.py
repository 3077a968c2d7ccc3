"""From rings to pixels and back, exactly.

A pixel is inside when its centre is, by the even-odd rule, so a ring within a ring is a hole. A centre
on an edge belongs to the shape on its right or below it: shapes that share an edge share no pixel.
`cv2.fillPoly` paints the edge as well, which adds a fifth to the area of a distant person.
Sizes are (width, height).
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from tracker.arrays import Flags, Indices, Ring


class Patch(NamedTuple):
    """A mask cut down to its surroundings: `picture[patch.window][patch.mask]` are its pixels."""

    left: int
    top: int
    mask: Flags

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    @property
    def window(self) -> tuple[slice, slice]:
        height, width = self.mask.shape
        return slice(self.top, self.top + height), slice(self.left, self.left + width)


def fill_patch(rings: Sequence[Ring], size: tuple[int, int]) -> Patch:
    """The pixels inside `rings`, at a cost that doesn't depend on the size of the picture."""
    columns, rows = _crossings(rings, size)
    if not len(rows):
        return Patch(0, 0, np.zeros((0, 0), np.bool_))
    left, top = int(columns.min()), int(rows.min())
    width, height = int(columns.max()) - left + 1, int(rows.max()) - top + 1
    # Each row is crossed an even number of times, so the rows can be laid end to end.
    changes = np.sort((rows - top) * width + columns - left)
    lengths = np.diff(np.concatenate([[0], changes, [width * height]]))
    mask = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths).reshape(height, width)
    return Patch(left, top, mask[:, :-1])


def fill(rings: Sequence[Ring], size: tuple[int, int]) -> Flags:
    """The pixels inside `rings`, as a (height, width) mask."""
    mask = np.zeros(size[::-1], np.bool_)
    patch = fill_patch(rings, size)
    mask[patch.window] = patch.mask
    return mask


def label_image(outlines: Iterable[tuple[int, Sequence[Ring]]], size: tuple[int, int]) -> NDArray[np.uint16]:
    """Paint each (label, rings) over those before it. Labels run from 1 to 65,535; the rest is 0."""
    labels = np.zeros(size[::-1], np.uint16)
    for label, rings in outlines:
        patch = fill_patch(rings, size)
        labels[patch.window][patch.mask] = label
    return labels


def trace(mask: Flags, origin: tuple[int, int] = (0, 0)) -> tuple[Ring, ...]:
    """Rings along the pixel edges of `mask`, holes included, such that `fill` gives it back.

    `origin` is where the mask's top left corner lies in the picture. Holes wind against outer rings.
    """
    if not mask.size:
        return ()
    # OpenCV follows the centres of border pixels. At twice the size each of those touches one corner.
    doubled = cv2.resize(mask.astype(np.uint8), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    borders, _ = cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    corners = ((border[:, 0] + 1) // 2 for border in borders)
    return tuple(
        ring[(ring != np.roll(ring, 1, axis=0)).any(axis=1)] + np.array(origin, np.float64)
        for ring in corners
    )


def _crossings(rings: Sequence[Ring], size: tuple[int, int]) -> tuple[Indices, Indices]:
    """Wherever an edge crosses the middle of a row: the first column from there on, and the row."""
    if not len(rings):
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    starts = np.concatenate(rings) - 0.5
    ends = np.concatenate([part for ring in rings for part in (ring[1:], ring[:1])]) - 0.5
    # Edges all run downwards, so that one shared by two shapes is rounded alike in both.
    rising = starts[:, 1:] > ends[:, 1:]
    (x0, y0), (x1, y1) = np.where(rising, ends, starts).T, np.where(rising, starts, ends).T
    first_row = _next_centre(y0, size[1])
    counts = _next_centre(y1, size[1]) - first_row
    edge = np.repeat(np.arange(len(counts)), counts)
    rows = np.arange(len(edge)) + (first_row + counts - np.cumsum(counts))[edge]
    x = x0[edge] + (rows - y0[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
    return _next_centre(x, size[0]), rows


def _next_centre(positions: Ring, limit: int) -> Indices:
    whole: Indices = np.minimum(np.maximum(np.ceil(positions), 0), limit).astype(np.int64)
    return whole
