"""Whether the tracker has reason to doubt its own results."""

import math
from collections import deque
from typing import Any

import cv2
import numpy as np

from tracker.arrays import Bytes, Floats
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
    """Of all that it was given, or of the last `window` seconds."""

    def __init__(self, window: float = math.inf) -> None:
        self._window = window
        self._totals = np.zeros(5)
        """Checks, foreground, unexplained foreground, and the frames and seconds in which someone moved."""
        self._checks: deque[tuple[float, Floats]] = deque()
        """What each check in the window added."""
        self._ground_seen: Floats | None = None
        """When each place was last background."""
        self._busy_frames, self._busy_for = 0, 0.0
        self._time = self._checked_at = -math.inf

    def add(self, mask: Bytes, estimate: Estimate, time: float) -> None:
        """Take in a new picture's foreground, and the contours in it."""
        if np.count_nonzero(estimate.contours.moved_at == time) and self._ground_seen is not None:
            self._busy_frames += 1
            self._busy_for += min(time - self._time, 10)
        self._time = time
        if time - self._checked_at >= CHECK_EVERY:
            self._check(mask[::COARSE, ::COARSE].copy(), estimate, time)

    def _check(self, coarse: Bytes, estimate: Estimate, time: float) -> None:
        if self._ground_seen is None:
            self._ground_seen = np.full(coarse.shape, -math.inf)
        self._ground_seen[coarse == 0] = time
        foreground = cv2.mean(coarse)[0]
        for window in windows_of(estimate.occupied / COARSE):
            coarse[window] = 0
        check = np.array([1, foreground, cv2.mean(coarse)[0], self._busy_frames, self._busy_for])
        self._checked_at, self._busy_frames, self._busy_for = time, 0, 0.0
        self._totals += check
        if self._window < math.inf:
            self._checks.append((time, check))
            while self._checks[0][0] < time - self._window:
                self._totals -= self._checks.popleft()[1]

    def report(self) -> dict[str, Any]:
        """The measures, and under `doubts` a sentence for each that is out of bounds."""
        checks, foreground, left_over, busy_frames, busy_for = np.maximum(self._totals, 0).tolist()
        unexplained = left_over / max(foreground, 1e-9)
        seen = self._ground_seen
        unseen = 0.0 if seen is None else float((seen <= self._checked_at - self._window).mean())
        rate = busy_frames / busy_for if busy_frames and busy_for else None
        doubts = {}
        if unexplained > MOST_UNEXPLAINED and left_over > NOTICEABLE * checks:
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
