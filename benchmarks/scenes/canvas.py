"""Painting flat shapes into a picture, and into the truth beside it."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks.scenes.view import Colour
from tracker.arrays import Bytes, Floats, Plane
from tracker.results import Box

_FRACTION_BITS = 4


class Figure(NamedTuple):
    """Someone or something as convex polygons in pixels, farthest first."""

    label: int
    row: float
    """Where it stands: lower figures hide higher ones."""
    polygons: list[Floats]
    colours: list[Colour]
    shadows: list[Floats]
    creases: Plane
    """A small map of brightness that is stretched over the figure, so that it is not flat."""

    @property
    def box(self) -> Box:
        points = np.concatenate(self.polygons)
        (left, top), (width, height) = points.min(axis=0).tolist(), np.ptp(points, axis=0).tolist()
        return left, top, width, height


def cast_shadows(image: Bytes, figures: Iterable[Figure], darkness: float) -> Bytes:
    """A copy of the picture with the figures' soft shadows on it."""
    light = np.full(image.shape[:2], 255, np.uint8)
    for figure in figures:
        for shadow in figure.shadows:
            _fill(light, shadow, (255 * (1 - darkness),))
    penumbra = 3 + 2 * (len(image) // 500)
    light = cv2.cvtColor(cv2.blur(light, (penumbra, penumbra)), cv2.COLOR_GRAY2BGR)
    return cv2.multiply(image, light, scale=1 / 255)


def paint(image: Bytes, labels: NDArray[np.uint16], figure: Figure) -> bool:
    """Draw a figure with soft edges, label the pixels that it mostly covers, and say if there were any."""
    left, top, width, height = figure.box
    low = np.maximum(np.floor([left, top]), 0).astype(int)
    high = np.minimum(np.ceil([left + width, top + height]), labels.shape[::-1]).astype(int)
    if (high <= low).any():
        return False
    size = tuple((high - low).tolist())
    fineness = 4 if height < 150 else 2
    fine = np.zeros((size[1] * fineness, size[0] * fineness, 4), np.uint8)
    for polygon, colour in zip(figure.polygons, figure.colours, strict=True):
        _fill(fine, (polygon - low) * fineness, (*colour, 255))
    patch = cv2.resize(fine, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    cover = patch[..., 3:] / 255
    window = np.s_[low[1] : high[1], low[0] : high[0]]
    lit = patch[..., :3] * cv2.resize(figure.creases, size)[..., None]
    image[window] = cv2.convertScaleAbs(image[window] * (1 - cover) + lit)
    covered = cover[..., 0] >= 0.5
    labels[window][covered] = figure.label
    return bool(covered.any())


def _fill(canvas: Bytes, polygon: Floats, colour: tuple[float, ...]) -> None:
    # OpenCV puts a pixel's centre on whole numbers, where we put its corner.
    points = np.rint((polygon - 0.5) * 2**_FRACTION_BITS).astype(np.int32)
    cv2.fillConvexPoly(canvas, points, colour, cv2.LINE_8, _FRACTION_BITS)
