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
    changes = runs(rings, size)
    if not len(changes):
        return Patch(0, 0, np.zeros((0, 0), np.bool_))
    rows, columns = np.divmod(changes, size[0] + 1)
    left, top = int(columns.min()), int(rows[0])
    width, height = int(columns.max()) - left, int(rows[-1]) - top + 1
    bounds = np.concatenate([[0], (rows - top) * width + (columns - left), [width * height]])
    is_inside = np.zeros(len(bounds) - 1, np.bool_)
    is_inside[1::2] = True
    return Patch(left, top, is_inside.repeat(bounds[1:] - bounds[:-1]).reshape(height, width))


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
    corners = (np.add((border[:, 0] + 1) // 2, origin, dtype=np.float64) for border in borders)
    return tuple(map(_without_repeats, corners))


def runs(rings: Sequence[Ring], size: tuple[int, int]) -> Indices:
    """Where each run of pixels inside `rings` starts and stops, rising, as `row * (width + 1) + column`."""
    if not len(rings):
        return np.zeros(0, np.int64)
    following = [part for ring in rings for part in (ring[1:], ring[:1])]
    return runs_within(np.concatenate(rings), np.concatenate(following), size)


def runs_within(starts: Ring, ends: Ring, size: tuple[int, int]) -> Indices:
    """`runs`, given the two ends of every edge. The CVAT export compiles it, so keep to what numba knows."""
    width, height = size
    x0, y0, x1, y1 = starts[:, 0] - 0.5, starts[:, 1] - 0.5, ends[:, 0] - 0.5, ends[:, 1] - 0.5
    # Edges are followed downwards, so that one shared by two shapes is rounded alike in both.
    top, bottom, x_at_top = np.minimum(y0, y1), np.maximum(y0, y1), np.where(y0 < y1, x0, x1)
    first_row = np.minimum(np.maximum(np.ceil(top), 0), height).astype(np.int64)
    counts = np.minimum(np.maximum(np.ceil(bottom), 0), height).astype(np.int64) - first_row
    edge = np.arange(len(counts)).repeat(counts)
    rows = np.arange(len(edge)) + (first_row + counts - counts.cumsum())[edge]
    x = x_at_top[edge] + (rows - top[edge]) * (x1 - x0)[edge] / (y1 - y0)[edge]
    # Each row is crossed an even number of times, so the rows can be laid end to end.
    changes: Indices = rows * (width + 1) + np.minimum(np.maximum(np.ceil(x), 0), width).astype(np.int64)
    changes.sort()
    return changes


def _without_repeats(ring: Ring) -> Ring:
    differs = ring != np.concatenate([ring[-1:], ring[:-1]])
    kept: Ring = ring[differs[:, 0] | differs[:, 1]]
    return kept
