"""The part of a frame round one object, reduced if it is large."""

import math
from collections.abc import Sequence
from typing import TypeAlias, TypeVar, cast

import cv2
import numpy as np

from tracker.arrays import Bytes, Plane
from tracker.picture import Picture

CHROMA = 2.0
"""The weight of U and V against luma."""

Window: TypeAlias = tuple[slice, slice]
Image = TypeVar("Image", Bytes, Plane)


def window_round(box: Sequence[float], margin: float, shape: tuple[int, ...]) -> Window:
    """The rows and columns within `margin` of a box. They are cut between the pixels of the chroma."""

    def span(start: float, stop: float, size: int) -> slice:
        start, stop = (min(max(end, 0), size) / 2 for end in (start - margin, stop + margin))
        return slice(2 * math.floor(start), 2 * math.ceil(stop))

    return span(box[1], box[3], shape[0]), span(box[0], box[2], shape[1])


def resized(plane: Image, size: tuple[int, int]) -> Image:
    """A contiguous plane of this width and height, which may be the same one."""
    return np.ascontiguousarray(plane) if plane.shape[::-1] == size else cast(Image, cv2.resize(plane, size))


class Crop:
    """A window of a picture, at no more than its own size."""

    def __init__(self, window: Window, scale: float) -> None:
        rows, columns = self.window = window
        self._whole = columns.stop - columns.start, rows.stop - rows.start
        self.scale = min(scale, 1)
        self.size = math.ceil(self._whole[0] * self.scale), math.ceil(self._whole[1] * self.scale)

    def take(self, plane: Image) -> Image:
        """This part of a plane of the whole picture."""
        return self.reduce(plane[self.window])

    def colours(self, picture: Picture) -> Plane:
        """Y, U and V, as (3, height, width)."""
        rows, columns = (slice(span.start // 2, span.stop // 2) for span in self.window)
        colours = np.empty((3, *self.size[::-1]), np.float32)
        colours[0] = self.take(picture.luma)
        colours[1], colours[2] = (resized(picture.chroma[n, rows, columns], self.size) for n in range(2))
        colours[1:] *= CHROMA
        return colours

    def reduce(self, plane: Image) -> Image:
        """A plane of the window at the crop's size."""
        return resized(plane, self.size)

    def enlarge(self, plane: Plane) -> Plane:
        """A plane of the crop at the window's size."""
        return resized(plane, self._whole)
