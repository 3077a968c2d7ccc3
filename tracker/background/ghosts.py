"""Telling a thing from what only looks like one, by the contrast across a blob's border.

A thing has its edge in the picture. A ghost, the place where a thing was, has it in the background.
A patch of light fades out, or ends where the background has an edge already.
"""

import numpy as np

from tracker.arrays import Bytes, Flags, Plane
from tracker.blobs import Blobs
from tracker.kernel import kernel

STEP = 2.5
"""How far, in pixels, to either side of a border the contrast is read."""
STRONGEST = 40.0
"""One very sharp stretch must not outvote the rest of a border."""


def find_illusions(blobs: Blobs, luma: Bytes, background: Plane) -> tuple[Flags, Flags]:
    """Which blobs are ghosts, and which are patches of light."""
    ghosts, lights = np.empty(len(blobs.areas), np.bool_), np.empty(len(blobs.areas), np.bool_)
    _judge_borders(blobs, luma, background, ghosts, lights)
    return ghosts, lights


@kernel
def _judge_borders(blobs: Blobs, luma: Bytes, background: Plane, ghosts: Flags, lights: Flags) -> None:
    height, width = luma.shape
    for blob in range(len(blobs.areas)):
        in_picture = in_background = new_edges = differences = 0.0
        for n in range(blobs.starts[blob], blobs.starts[blob + 1]):
            x, y = blobs.pixels[n, 0] + 0.5, blobs.pixels[n, 1] + 0.5
            dx, dy = STEP * blobs.normals[n, 0], STEP * blobs.normals[n, 1]
            if (abs(dx) <= x) & (x < width - abs(dx)) & (abs(dy) <= y) & (y < height - abs(dy)):
                inside = np.uint32(int(y - dy)), np.uint32(int(x - dx))
                outside = np.uint32(int(y + dy)), np.uint32(int(x + dx))
                difference = luma[inside] - background[inside]
                old_edge = abs(background[inside] - background[outside])
                new_edge = abs(difference - luma[outside] + background[outside]) - old_edge / 2
                in_picture += min(abs(luma[inside] - background[outside]), STRONGEST)
                in_background += min(old_edge, STRONGEST)
                new_edges += max(0.0, min(new_edge, STRONGEST))
                differences += min(abs(difference), STRONGEST)
        ghosts[blob] = blobs.areas[blob] > 0 and in_picture < 0.75 * in_background
        lights[blob] = blobs.areas[blob] > 0 and new_edges < 0.45 * differences
