"""Frames that only repeat the last picture, as recorders write them to keep up a constant rate."""

import math

import cv2
import numpy as np

from tracker.picture import Picture

LONGEST = 1.05
"""Seconds after which the same picture counts as a new one: the scene is simply still."""
RECODED, MOST_CHANGED = 12, 8
"""Coding a picture again changes few pixels by more than this many levels."""
NOISE = 0.7
"""The mean change that a sensor's noise would give at the least."""


class Repeats:
    """Taken for new pictures, they would tell of people who stand and then leap."""

    def __init__(self) -> None:
        self._picture: Picture | None = None
        self._time = -math.inf

    def admit(self, picture: Picture, time: float) -> bool:
        """Whether the picture is new. If so, later ones are compared with it."""
        if self._picture is not None and time - self._time < LONGEST and _is_same(picture, self._picture):
            return False
        self._picture, self._time = picture, time
        return True


def _is_same(picture: Picture, other: Picture) -> bool:
    for step in (16, 2):  # a few rows are enough to rule out most
        change = cv2.absdiff(picture.luma[::step], other.luma[::step])
        if np.count_nonzero(change > RECODED) > MOST_CHANGED:
            return False
    return cv2.mean(change)[0] < NOISE
