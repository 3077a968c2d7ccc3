"""Whether the tracker has reason to doubt its own results."""

import math
from collections import deque
from collections.abc import Iterable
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
FEWEST_STEPS = 4
"""Frames with motion, for a rate to mean anything: some cameras send nothing while all is still."""
RECENT = 600.0
"""Seconds for which the ground may go unseen."""
MOST_STRETCHES = 200
"""Of one kind of doubt."""
PERIOD = 60.0
"""Seconds that are judged on their own, so that good hours don't hide a bad one."""

Stretches = list[list[float]]
"""Starts and ends, in order."""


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
        self._began = self._time = self._checked_at = -math.inf
        self._period, self._period_began = np.zeros(5), -math.inf
        self._doubted: dict[str, Stretches] = {}
        self._sentences: dict[str, str] = {}
        """The latest of each kind."""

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
            self._began = self._period_began = time
        self._ground_seen[coarse == 0] = time
        foreground = cv2.mean(coarse)[0]
        for window in windows_of(estimate.occupied / COARSE):
            coarse[window] = 0
        check = np.array([1, foreground, cv2.mean(coarse)[0], self._busy_frames, self._busy_for])
        self._checked_at, self._busy_frames, self._busy_for = time, 0, 0.0
        self._totals += check
        self._period += check
        if time - self._period_began >= PERIOD:
            self._doubted, self._sentences = self._with_period()
            self._period, self._period_began = np.zeros(5), time
        if self._window < math.inf:
            self._checks.append((time, check))
            while self._checks[0][0] < time - self._window:
                self._totals -= self._checks.popleft()[1]

    def report(self, since: float = -math.inf) -> dict[str, Any]:
        """The measures; under `doubts` a sentence for each that was out of bounds, and under `doubted` when.

        Doubts are those of the window, or of the time `since`.
        """
        start = max(self._began, self._checked_at - self._window)
        since = max(since, self._began) if since > -math.inf else start
        measures, doubts = _judge(self._totals, self._unseen_for(self._window), fewest_steps=1)
        doubted, sentences = self._with_period()
        for kind in doubts:
            is_of_the_whole = kind == "unseen_ground" or not _from(start, doubted.get(kind, []))
            if is_of_the_whole:
                doubted[kind] = joined([*doubted.get(kind, []), [start, self._time]])
        doubted = {kind: kept for kind, stretches in doubted.items() if (kept := _from(since, stretches))}
        sentences |= doubts
        return measures | {"doubts": {kind: sentences[kind] for kind in doubted}, "doubted": doubted}

    def _with_period(self) -> tuple[dict[str, Stretches], dict[str, str]]:
        """The stretches and sentences so far. A period that has just begun is taken to be like the last."""
        start, end, doubted = self._period_began, self._time, dict(self._doubted)
        if end - start >= PERIOD / 4:
            unseen = self._unseen_for(RECENT) if end - self._began > RECENT else 0.0
            _, doubts = _judge(self._period, unseen, FEWEST_STEPS)
        else:
            doubts = {kind: self._sentences[kind] for kind in doubted if doubted[kind][-1][1] >= start}
        for kind in doubts:
            since = min(start, end - RECENT) if kind == "unseen_ground" else start
            doubted[kind] = joined([*doubted.get(kind, []), [since, end]])
        return doubted, self._sentences | doubts

    def _unseen_for(self, seconds: float) -> float:
        seen = self._ground_seen
        return 0.0 if seen is None else float((seen <= self._checked_at - seconds).mean())


def joined(stretches: Iterable[list[float]]) -> Stretches:
    """Those that touch become one. So do the closest, while there are too many."""
    kept: Stretches = []
    for start, end in sorted(stretches):
        if kept and start <= kept[-1][1]:
            kept[-1][1] = max(kept[-1][1], end)
        else:
            kept.append([start, end])
    while len(kept) > MOST_STRETCHES:
        closest = min(range(1, len(kept)), key=lambda n: kept[n][0] - kept[n - 1][1])
        kept[closest - 1][1] = kept.pop(closest)[1]
    return kept


def _from(time: float, stretches: Stretches) -> Stretches:
    return [[round(max(start, time), 3), round(end, 3)] for start, end in stretches if end >= time]


def _judge(totals: Floats, unseen: float, fewest_steps: int) -> tuple[dict[str, Any], dict[str, str]]:
    checks, foreground, left_over, busy_frames, busy_for = np.maximum(totals, 0).tolist()
    unexplained = left_over / max(foreground, 1e-9)
    rate = busy_frames / busy_for if busy_frames >= fewest_steps and busy_for else None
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
    measures = {
        "unexplained_motion": round(unexplained, 3),
        "unseen_ground": round(unseen, 3),
        "frame_rate": rate and round(rate, 2),
    }
    return measures, doubts
