"""A frame at the size at which the work is done."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

import cv2
import numpy as np

from tracker.arrays import Bytes
from tracker.frame import Frame
from tracker.options import Polygon
from tracker.raster import fill

SMALLEST_SIDE = 8


class Picture(NamedTuple):
    """Contiguous planes of our own, of even size: luma (H, W) and chroma (2, H/2, W/2)."""

    luma: Bytes
    chroma: Bytes

    @property
    def planes(self) -> tuple[Bytes, Bytes, Bytes]:
        return self.luma, self.chroma[0], self.chroma[1]

    def to_image(self) -> Bytes:
        return Frame(*self.planes).to_image()


@dataclass(frozen=True, slots=True, kw_only=True)
class FittedFrame(Frame):
    """A frame that has been reduced already, such as on the thread that decoded it."""

    picture: Picture


class Canvas:
    """How frames of one size map to pictures: working coordinates times `factor` are the frame's."""

    def __init__(self, size: tuple[int, int], most_pixels: int) -> None:
        self.size = size
        self.factor = math.ceil(math.sqrt(size[0] * size[1] / most_pixels))
        self.width, self.height = (
            max(SMALLEST_SIDE, 2 * math.ceil(side / (2 * self.factor))) for side in size
        )

    def fit(self, frame: Frame) -> Picture:
        if frame.size != self.size:
            raise ValueError(f"a frame of size {frame.size} follows frames of size {self.size}")
        if isinstance(frame, FittedFrame):
            return frame.picture
        luma = np.empty((self.height, self.width), np.uint8)
        picture = Picture(luma, np.empty((2, self.height // 2, self.width // 2), np.uint8))
        for source, target in zip((frame.y, frame.u, frame.v), picture.planes, strict=True):
            self._reduce(source, target)
        return picture

    def fitted(self, frame: Frame) -> FittedFrame:
        return FittedFrame(frame.y, frame.u, frame.v, frame.damaged, picture=self.fit(frame))

    def restore(self, picture: Picture) -> Bytes:
        """A picture as BGR of the frames' size."""
        image = cv2.resize(picture.to_image(), None, fx=self.factor, fy=self.factor)
        return cast(Bytes, image[: self.size[1], : self.size[0]])

    def mask_of(self, polygons: Sequence[Polygon]) -> Bytes | None:
        """255 inside any of the polygons, which are in the frames' pixels."""
        masks = [fill([np.array(polygon) / self.factor], (self.width, self.height)) for polygon in polygons]
        return np.any(masks, axis=0) * np.uint8(255) if masks else None

    def _reduce(self, source: Bytes, target: Bytes) -> None:
        rows, columns = (side * self.factor for side in target.shape)
        if source.shape[0] < rows or source.shape[1] < columns:
            below, beside = max(rows - source.shape[0], 0), max(columns - source.shape[1], 0)
            source = cast(Bytes, cv2.copyMakeBorder(source, 0, below, 0, beside, cv2.BORDER_REPLICATE))
        # Sampling is far faster than averaging whole areas, and the mask is smoothed anyway.
        if self.factor % 2:
            target[:] = source[self.factor // 2 :: self.factor, self.factor // 2 :: self.factor]
        else:
            cv2.resize(source, target.shape[::-1], target, interpolation=cv2.INTER_LINEAR)
