"""One Gaussian per pixel: a mean colour, a variance of luma and a variance of chroma."""

import math
from typing import NamedTuple, Self

import numpy as np

from tracker.arrays import Bytes, Plane
from tracker.kernel import kernel, subkernel
from tracker.picture import Picture

FOREGROUND = 128
"""The evidence at which a pixel is foreground. Twice as many deviations give 255, the most."""
GAIN_ROWS = 8
"""Light varies so smoothly that this many rows of the picture share a row of gains."""
BLACK = np.float32(16)
WHITE = np.float32(255)
GREY = np.float32(128)
ONE = np.float32(1)
HALF = np.float32(0.5)
ZERO = np.float32(0)
GAIN_DOUBT = np.float32(0.2**2)
"""A change of light is known only to a fifth of itself."""
LEAST_VARIANCE = np.float32(0.01)
"""Keeps a noiseless picture's variance out of the slow, subnormal numbers."""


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
    """Write into `evidence` each pixel's Mahalanobis distance from its Gaussian, as lit by `gain`."""
    width = picture.luma.shape[1]
    half_gain, half_distance = np.empty(width // 2, np.float32), np.empty(width // 2, np.float32)
    colour_distance = np.empty(width, np.float32)
    scale, shadow, highlight = (
        np.float32(FOREGROUND) / tolerance.threshold,
        tolerance.shadow,
        tolerance.highlight,
    )
    for row in range(len(evidence)):
        gains = gain[row // GAIN_ROWS]
        if row % GAIN_ROWS == 0:
            _halve(gains, half_gain)
        if row % 2 == 0:
            _compare_chroma(row // 2, picture, model, half_gain, tolerance, half_distance)
            for x in range(width // 2):
                colour_distance[2 * x] = colour_distance[2 * x + 1] = half_distance[x]
        luma, means, variances, distances = (
            picture.luma[row],
            model.luma[row],
            model.luma_variance[row],
            evidence[row],
        )
        for x in range(width):
            expected = _lit(means[x], gains[x])
            residual = np.float32(luma[x]) - expected
            leeway = (shadow if residual < ZERO else highlight) + GAIN_DOUBT * (gains[x] - ONE) * (
                gains[x] - ONE
            )
            variance = variances[x] + tolerance.luma_floor + leeway * expected * expected
            distances[x] = np.int32(
                min(scale * math.sqrt(residual * residual / variance + colour_distance[x]), WHITE)
            )


@subkernel
def _compare_chroma(
    row: int, picture: Picture, model: Gaussians, gains: Plane, tolerance: Tolerance, distances: Plane
) -> None:
    us, vs, variances = picture.chroma[0, row], picture.chroma[1, row], model.chroma_variance[row]
    means_u, means_v = model.chroma[0, row], model.chroma[1, row]
    for x in range(len(distances)):
        mean_u, mean_v = means_u[x] - GREY, means_v[x] - GREY
        u, v = np.float32(us[x]) - GREY - gains[x] * mean_u, np.float32(vs[x]) - GREY - gains[x] * mean_v
        # A shadow takes saturation away with the brightness.
        fading = tolerance.shadow * (mean_u * mean_u + mean_v * mean_v)
        distances[x] = (u * u + v * v) / (variances[x] + tolerance.chroma_floor + fading)


@kernel
def learn(
    picture: Picture, model: Gaussians, gain: Plane, tolerance: Tolerance, pace: Bytes, rate: np.float32
) -> None:
    """Move each Gaussian toward the picture by `rate` × `pace` / 255, and toward the present light by `rate`.

    Residuals are cut off at the threshold: a passer-by leaves little trace, while water widens its variance.
    """
    width = picture.luma.shape[1]
    steps, half_steps, half_gain = (
        np.empty(width, np.float32),
        np.empty(width // 2, np.float32),
        np.empty(width // 2, np.float32),
    )
    for row in range(len(pace)):
        gains, luma, means, variances = (
            gain[row // GAIN_ROWS],
            picture.luma[row],
            model.luma[row],
            model.luma_variance[row],
        )
        for x in range(width):
            steps[x] = rate * np.float32(pace[row, x]) / WHITE
        for x in range(width):
            expected = _lit(means[x], gains[x])
            residual = _cut(
                np.float32(luma[x]) - expected, variances[x] + tolerance.luma_floor, tolerance.threshold
            )
            means[x] += rate * (expected - means[x]) + steps[x] * residual
            variances[x] += steps[x] * (residual * residual + LEAST_VARIANCE - variances[x])
        if row % 2 == 0:
            _halve(gains, half_gain)
            _halve(steps, half_steps)
            for plane in range(2):
                chroma, means, variances = (
                    picture.chroma[plane, row // 2],
                    model.chroma[plane, row // 2],
                    model.chroma_variance[row // 2],
                )
                for x in range(width // 2):
                    expected = GREY + (means[x] - GREY) * half_gain[x]
                    residual = _cut(
                        np.float32(chroma[x]) - expected,
                        variances[x] + tolerance.chroma_floor,
                        tolerance.threshold,
                    )
                    means[x] += rate * (expected - means[x]) + half_steps[x] * residual
                    variances[x] += half_steps[x] * (
                        residual * residual + LEAST_VARIANCE - HALF * variances[x]
                    )


@subkernel
def _lit(luma: np.float32, gain: np.float32) -> np.float32:
    return min(BLACK + (luma - BLACK) * gain, WHITE)


@subkernel
def _cut(residual: np.float32, variance: np.float32, threshold: np.float32) -> np.float32:
    limit = threshold * np.float32(math.sqrt(variance))
    return max(-limit, min(residual, limit))


@subkernel
def _halve(row: Plane, half: Plane) -> None:
    for x in range(len(half)):
        half[x] = row[2 * x]
