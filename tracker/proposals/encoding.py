"""What the silhouette finder's network is given and what it answers. Training uses the same definitions."""

import cv2
import numpy as np

from tracker.arrays import Bytes, Plane
from tracker.background.gaussian import FOREGROUND

STRIDE = 4
"""Pixels between the cells of the network's answer."""
SIZES = 12, 56
"""The longer sides, in pixels, of the boxes that it finds. Larger ones are found in halved pictures."""
HEAT, REACH, SPREAD = slice(0, 3), slice(3, 7), slice(7, 11)
"""The answer's channels: the log-odds of each label; then, for left, top, right and bottom,
the log of that side's distance from the cell's centre in cells, and of its expected relative error."""

_HALO = np.ones((5, 5), np.uint8)
_LIGHTNESS = np.sqrt(np.arange(256, dtype=np.float32) / 16) - 2.5
"""A root, so that contrasts in the dark count for more."""


def encode(planes: Bytes) -> Plane:
    """The inputs (4, H, W), from planes (H, W, 4) of evidence, luma, the empty scene's luma and the outside.

    The picture is shown only in and round the foreground, so the network can't learn what scenery looks like.
    """
    evidence, luma, scene, outside = cv2.split(planes)
    shown = cv2.dilate(evidence, _HALO) >= 0.8 * FOREGROUND
    inputs = np.empty((4, *evidence.shape), np.float32)
    np.multiply(evidence, np.float32(1 / FOREGROUND), out=inputs[0])
    np.multiply(cv2.LUT(luma, _LIGHTNESS), shown, out=inputs[1])
    np.subtract(inputs[1], cv2.LUT(scene, _LIGHTNESS) * shown, out=inputs[2])
    np.multiply(outside, np.float32(1 / 255), out=inputs[3])
    return inputs
