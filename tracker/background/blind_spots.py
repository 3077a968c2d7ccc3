"""Places where people pass and never show: behind a pole or a sign, or before a wall of their own colour."""

import math

import cv2
import numpy as np

from tracker.arrays import Bytes

COUNT_EVERY = 0.19
HALVE_EVERY = 500
"""Counts. Old traffic fades, so that a sign may be put up or taken down."""
HALF_WIDEST = 0.3
"""Half the widest gap, in people's heights."""
QUIETER = 3
"""A gap has less than this fraction of the traffic on either side of it."""


class BlindSpots:
    """Counts foreground at each pixel. A blind spot is a narrow gap in otherwise busy ground."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.mask: Bytes = np.zeros(shape, np.uint8)
        self._traffic = np.zeros(shape, np.uint8)
        self._counted = 0
        self._counted_at = -math.inf

    def rewind(self) -> None:
        self._counted_at = -math.inf

    def count(self, foreground: Bytes, usual_height: float, time: float) -> None:
        if time - self._counted_at < COUNT_EVERY:
            return
        cv2.add(self._traffic, foreground, self._traffic)
        self._counted, self._counted_at = self._counted + 1, time
        if self._counted % HALVE_EVERY == 0:
            self._traffic >>= 1
        if self._counted % 15 == 0 and usual_height:
            self.refresh(usual_height)

    def refresh(self, usual_height: float) -> None:
        traffic = self._traffic
        across = np.ones((1, 2 * round(HALF_WIDEST * usual_height) + 1), np.uint8)
        beside = cv2.morphologyEx(traffic, cv2.MORPH_CLOSE, across, borderValue=0)
        self.mask = (traffic < beside // QUIETER).view(np.uint8)
