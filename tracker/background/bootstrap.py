"""Piecing the empty scene together again and again, from a rolling set of samples."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from tracker.arrays import Bytes, Floats
from tracker.background.alignment import lit_like
from tracker.background.empty_scene import piece_together
from tracker.background.foreground import Foreground
from tracker.background.gaussian import Gaussians
from tracker.background.samples import CLOSEST, Sample

MOST_SAMPLES = 30
SPAN = 20.0
"""Seconds that the samples cover, once there have been so many."""
STALE_AFTER = 3
"""Samples in a row in which a place is foreground that nobody accounts for."""
PROVEN = 6
"""Samples that must agree with the model before a track there protects it: the track may be on a ghost."""
LEAST_STALE = 0.001
"""The share of the picture that must be stale for the work to be worth it."""
FRESH_SHARE = 0.25
"""The share of the samples that must be new since the last time."""
SPILL = np.ones((9, 9), np.uint8)
"""A ghost's faint rim goes with it."""


class Bootstrap:
    """A camera fills the set as it goes. A file fills it `ahead`, and those give way as their time comes."""

    def __init__(self, shape: tuple[int, ...], ahead: Sequence[Sample] = ()) -> None:
        self._samples: list[Sample] = []
        self._ahead = list(ahead[:: max(math.ceil(len(ahead) / MOST_SAMPLES), 1)])
        self._interval = min(
            max(CLOSEST, *np.diff([sample.time for sample in self._ahead]), 0), SPAN / MOST_SAMPLES
        )
        self._stale_for = np.zeros(shape, np.uint8)
        self._confirmations = np.full(shape, PROVEN * bool(ahead), np.uint8)
        self._fresh = 0

    def add(self, foreground: Foreground, occupied: Floats, is_open: Bytes, time: float) -> None:
        """Keep this picture if one is due. `is_open` is zero in the `occupied` boxes."""
        if self._samples and time - self._samples[-1].time < self._interval:
            return
        if len(self._samples) == MOST_SAMPLES:
            is_short = 2 * self._interval * MOST_SAMPLES < SPAN
            self._samples = self._samples[1::2] if is_short else self._samples[1:]
            self._interval *= 2 if is_short else 1
        self._samples.append(Sample(time, foreground.picture, occupied))
        self._ahead = [sample for sample in self._ahead if sample.time > time]
        cv2.add(self._confirmations, 1 - foreground.mask, self._confirmations)
        counts = is_open | (self._confirmations < PROVEN)
        cv2.copyTo(cv2.add(self._stale_for, foreground.mask) * foreground.mask, counts, self._stale_for)
        self._fresh += 1

    def mend(self, model: Gaussians) -> None:
        """Where foreground lingers with nobody on it, put what the samples agree on into the `model`."""
        samples = self._samples + self._ahead
        if self._fresh < max(FRESH_SHARE * len(samples), STALE_AFTER):
            return
        self._fresh, is_stale = 0, self._stale_for >= STALE_AFTER
        if np.count_nonzero(is_stale) < LEAST_STALE * is_stale.size:
            return
        pieced, is_known = piece_together([lit_like(sample, model.luma) for sample in samples])
        where = (cv2.dilate(is_stale.view(np.uint8), SPILL) > 0) & (is_known | (self._confirmations < PROVEN))
        for old, new, there in zip(model, pieced, (where, where[::2, ::2]) * 2, strict=True):
            np.copyto(old, new, where=there)
