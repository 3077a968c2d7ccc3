"""Telling a thing from what only looks like one, by the contrast across a blob's border.

A thing has its edge in the picture. A ghost, the place where a thing was, has it in the background.
A patch of light fades out, or ends where the background has an edge already.
"""

import numpy as np

from tracker.arrays import Bytes, Flags, Floats, Plane
from tracker.blobs import Blobs
from tracker.kernel import kernel

STEP = 2.5
"""How far, in pixels, to either side of a border the contrast is read."""
STRONGEST = 40.0
"""One very sharp stretch must not outvote the rest of a border."""


def find_illusions(blobs: Blobs, luma: Bytes, background: Plane) -> tuple[Flags, Flags]:
    """Which blobs are ghosts, and which are patches of light."""
    sums = np.zeros((4, len(blobs.areas)))
    _sum_contrasts(blobs, luma, background, sums)
    in_picture, in_background, new_edges, difference = sums
    regions = blobs.areas > 0
    ghosts, lights = in_picture < 0.75 * in_background, new_edges < 0.45 * difference
    return regions & ghosts, regions & lights


@kernel
def _sum_contrasts(blobs: Blobs, luma: Bytes, background: Plane, sums: Floats) -> None:
    height, width = luma.shape
    for blob in range(len(blobs.areas)):
        for n in range(blobs.starts[blob], blobs.starts[blob + 1]):
            x, y = blobs.pixels[n, 0] + 0.5, blobs.pixels[n, 1] + 0.5
            dx, dy = STEP * blobs.normals[n, 0], STEP * blobs.normals[n, 1]
            if abs(dx) <= x < width - abs(dx) and abs(dy) <= y < height - abs(dy):
                inside, outside = (int(y - dy), int(x - dx)), (int(y + dy), int(x + dx))
                difference = luma[inside] - background[inside]
                sums[0, blob] += min(abs(luma[inside] - background[outside]), STRONGEST)
                old_edge = abs(background[inside] - background[outside])
                new_edge = abs(difference - luma[outside] + background[outside]) - old_edge / 2
                sums[1, blob] += min(old_edge, STRONGEST)
                sums[2, blob] += max(0.0, min(new_edge, STRONGEST))
                sums[3, blob] += min(abs(difference), STRONGEST)
