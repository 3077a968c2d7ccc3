"""Whether the tracker has reason to doubt its own results."""

import math
from typing import Any

import cv2
import numpy as np

from tracker.arrays import Bytes
from tracker.boxes import windows_of
from tracker.tracking.contour_tracker import Estimate

CHECK_EVERY = 0.5
"""Seconds."""
COARSE = 4
MOST_UNEXPLAINED, NOTICEABLE = 0.5, 0.01
"""Shares of the foreground, and of the picture."""
MOST_UNSEEN = 0.05
FEWEST_FRAMES = 1.5
"""A second. With fewer, a walker is further on than their own width each time."""


class Health:
    def __init__(self) -> None:
        self._checks = 0
        self._foreground = self._unexplained = 0.0
        self._is_unseen: Bytes | None = None
        self._busy_frames, self._busy_for = 0, 0.0
        self._time = self._checked_at = -math.inf

    def add(self, mask: Bytes, estimate: Estimate, time: float) -> None:
        """Take in a new picture's foreground, and the contours in it."""
        if np.count_nonzero(estimate.contours.moved_at == time) and self._checks:
            self._busy_frames, self._busy_for = (
                self._busy_frames + 1,
                self._busy_for + min(time - self._time, 10),
            )
        self._time = time
        if time - self._checked_at < CHECK_EVERY:
            return
        self._checks, self._checked_at = self._checks + 1, time
        coarse = mask[::COARSE, ::COARSE].copy()
        self._is_unseen = coarse.copy() if self._is_unseen is None else self._is_unseen & coarse
        self._foreground += cv2.mean(coarse)[0]
        for window in windows_of(estimate.occupied / COARSE):
            coarse[window] = 0
        self._unexplained += cv2.mean(coarse)[0]

    def report(self) -> dict[str, Any]:
        """The measures so far, and under `doubts` a sentence for each that is out of bounds."""
        unexplained = self._unexplained / max(self._foreground, 1e-9)
        unseen = 0.0 if self._is_unseen is None else float(self._is_unseen.mean())
        rate = self._busy_frames / self._busy_for if self._busy_for else None
        doubts = {}
        if unexplained > MOST_UNEXPLAINED and self._unexplained > NOTICEABLE * self._checks:
            doubts["unexplained_motion"] = (
                f"{unexplained:.0%} of what moved belongs to no track, so people may be missed."
            )
        if unseen > MOST_UNSEEN:
            doubts["unseen_ground"] = (
                f"The ground was never seen in {unseen:.0%} of the picture, so tracks there may be wrong."
            )
        if rate is not None and rate < FEWEST_FRAMES:
            doubts["low_frame_rate"] = (
                f"At {rate:.2g} new pictures a second, the rate is too low to keep ids or to count."
            )
        return {
            "unexplained_motion": round(unexplained, 3),
            "unseen_ground": round(unseen, 3),
            "frame_rate": rate and round(rate, 2),
            "doubts": doubts,
        }
