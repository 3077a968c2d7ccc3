"""A frame at the size at which the work is done."""

import math
from typing import NamedTuple, Self, cast

import cv2
import numpy as np

from tracker.arrays import Bytes
from tracker.frame import Frame

SMALLEST_SIDE = 8
MOST_PIXELS = 540_000
"""Larger frames are reduced by a whole factor: 1080p and 4K are both worked on at 960×540."""


class Picture(NamedTuple):
    """Contiguous planes of our own, of even size: luma (H, W) and chroma (2, H/2, W/2)."""

    luma: Bytes
    chroma: Bytes

    @classmethod
    def of(cls, frame: Frame, reduction: int) -> Self:
        width, height = (max(SMALLEST_SIDE // 2, -(-side // (2 * reduction))) for side in frame.size)
        picture = cls(np.empty((2 * height, 2 * width), np.uint8), np.empty((2, height, width), np.uint8))
        for source, target in zip((frame.y, frame.u, frame.v), picture.planes, strict=True):
            _reduce(source, reduction, target)
        return picture

    @property
    def planes(self) -> tuple[Bytes, Bytes, Bytes]:
        return self.luma, self.chroma[0], self.chroma[1]

    def to_image(self) -> Bytes:
        return Frame(*self.planes).to_image()


def reduction_for(size: tuple[int, int]) -> int:
    """The whole factor by which frames of this size are reduced."""
    return math.ceil(math.sqrt(size[0] * size[1] / MOST_PIXELS))


def _reduce(source: Bytes, factor: int, target: Bytes) -> None:
    rows, columns = (side * factor for side in target.shape)
    if source.shape != (rows, columns):
        below, beside = rows - source.shape[0], columns - source.shape[1]
        source = cast(Bytes, cv2.copyMakeBorder(source, 0, below, 0, beside, cv2.BORDER_REPLICATE))
    # Bilinear sampling averages 2×2 pixels, which is enough, and far faster than whole areas at larger factors.
    cv2.resize(source, target.shape[::-1], target, interpolation=cv2.INTER_LINEAR)
