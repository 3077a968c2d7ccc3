"""Strokes inside a blob, where one person's edge lies over another and the mask shows nothing."""

import math

import numpy as np

from tracker.arrays import Bytes, Floats
from tracker.contours.model import Snakes, Strokes
from tracker.kernel import kernel, subkernel
from tracker.strokes import OUTLIER_DENSITY
from tracker.tracking.regions import View

POINTS_PER_STROKE = 3
STEPS = 4
"""Places tried on either side of a contour, `STRIDE` of its size apart."""
STRIDE = 0.016
FAINTEST = 25.0


def with_inner_edges(strokes: Strokes, snakes: Snakes, sizes: Floats, view: View) -> Strokes:
    """The mask's strokes, then those along the stretches of contour that have foreground on both sides."""
    found = np.empty((snakes.hidden.size, 5))
    count = _find(snakes, sizes, view, found)
    if not count:
        return strokes
    found = found[:count]
    starts = strokes.starts[-1] + np.arange(POINTS_PER_STROKE, count + 1, POINTS_PER_STROKE)
    outlier = POINTS_PER_STROKE * np.log(OUTLIER_DENSITY / found[::POINTS_PER_STROKE, 4] ** 2)
    return Strokes(
        np.concatenate([strokes.points, found[:, :2]]),
        np.concatenate([strokes.normals, found[:, 2:4]]),
        np.concatenate([strokes.starts, starts]),
        np.concatenate([strokes.outlier_log_likelihood, outlier]),
    )


@kernel
def _find(snakes: Snakes, sizes: Floats, view: View, found: Floats) -> int:
    points, mask, count = snakes.points, view.mask, 0
    for k in range(len(points)):
        stride = max(STRIDE * sizes[k], 1.0)
        margin = (STEPS + 1) * stride
        for i in range(points.shape[1]):
            x, y, following = points[k, i, 0], points[k, i, 1], (i + 1) % points.shape[1]
            normal_x, normal_y = (
                points[k, following, 1] - points[k, i - 1, 1],
                points[k, i - 1, 0] - points[k, following, 0],
            )
            length = math.sqrt(normal_x**2 + normal_y**2) + 1e-9
            dx, dy = stride * normal_x / length, stride * normal_y / length
            strongest, best = FAINTEST, STEPS + 1
            in_picture = margin <= x < mask.shape[1] - margin and margin <= y < mask.shape[0] - margin
            if (
                in_picture
                and not snakes.hidden[k, i]
                and mask[int(y), int(x)]
                and mask[int(y + (STEPS + 1) * dy), int(x + (STEPS + 1) * dx)]
            ):
                for step in range(-STEPS, STEPS + 1):
                    contrast = _contrast(view.luma, view.chroma, x + step * dx, y + step * dy, dx, dy) * (
                        1 - 0.02 * step**2
                    )
                    if contrast > strongest:
                        strongest, best = contrast, step
            if best > STEPS:
                count -= count % POINTS_PER_STROKE  # a stroke is connected, so a broken one is dropped
                continue
            found[count, 0], found[count, 1] = x + best * dx, y + best * dy
            found[count, 2], found[count, 3], found[count, 4] = dx / stride, dy / stride, sizes[k]
            count += 1
        count -= count % POINTS_PER_STROKE
    return count


@subkernel
def _contrast(luma: Bytes, chroma: Bytes, x: float, y: float, dx: float, dy: float) -> float:
    x0, y0, x1, y1 = int(x - dx), int(y - dy), int(x + dx), int(y + dy)
    contrast = abs(1.0 * luma[y0, x0] - luma[y1, x1])
    for plane in range(2):
        contrast += 2 * abs(1.0 * chroma[plane, y0 >> 1, x0 >> 1] - chroma[plane, y1 >> 1, x1 >> 1])
    return float(contrast)
