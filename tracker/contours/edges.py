"""Canny's edge points, each with its place to a fraction of a pixel, its normal and its slope."""

from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from tracker.arrays import Bytes, Floats, Plane
from tracker.contours.settings import SegmentSettings

LEAST_SLOPE = 0.3
"""Grey levels a pixel. The steps of a smooth ramp, rounded to eight bits, stay below it."""
ROUGHEST_GROUND = 2.0
"""Grey levels a pixel. Any steeper slope that isn't grain belongs to something."""
TOE = 4
HYSTERESIS = 0.5
"""Canny's lower threshold, as a share of the upper."""


class Edges(NamedTuple):
    points: Floats
    """(P, 2)."""
    normals: Floats
    """(P, 2). They point out of objects of the settings' polarity; under `any`, from bright to dark."""
    slopes: Floats
    """(P,)."""

    def take(self, chosen: np.ndarray) -> "Edges":
        return Edges(self.points[chosen], self.normals[chosen], self.slopes[chosen])


def find_edges(picture: Bytes, settings: SegmentSettings) -> Edges:
    """The edges of a grey or BGR picture, with thresholds taken from the picture itself."""
    if settings.despeckle:
        picture = np.asarray(cv2.medianBlur(picture, 2 * settings.despeckle + 1))
    smooth = cv2.GaussianBlur(
        picture.astype(np.float32), (0, 0), settings.blur, borderType=cv2.BORDER_REPLICATE
    )
    if settings.gamma != 1:  # the toe keeps the noise of black from being raised without end
        smooth = 255 * ((smooth + TOE) / 255) ** settings.gamma
    across, down = _derivative(smooth, 1, 0), _derivative(smooth, 0, 1)
    slope_x, slope_y = _steepest_channel(across, down)
    slope = np.sqrt(slope_x**2 + slope_y**2)  # `cv2.magnitude` rounds by where its arrays lie in memory
    rows, columns = _canny(slope_x, slope_y, slope, _noise(picture, slope, settings.blur), settings)

    slopes = slope[rows, columns].astype(np.float64)
    uphill = np.column_stack([slope_x[rows, columns], slope_y[rows, columns]]) / slopes[:, None]
    colour_change = across[rows, columns] * uphill[:, :1] + down[rows, columns] * uphill[:, 1:]
    brighter = colour_change @ _brightness_axis(colour_change, settings) > 0
    outward = np.where(brighter == (settings.polarity == "dark"), 1, -1)
    points = _climb_to_ridge(slope, np.column_stack([columns, rows]).astype(np.float64), uphill)
    return Edges(points + 0.5, uphill * outward[:, None], slopes)


def _derivative(smooth: np.ndarray, in_x: int, in_y: int) -> Plane:
    """(height, width, channels), in grey levels a pixel."""
    slopes = cv2.Sobel(smooth, cv2.CV_32F, in_x, in_y, scale=1 / 8, borderType=cv2.BORDER_REPLICATE)
    return np.asarray(np.atleast_3d(slopes), np.float32)


def _steepest_channel(across: Plane, down: Plane) -> tuple[Plane, Plane]:
    """At each pixel, the gradient of the channel that changes most, so that colour alone makes an edge."""
    slope_x, slope_y = across[..., 0].copy(), down[..., 0].copy()
    for channel in range(1, across.shape[2]):
        steeper = across[..., channel] ** 2 + down[..., channel] ** 2 > slope_x**2 + slope_y**2
        np.copyto(slope_x, across[..., channel], where=steeper)
        np.copyto(slope_y, down[..., channel], where=steeper)
    return slope_x, slope_y


def _noise(picture: Bytes, slope: Plane, blur: float) -> float:
    """The slope where there is no edge: the median, unless that is far more than the grain can account for.

    Among closely packed objects most pixels are on an edge. Mixed second differences see only the grain.
    """
    second = np.array([1, -2, 1], np.float32)
    grain = float(np.median(np.abs(cv2.sepFilter2D(picture, cv2.CV_32F, second, second)[::3, ::3]))) / 4
    return min(float(np.median(slope[::3, ::3])), ROUGHEST_GROUND + grain / blur**2)


def _canny(
    slope_x: Plane, slope_y: Plane, slope: Plane, noise: float, settings: SegmentSettings
) -> tuple[np.ndarray, ...]:
    gain = 16_000 / max(float(slope.max()), 1.0)  # OpenCV takes 16-bit gradients
    gradients = (gain * slope_x).astype(np.int16), (gain * slope_y).astype(np.int16)

    def ridges(threshold: float) -> tuple[np.ndarray, ...]:
        return np.nonzero(
            cv2.Canny(*gradients, gain * HYSTERESIS * threshold, gain * threshold, L2gradient=True)
        )

    above_noise = max(settings.edge_over_noise * noise, LEAST_SLOPE)
    found = ridges(above_noise)
    if not len(found[0]):
        return found
    return ridges(max(above_noise, settings.edge_share * float(np.percentile(slope[found], 95))))


def _brightness_axis(changes: Floats, settings: SegmentSettings) -> Floats:
    """The mix of channels that says which side of an edge is brighter.

    Where brightness hardly changes across an edge, noise would flip its normals. If the polarity is open,
    any other mix will do as well, so take the one that leaves fewest edges in doubt.
    """
    grey = np.ones(changes.shape[1])
    if settings.polarity != "any" or len(grey) == 1:
        return grey
    axes = np.array([axis for axis in product((1.0, 0.0, -1.0), repeat=3) if axis > (0, 0, 0)])
    lengths = np.linalg.norm(changes, axis=1)[:, None] * np.linalg.norm(axes, axis=1)
    certainty = np.minimum(np.abs(changes @ axes.T), 0.25 * lengths) / np.linalg.norm(axes, axis=1)
    totals = certainty.sum(axis=0)
    return np.asarray(axes[np.argmax(totals >= 0.99 * totals.max())])


def _climb_to_ridge(slope: Plane, pixels: Floats, uphill: Floats) -> Floats:
    """Move each point along its normal to the top of a parabola through three samples of the slope."""
    behind, here, ahead = (
        map_coordinates(slope, (pixels + step * uphill).T[::-1], order=1, mode="nearest")
        for step in (-1, 0, 1)
    )
    shift = (ahead - behind) / (2 * np.maximum(2 * here - ahead - behind, 1e-6))
    return np.asarray(pixels + np.clip(shift, -0.7, 0.7)[:, None] * uphill)
