"""The region information f of (10) for pictures: how much more a pixel is like the inside than the outside.

Pictures are (channels, height, width). Both models need pixels on either side of the curve, and give [−1, 1].
Their `doubt` is a log likelihood ratio that favours the outside.
"""

import math
from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tracker.arrays import Flags, Plane
from tracker.kernel import kernel

BINS = 20
"""To each channel. They span three standard deviations either side of its mean."""

NARROWEST_BIN = 4.8
"""In grey levels. Finer bins would tell shades of one surface apart."""

STRAYS = 0.02
"""The share of each side's pixels that may belong to the other, which bounds the log ratio."""

DECISIVE_LOG_RATIO = 3.0

Cells: TypeAlias = NDArray[np.uint32]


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

    Histograms also serve objects and backgrounds of several colours. Fewer `bins` are quicker, and as smooth.
    """

    def __init__(self, picture: Plane, bins: int = BINS) -> None:
        self._channels, self._window = len(picture), _parzen_window(bins)
        self._cells = _quantise(picture.reshape(len(picture), -1), bins, NARROWEST_BIN * BINS / bins)

    def compare(self, inside: Flags, doubt: float) -> Plane:
        bins = len(self._window)
        counts = _count(self._cells, inside.ravel(), bins**self._channels)
        for _ in range(self._channels):  # Each pass smooths the first axis and moves it to the end.
            counts = counts.reshape(bins, -1).T @ self._window
        log_ratio = np.log(_likelihood_ratio(*counts.reshape(2, -1))) - doubt
        return _look_up(np.tanh(log_ratio / DECISIVE_LOG_RATIO), self._cells).reshape(inside.shape)


@cache
def _parzen_window(bins: int) -> Plane:
    places = np.arange(bins) * BINS / bins
    return np.asarray(np.exp(-0.5 * np.subtract.outer(places, places) ** 2).round(6), np.float32)


@kernel
def _quantise(channels: Plane, bins: int, narrowest: float) -> Cells:
    """The cell of the histogram that each pixel falls in."""
    cells = np.zeros(channels.shape[1], np.uint32)
    for channel in range(len(channels)):
        values, total, squares = channels[channel], 0.0, 0.0
        for n in range(len(values)):
            total += values[n]
            squares += values[n] * values[n]
        mean = total / len(values)
        width = max(math.sqrt(max(squares / len(values) - mean * mean, 0.0)) * 6 / bins, narrowest)
        scale, offset, last = np.float32(1 / width), np.float32(bins / 2 - mean / width), np.float32(bins - 1)
        for n in range(len(values)):
            cells[n] = cells[n] * bins + np.int32(min(max(values[n] * scale + offset, np.float32(0)), last))
    return cells


@kernel
def _count(cells: Cells, inside: Flags, size: int) -> Plane:
    """For each cell, its pixels outside and its pixels inside."""
    counts = np.zeros((size, 2), np.int32)
    for n in range(len(cells)):
        counts[cells[n], np.uint8(inside[n])] += 1
    return counts.astype(np.float32)


@kernel
def _likelihood_ratio(without: Plane, within: Plane) -> Plane:
    """For each cell, its share of the inside over its share of the outside."""
    outside = inside = np.float32(0)
    for n in range(len(within)):
        outside += without[n]
        inside += within[n]
    per_outside, per_inside = np.float32(1 / (outside + 1e-9)), np.float32(1 / (inside + 1e-9))
    ratios = np.empty_like(within)
    for n in range(len(within)):
        p, q = within[n] * per_inside, without[n] * per_outside
        floor = np.float32(STRAYS) * (p + q) + np.float32(1e-7)
        ratios[n] = (p + floor) / (q + floor)
    return ratios


@kernel
def _look_up(table: Plane, cells: Cells) -> Plane:
    values = np.empty(len(cells), np.float32)
    for n in range(len(cells)):
        values[n] = table[cells[n]]
    return values
