"""Contours drawn over their picture."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from pipelines.drawing.colours import Colour, colour_of
from tracker.arrays import Bytes, Floats
from tracker.picture_results import Segmentation

OUTLIER: Colour = (255, 0, 0)
SHIFT = 4
"""OpenCV draws to a sixteenth of a pixel."""
NUMBERED_FROM = 24
"""Pixels. A number would hide a narrower object."""


def draw_overlay(picture: Bytes, found: Segmentation, zoom: float = 1.0) -> Bytes:
    """Each contour in its own colour, with its id where there is room, and outlier strokes in red."""
    canvas = canvas_of(picture, zoom)
    outliers = [stroke.points for stroke in found.strokes if stroke.outlier > 0.5]
    _draw_lines(canvas, outliers, OUTLIER, closed=False, zoom=zoom)
    for contour in found.contours:
        _draw_lines(canvas, contour.outline, _colour(contour.id), contour.closed, zoom)
    size = 0.35 * _thickness(canvas)
    for contour in found.contours:
        ring = contour.outline[0] * zoom
        if np.ptp(ring, axis=0).max() >= NUMBERED_FROM * _thickness(canvas):
            x, y = ring[ring[:, 1].argmin()] + np.array([-10 * len(str(contour.id)), 32]) * size
            colour = _colour(contour.id)[::-1]
            cv2.putText(canvas, str(contour.id), (int(x), int(y)), cv2.FONT_HERSHEY_SIMPLEX, size, colour)
    return canvas


def draw_evolving(picture: Bytes, rings: Iterable[Floats], closed: bool, zoom: float = 1.0) -> Bytes:
    """Contours that have no ids yet, all in one colour."""
    canvas = canvas_of(picture, zoom)
    _draw_lines(canvas, list(rings), colour_of(1), closed, zoom)
    return canvas


def canvas_of(picture: Bytes, zoom: float) -> Bytes:
    height, width = (max(round(side * zoom), 1) for side in picture.shape[:2])
    resized = cv2.resize(
        picture, (width, height), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    )
    return np.asarray(resized if resized.ndim == 3 else cv2.cvtColor(resized, cv2.COLOR_GRAY2BGR))


def _colour(contour_id: int) -> Colour:
    """The id's usual colour, unless that could be taken for an outlier's."""
    red, green, blue = colour_of(contour_id)
    return (green, red, blue) if red > 1.5 * max(green, blue) else (red, green, blue)


def _thickness(canvas: Bytes) -> int:
    return max(round(max(canvas.shape) / 900), 1)


def _draw_lines(canvas: Bytes, lines: Sequence[Floats], colour: Colour, closed: bool, zoom: float) -> None:
    fixed = [np.rint((line * zoom - 0.5) * 2**SHIFT).astype(np.int32) for line in lines]
    cv2.polylines(canvas, fixed, closed, colour[::-1], _thickness(canvas), cv2.LINE_AA, SHIFT)
