"""The region information f of (10) for pictures: how much more a pixel is like the inside than the outside.

Pictures are (channels, height, width). Both models need pixels on either side of the curve, and give [−1, 1].
"""

import numpy as np
from scipy.ndimage import gaussian_filter

from tracker.arrays import Flags, Floats, Plane

BINS = 20
NARROWEST_BIN = 4.8
"""In grey levels. Finer bins would tell shades of one surface apart."""

DECISIVE_LOG_RATIO = 3.0
SIG = 1.0
EPS = 0.02


class Means:
    """(I − c₂)² − (I − c₁)² of (4), scaled so that a pixel equal to c₁ gets 1."""

    def __init__(self, picture: Plane) -> None:
        self._picture = picture

    def compare(self, inside: Flags) -> Plane:
        c1, c2 = self._picture[:, inside].mean(axis=1), self._picture[:, ~inside].mean(axis=1)
        difference = 2 * (np.tensordot(c1 - c2, self._picture, 1) - (c1 - c2) @ (c1 + c2) / 2)
        # Means less than a grey level apart say nothing, however they are scaled.
        return np.asarray(np.clip(difference / max((c1 - c2) @ (c1 - c2), 1), -1, 1), np.float32)


class Histograms:
    """log p(I | inside) − log p(I | outside), which is (4)'s term when both are Gaussians of one variance.

    Histograms also serve objects and backgrounds of several colours. `doubt` is taken off the log ratio.
    """

    def __init__(self, picture: Plane, doubt: float) -> None:
        colours = picture.reshape(len(picture), -1)
        widths = np.maximum(colours.std(axis=1, keepdims=True) * 6 / BINS, NARROWEST_BIN)
        places = (colours - colours.mean(axis=1, keepdims=True)) / widths + BINS / 2
        self._shape = (BINS,) * len(picture)
        self._bins = np.ravel_multi_index(tuple(places.astype(np.int64)), self._shape, mode="clip")
        self._bins = self._bins.reshape(picture.shape[1:])
        self._whole = self._histogram(np.ones(self._bins.shape, np.bool_))
        self._doubt = doubt

    def compare(self, inside: Flags) -> Plane:
        within = self._histogram(inside)
        without = np.maximum(self._whole - within, 0)
        within, without = within / within.sum(), without / without.sum()
        floor = EPS * (within + without) + 1e-7
        log_ratio = np.log((within + floor) / (without + floor)) - self._doubt
        return np.asarray(np.tanh(log_ratio / DECISIVE_LOG_RATIO).astype(np.float32)[self._bins])

    def _histogram(self, mask: Flags) -> Floats:
        counts = np.bincount(self._bins[mask], minlength=BINS ** len(self._shape))
        return gaussian_filter(counts.reshape(self._shape).astype(np.float64), SIG, truncate=3).ravel()
