"""The region information f of (10) for pictures: how much more a pixel is like the inside than the outside.

Pictures are (channels, height, width). Both models need pixels on either side of the curve, and give [−1, 1].
Their `doubt` is a log likelihood ratio that favours the outside.
"""

import numpy as np

from tracker.arrays import Flags, Indices, Plane

BINS = 20
"""To each channel. They span three standard deviations either side of its mean."""

NARROWEST_BIN = 4.8
"""In grey levels. Finer bins would tell shades of one surface apart."""

STRAYS = 0.02
"""The share of each side's pixels that may belong to the other, which bounds the log ratio."""

DECISIVE_LOG_RATIO = 3.0

_PARZEN_WINDOW = (
    np.exp(-0.5 * np.subtract.outer(np.arange(BINS), np.arange(BINS)) ** 2).round(6).astype(np.float32)
)


class Means:
    """(I − c₂)² − (I − c₁)² of (4), scaled so that a pixel equal to c₁ gets 1."""

    def __init__(self, picture: Plane) -> None:
        self._picture = picture

    def compare(self, inside: Flags, doubt: float) -> Plane:
        c1, c2 = self._picture[:, inside].mean(axis=1), self._picture[:, ~inside].mean(axis=1)
        difference = 2 * np.tensordot(c1 - c2, self._picture, 1) - (c1 - c2) @ (c1 + c2)
        # Means less than a grey level apart say nothing, however they are scaled.
        scaled = difference / max((c1 - c2) @ (c1 - c2), 1)
        return np.asarray(np.clip(scaled - doubt / DECISIVE_LOG_RATIO, -1, 1), np.float32)


class Histograms:
    """log p(I | inside) − log p(I | outside), which is (4)'s term when both are Gaussians of one variance.

    Histograms also serve objects and backgrounds of several colours.
    """

    def __init__(self, picture: Plane) -> None:
        self._channels = len(picture)
        bins = np.zeros(picture.shape[1:], np.int16)
        for channel in picture:
            width = max(channel.std() * 6 / BINS, NARROWEST_BIN)
            place = (channel - channel.mean()) / width + BINS / 2
            bins = bins * BINS + np.clip(place, 0, BINS - 1).astype(np.int16)
        self._bins = bins.astype(np.int64)
        self._whole = self._count(self._bins.ravel())

    def compare(self, inside: Flags, doubt: float) -> Plane:
        counts = self._count(self._bins[inside])
        within, without = self._density(counts), self._density(self._whole - counts)
        floor = STRAYS * (within + without) + 1e-7
        log_ratio = np.log((within + floor) / (without + floor)) - doubt
        return np.asarray(np.tanh(log_ratio / DECISIVE_LOG_RATIO).take(self._bins))

    def _count(self, bins: Indices) -> Indices:
        return np.bincount(bins, minlength=BINS**self._channels)

    def _density(self, counts: Indices) -> Plane:
        smooth = counts.astype(np.float32)
        for _ in range(self._channels):  # Each pass smooths the first axis and moves it to the end.
            smooth = (smooth.reshape(BINS, -1).T @ _PARZEN_WINDOW).ravel()
        return np.asarray(smooth / smooth.sum())
