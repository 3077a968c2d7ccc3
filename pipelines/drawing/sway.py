"""How far a camera has swayed, for the blur. A wrong answer only makes more of the picture differ."""

import math
from typing import cast

import cv2
import numpy as np

from tracker.arrays import Bytes, Floats

_CORNERS = 40
_NEGLIGIBLE = 0.15  # pixels


class Sway:
    """Follows the corners of one picture into others, by their optical flow."""

    def __init__(self, image: Bytes) -> None:
        self._luma = cv2.extractChannel(image, 0)
        self._corners = cv2.goodFeaturesToTrack(self._luma, _CORNERS, 0.01, math.sqrt(self._luma.size) / 16)

    def shift_of(self, image: Bytes) -> Floats:
        """The shift on which most corners agree: the rest are on people, or behind them."""
        if self._corners is None:
            return np.zeros(2)
        found, _, _ = cv2.calcOpticalFlowPyrLK(
            self._luma,
            cv2.extractChannel(image, 0),
            self._corners,
            self._corners.copy(),
            winSize=(13, 13),
            maxLevel=2,
        )
        flows = (found - self._corners).reshape(-1, 2)
        agree = np.abs(flows[:, None] - flows).max(axis=2) < 0.5
        most = agree[agree.sum(axis=1).argmax()]
        return np.median(flows[most], axis=0) if most.sum() >= _CORNERS / 4 else np.zeros(2)


def shifted(image: Bytes, shift: Floats, outside: int | None = None) -> Bytes:
    """What comes into view has the value `outside`, or else repeats the edge."""
    if np.abs(shift).max() < _NEGLIGIBLE:
        return image
    border = cv2.BORDER_REPLICATE if outside is None else cv2.BORDER_CONSTANT
    matrix, size = np.column_stack([np.eye(2), shift]), image.shape[1::-1]
    return cast(Bytes, cv2.warpAffine(image, matrix, size, borderMode=border, borderValue=outside or 0))
