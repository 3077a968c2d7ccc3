"""Telling a thing from the place where a thing was: the picture that holds the thing has the edge round it."""

import numpy as np

from tracker.arrays import Bytes, Floats, Plane
from tracker.blobs import Blobs
from tracker.kernel import kernel

STEP = 2.5
"""How far, in pixels, to either side of a border the contrast is read."""
STRONGEST = 40.0
"""One very sharp stretch must not outvote the rest of a border."""


def seams(blobs: Blobs, luma: Bytes, background: Plane) -> tuple[Floats, Floats]:
    """The mean contrast across each border: with the picture's region pasted into the background, and without."""
    contrast = np.zeros((2, len(blobs.areas)))
    _measure_seams(blobs, luma, background, contrast)
    return contrast[0], contrast[1]


@kernel
def _measure_seams(blobs: Blobs, luma: Bytes, background: Plane, contrast: Floats) -> None:
    height, width = luma.shape
    for blob in range(len(blobs.areas)):
        count = 0
        for n in range(blobs.starts[blob], blobs.starts[blob + 1]):
            x, y = blobs.pixels[n, 0] + 0.5, blobs.pixels[n, 1] + 0.5
            dx, dy = STEP * blobs.normals[n, 0], STEP * blobs.normals[n, 1]
            if abs(dx) <= x < width - abs(dx) and abs(dy) <= y < height - abs(dy):
                outside = background[int(y + dy), int(x + dx)]
                contrast[0, blob] += min(abs(luma[int(y - dy), int(x - dx)] - outside), STRONGEST)
                contrast[1, blob] += min(abs(background[int(y - dy), int(x - dx)] - outside), STRONGEST)
                count += 1
        contrast[0, blob] /= max(count, 1)
        contrast[1, blob] /= max(count, 1)
