"""A picture as video decoders give it."""

from dataclasses import dataclass
from typing import Self, cast

import cv2
import numpy as np

from tracker.arrays import Bytes


@dataclass(frozen=True, slots=True)
class Frame:
    """The 8-bit planes of a YUV 4:2:0 picture: `y` is (height, width), `u` and `v` half that, rounded up.

    The planes may be views of a decoder's memory. The tracker neither changes nor keeps them.
    """

    y: Bytes
    u: Bytes
    v: Bytes
    damaged: bool = False
    """The decoder had to guess at this picture, so nothing is learned or started from it."""

    def __post_init__(self) -> None:
        if any(plane.dtype != np.uint8 or plane.ndim != 2 for plane in (self.y, self.u, self.v)):
            raise ValueError(f"expected three 8-bit planes, not {self.y.dtype} of shape {self.y.shape}")

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.y.shape[1], self.y.shape[0]

    @classmethod
    def from_image(cls, image: Bytes) -> Self:
        """Convert a grey, BGR or BGRA picture, as OpenCV gives them."""
        channels = image.shape[2] if image.ndim == 3 else 1
        if image.dtype != np.uint8 or image.ndim not in (2, 3) or channels not in (1, 3, 4) or not image.size:
            raise ValueError(
                f"expected an 8-bit grey or BGR picture, not {image.dtype} of shape {image.shape}"
            )
        height, width = image.shape[:2]
        if height % 2 or width % 2:
            image = cast(Bytes, cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE))
        colour = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if channels == 1 else image
        packed = cast(Bytes, cv2.cvtColor(colour, cv2.COLOR_BGR2YUV_I420))
        rows, columns = image.shape[:2]
        u, v = packed[rows:].reshape(2, rows // 2, columns // 2)
        return cls(packed[:height, :width], u, v)

    def to_image(self) -> Bytes:
        """The picture as BGR."""
        width, height = self.size
        y = cv2.copyMakeBorder(self.y, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        packed = np.concatenate([y.ravel(), self.u.ravel(), self.v.ravel()]).reshape(-1, y.shape[1])
        return cast(Bytes, cv2.cvtColor(packed, cv2.COLOR_YUV2BGR_I420)[:height, :width])
