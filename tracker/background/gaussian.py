"""One Gaussian per pixel: a mean colour, a variance of luma and a variance of chroma."""

import math
from typing import NamedTuple, Self

import numpy as np

from tracker.arrays import Bytes, Plane
from tracker.kernel import kernel
from tracker.picture import Picture

FOREGROUND = 128
"""The evidence at which a pixel is foreground. Twice as many deviations give 255, the most."""
GAIN_ROWS = 8
"""Light varies so smoothly that this many rows of the picture share a row of gains."""
BLACK = np.float32(16)
WHITE = np.float32(255)
GREY = np.float32(128)
ONE = np.float32(1)
ZERO = np.float32(0)


class Gaussians(NamedTuple):
    """Planes shaped like a `Picture`'s. The two chroma planes share one variance."""

    luma: Plane
    chroma: Plane
    luma_variance: Plane
    chroma_variance: Plane

    @classmethod
    def around(cls, picture: Picture, deviation: float) -> Self:
        luma, chroma = picture.luma.astype(np.float32), picture.chroma.astype(np.float32)
        return cls(luma, chroma, np.full_like(luma, deviation**2), np.full_like(chroma[0], deviation**2 / 4))

    def picture(self) -> Picture:
        """The means."""
        return Picture(*(np.clip(mean + 0.5, 0, 255).astype(np.uint8) for mean in (self.luma, self.chroma)))


class Tolerance(NamedTuple):
    """Variance that is allowed beyond what was learned, and how it all scales to evidence."""

    threshold: np.float32
    luma_floor: np.float32
    chroma_floor: np.float32
    shadow: np.float32
    """Variance of a darkening, per squared unit of brightness."""
    highlight: np.float32
    """The same for a brightening."""


@kernel
def compare(picture: Picture, model: Gaussians, gain: Plane, tolerance: Tolerance, evidence: Bytes) -> None:
    """Write each pixel's Mahalanobis distance from its Gaussian, lit by `gain` (see `Light`), into `evidence`."""
    width = picture.luma.shape[1]
    colour_distance = np.empty(width, np.float32)
    scale = np.float32(FOREGROUND) / tolerance.threshold
    for half_row in range(picture.chroma.shape[1]):
        _compare_chroma(half_row, picture, model, gain, tolerance, colour_distance)
        for row in range(2 * half_row, 2 * half_row + 2):
            for x in range(width):
                light = gain[row // GAIN_ROWS, x]
                expected = _lit(model.luma[row, x], light)
                residual = np.float32(picture.luma[row, x]) - expected
                leeway = tolerance.shadow if residual < 0 else tolerance.highlight
                leeway += np.float32(0.04) * (light - ONE) * (light - ONE)
                variance = model.luma_variance[row, x] + tolerance.luma_floor + leeway * expected * expected
                distance = math.sqrt(residual * residual / variance + colour_distance[x])
                evidence[row, x] = np.int32(min(scale * distance, WHITE))


@kernel
def _compare_chroma(
    row: int, picture: Picture, model: Gaussians, gain: Plane, tolerance: Tolerance, distance: Plane
) -> None:
    for x in range(picture.chroma.shape[2]):
        light = gain[2 * row // GAIN_ROWS, 2 * x]
        mean_u, mean_v = model.chroma[0, row, x] - GREY, model.chroma[1, row, x] - GREY
        u = np.float32(picture.chroma[0, row, x]) - GREY - light * mean_u
        v = np.float32(picture.chroma[1, row, x]) - GREY - light * mean_v
        # A shadow takes saturation away with the brightness.
        fading = tolerance.shadow * (mean_u * mean_u + mean_v * mean_v)
        variance = model.chroma_variance[row, x] + tolerance.chroma_floor + fading
        distance[2 * x] = distance[2 * x + 1] = (u * u + v * v) / variance


@kernel
def learn(
    picture: Picture, model: Gaussians, gain: Plane, tolerance: Tolerance, pace: Bytes, rate: np.float32
) -> None:
    """Move each Gaussian toward the picture by `rate` × `pace` / 255, and toward the present light by `rate`.

    Residuals are cut off at the threshold, so a passer-by leaves little trace, while water widens its variance.
    """
    width = picture.luma.shape[1]
    cut = tolerance.threshold * tolerance.threshold
    for row in range(len(pace)):
        for x in range(width):
            mean, variance = model.luma[row, x], model.luma_variance[row, x]
            expected = _lit(mean, gain[row // GAIN_ROWS, x])
            limit = math.sqrt(cut * (variance + tolerance.luma_floor))
            residual = max(-limit, min(np.float32(picture.luma[row, x]) - expected, limit))
            step = rate * np.float32(pace[row, x]) / WHITE
            model.luma[row, x] = mean + rate * (expected - mean) + step * residual
            model.luma_variance[row, x] = variance + step * (
                residual * residual + np.float32(0.01) - variance
            )
    for row in range(picture.chroma.shape[1]):
        for x in range(width >> 1):
            variance = model.chroma_variance[row, x]
            limit = math.sqrt(cut * (variance + tolerance.chroma_floor))
            step = rate * np.float32(pace[2 * row, 2 * x]) / WHITE
            squares = np.float32(0.01)
            for plane in range(2):
                mean = model.chroma[plane, row, x]
                expected = GREY + (mean - GREY) * gain[2 * row // GAIN_ROWS, 2 * x]
                residual = max(-limit, min(np.float32(picture.chroma[plane, row, x]) - expected, limit))
                model.chroma[plane, row, x] = mean + rate * (expected - mean) + step * residual
                squares += residual * residual
            model.chroma_variance[row, x] = variance + step * (squares - variance)


@kernel
def _lit(luma: np.float32, gain: np.float32) -> np.float32:
    return min(BLACK + (luma - BLACK) * gain, WHITE)
