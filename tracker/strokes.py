"""Strokes from a foreground mask: its borders, cut short so that people who touch can share a blob."""

import numpy as np

from tracker.arrays import Floats, Indices
from tracker.blobs import Blobs
from tracker.contours.model import Strokes
from tracker.kernel import kernel

OUTLIER_DENSITY = 0.15
"""V of eq. 5, in edge points per squared size."""
POINTS_PER_STROKE = 4
MOST_POINTS_PER_BORDER = 1000


def cut_strokes(
    blobs: Blobs, sizes: Floats, length: float, shape: tuple[int, ...]
) -> tuple[Strokes, Indices]:
    """Cut each border into strokes of `length` times its entry in `sizes`, skipping those of size zero.

    Where a border runs along the picture's edge it is not the object's, and gives no stroke.
    Also returns the blob that each stroke is from.
    """
    most = len(blobs.pixels)
    room = Strokes(np.empty((most, 2)), np.empty((most, 2)), np.zeros(most + 1, np.int64), np.empty(most))
    sources = np.empty(most, np.int64)
    count = _cut(blobs, sizes, length, (shape[0], shape[1]), room, sources)
    starts, outlier = room.starts[: count + 1], room.outlier_log_likelihood[:count]
    return Strokes(room.points[: starts[-1]], room.normals[: starts[-1]], starts, outlier), sources[:count]


@kernel
def _cut(
    blobs: Blobs,
    sizes: Floats,
    length: float,
    shape: tuple[int, int],
    strokes: Strokes,
    sources: Indices,
) -> int:
    pixels, normals, starts = blobs.pixels, blobs.normals, blobs.starts
    count = end = 0
    for blob in range(len(sizes)):
        if sizes[blob] <= 0:
            continue
        first, border = starts[blob], starts[blob + 1] - starts[blob]
        spacing = max(length * sizes[blob] / POINTS_PER_STROKE, border / MOST_POINTS_PER_BORDER, 1.0)
        points = int(border / spacing)
        for point in range(points):
            n = first + point * border // points
            inside = 0 < pixels[n, 0] < shape[1] - 1 and 0 < pixels[n, 1] < shape[0] - 1
            if inside:
                for axis in range(2):
                    # From the border pixel's corner to its centre, then out to the region's edge.
                    strokes.points[end, axis] = pixels[n, axis] + 0.5 + 0.5 * normals[n, axis]
                    strokes.normals[end, axis] = normals[n, axis]
                end += 1
            gathered = end - strokes.starts[count]
            if gathered == POINTS_PER_STROKE or (gathered > 0 and (not inside or point == points - 1)):
                strokes.outlier_log_likelihood[count] = gathered * np.log(OUTLIER_DENSITY / sizes[blob] ** 2)
                sources[count] = blob
                count += 1
                strokes.starts[count] = end
    return count
