"""The connected regions of a mask, known by their borders."""

from itertools import accumulate
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from tracker.arrays import Bytes, Flags, Floats, Indices
from tracker.kernel import kernel, subkernel

SHORTEST_BORDER = 10
_NO_BORDER = np.empty((0, 1, 2), np.int32)


class Blobs(NamedTuple):
    """B borders, each clockwise round its region. A hole is a border too, with a negative area."""

    pixels: NDArray[np.int32]
    """(P, 2): x and y of the border pixels, which belong to the region."""
    normals: Floats
    """(P, 2), pointing out of the region."""
    starts: Indices
    """(B + 1,)."""
    boxes: Floats
    """(B, 4): left, top, right, bottom."""
    widths: Floats
    heights: Floats
    areas: Floats

    @classmethod
    def of(cls, mask: Bytes) -> Self:
        found, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
        borders = [border for border in found if len(border) >= SHORTEST_BORDER]
        # OpenCV runs anticlockwise, and reversing the whole, a pixel to a word, turns every border round.
        words = np.concatenate([_NO_BORDER, *borders]).view(np.int64)
        pixels = words[::-1, 0].copy().view(np.int32)
        starts = np.array([0, *accumulate(map(len, reversed(borders)))])
        count = len(borders)
        blobs = cls(
            pixels,
            np.empty(pixels.shape),
            starts,
            np.empty((count, 4)),
            np.empty(count),
            np.empty(count),
            np.empty(count),
        )
        _measure(blobs)
        return blobs

    def border(self, blob: int) -> NDArray[np.int32]:
        return self.pixels[self.starts[blob] : self.starts[blob + 1]]

    def window(self, blob: int) -> tuple[slice, slice]:
        left, top, right, bottom = self.boxes[blob].tolist()
        return slice(int(top), int(bottom)), slice(int(left), int(right))

    def solidity(self, blob: int) -> float:
        """A blob's share of its convex hull: legs and the gaps between heads lower it."""
        border = self.border(blob)
        return cv2.contourArea(border) / max(cv2.contourArea(cv2.convexHull(border)), 1)

    def patch(self, blob: int) -> Bytes:
        """The blob's mask within its `window`."""
        rows, columns = self.window(blob)
        patch = np.zeros((rows.stop - rows.start, columns.stop - columns.start), np.uint8)
        cv2.fillPoly(patch, [self.border(blob)], 1, offset=(-columns.start, -rows.start))
        return patch

    def touch_edge(self, shape: tuple[int, ...]) -> Flags:
        """Whether each reaches the edge of a picture of this shape."""
        return np.asarray((np.abs(self.boxes - (0, 0, shape[1], shape[0])) < 2).any(axis=1))


@kernel
def _measure(blobs: Blobs) -> None:
    pixels, boxes = blobs.pixels, blobs.boxes
    for blob in range(len(boxes)):
        first, length = blobs.starts[blob], blobs.starts[blob + 1] - blobs.starts[blob]
        span = min(2 + length // 150, 5)
        left = right = pixels[first, 0]
        top = bottom = pixels[first, 1]
        twice_area = 0
        for step in range(length):
            here, following = first + step, first + _wrapped(step + 1, length)
            before, after = (
                first + _wrapped(step + length - span, length),
                first + _wrapped(step + span, length),
            )
            twice_area += pixels[here, 0] * pixels[following, 1] - pixels[following, 0] * pixels[here, 1]
            along_x, along_y = pixels[after, 0] - pixels[before, 0], pixels[after, 1] - pixels[before, 1]
            norm = np.sqrt(along_x * along_x + along_y * along_y + 1e-9)
            blobs.normals[here, 0], blobs.normals[here, 1] = along_y / norm, -along_x / norm
            left, right = min(left, pixels[here, 0]), max(right, pixels[here, 0])
            top, bottom = min(top, pixels[here, 1]), max(bottom, pixels[here, 1])
        boxes[blob, 0], boxes[blob, 1], boxes[blob, 2], boxes[blob, 3] = left, top, right + 1, bottom + 1
        blobs.widths[blob], blobs.heights[blob] = right + 1 - left, bottom + 1 - top
        # The polygon runs through pixel centres, and so leaves out half of each border pixel.
        blobs.areas[blob] = (twice_area + length) / 2


@subkernel
def _wrapped(index: int, length: int) -> int:
    return index - length if index >= length else index
