"""Telling a thing from what only looks like one, by the contrast across a blob's border.

A thing has its edge in the picture. A ghost, the place where a thing was, has it in the background.
A patch of light fades out, or ends where the background has an edge already.
"""

import numpy as np

from tracker.arrays import Bytes, Flags, Floats, Plane
from tracker.blobs import Blobs
from tracker.contours.model import Strokes
from tracker.kernel import kernel, subkernel

STEP = 2.5
"""How far, in pixels, to either side of a border the contrast is read."""
STRONGEST = 40.0
"""One very sharp stretch must not outvote the rest of a border."""


def find_illusions(blobs: Blobs, luma: Bytes, background: Plane) -> tuple[Flags, Flags]:
    """Which blobs are ghosts, and which are patches of light."""
    ghosts, lights = np.empty(len(blobs.areas), np.bool_), np.empty(len(blobs.areas), np.bool_)
    _judge_borders(blobs, luma, background, ghosts, lights)
    return ghosts, lights


def genuineness(strokes: Strokes, luma: Bytes, background: Plane) -> Floats:
    """For each stroke, from 1 where its edge is only in the picture to -1 where only in the background."""
    shares = np.empty(len(strokes.starts) - 1)
    _judge_strokes(strokes, luma, background, shares)
    return shares


@kernel
def _judge_borders(blobs: Blobs, luma: Bytes, background: Plane, ghosts: Flags, lights: Flags) -> None:
    for blob in range(len(blobs.areas)):
        in_picture = in_background = new_edges = differences = 0.0
        for n in range(blobs.starts[blob], blobs.starts[blob + 1]):
            x, y = blobs.pixels[n, 0] + 0.5, blobs.pixels[n, 1] + 0.5
            now, before, new, difference = _contrasts(
                x, y, blobs.normals[n, 0], blobs.normals[n, 1], luma, background
            )
            in_picture, in_background = in_picture + now, in_background + before
            new_edges, differences = new_edges + new, differences + difference
        ghosts[blob] = blobs.areas[blob] > 0 and in_picture < 0.75 * in_background
        lights[blob] = blobs.areas[blob] > 0 and new_edges < 0.45 * differences


@kernel
def _judge_strokes(strokes: Strokes, luma: Bytes, background: Plane, shares: Floats) -> None:
    points, normals = strokes.points, strokes.normals
    for j in range(len(shares)):
        in_picture = in_background = 1.0
        for n in range(strokes.starts[j], strokes.starts[j + 1]):
            now, before, _, _ = _contrasts(
                points[n, 0], points[n, 1], normals[n, 0], normals[n, 1], luma, background
            )
            in_picture, in_background = in_picture + now, in_background + before
        shares[j] = (in_picture - in_background) / (in_picture + in_background)


@subkernel
def _contrasts(
    x: float, y: float, normal_x: float, normal_y: float, luma: Bytes, background: Plane
) -> tuple[float, float, float, float]:
    """Across a border: in the picture, in the background, what is new of it, and the change just inside."""
    (height, width), dx, dy = luma.shape, STEP * normal_x, STEP * normal_y
    if not (abs(dx) <= x) & (x < width - abs(dx)) & (abs(dy) <= y) & (y < height - abs(dy)):
        return 0.0, 0.0, 0.0, 0.0
    inside = np.uint32(int(y - dy)), np.uint32(int(x - dx))
    outside = np.uint32(int(y + dy)), np.uint32(int(x + dx))
    difference = luma[inside] - background[inside]
    old_edge = abs(background[inside] - background[outside])
    new_edge = abs(difference - luma[outside] + background[outside]) - old_edge / 2
    return (
        min(abs(luma[inside] - background[outside]), STRONGEST),
        min(old_edge, STRONGEST),
        max(0.0, min(new_edge, STRONGEST)),
        min(abs(difference), STRONGEST),
    )
