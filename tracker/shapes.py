"""Shapes in a pose's own frame: u is −0.5 to 0.5 across the box, v is −1 at the top and 0 at the feet."""

import math
from typing import cast

import cv2
import numpy as np

from tracker.arrays import Bytes, Floats, Plane
from tracker.kernel import kernel

POINTS = 64
ROWS, COLUMNS = 18, 8
"""The grid of cells over a box, in which colours and occupancy are remembered."""
BANDS = 6
"""Of rows, in which a contour's colours are compared with another's."""
PERSON_ASPECT = 0.38
"""Only a unit: it makes the size of an upright box about its height."""

TO_BOX = np.array([[1, 0, 1, 0], [0, 1, 0, 1], [-0.5, 0, 0.5, 0], [0, -1, 0, 0]])
_TO_POSE = np.linalg.inv(TO_BOX)
_OUTWARD: Floats = np.array([-1.0, -1.0, 1.0, 1.0])


def size_of(width: Floats, height: Floats) -> Floats:
    """One length for things of any shape, in which tolerances are given."""
    return np.sqrt(width * height / PERSON_ASPECT)


def placed(shapes: Floats, poses: Floats) -> Floats:
    """Shapes (K, M, 2) at poses (K, 4) of x, feet, width and height."""
    points = np.empty(shapes.shape)
    _map(shapes, poses, False, points)
    return points


def unplaced(points: Floats, poses: Floats) -> Floats:
    shapes = np.empty(points.shape)
    _map(points, poses, True, shapes)
    return shapes


@kernel
def _map(points: Floats, poses: Floats, backward: bool, out: Floats) -> None:
    """Numpy is slow to broadcast over an axis of two."""
    for k in range(len(points)):
        for axis in range(2):
            origin, length = poses[k, axis], poses[k, axis + 2]
            for i in range(points.shape[1]):
                out[k, i, axis] = (
                    (points[k, i, axis] - origin) / length
                    if backward
                    else origin + points[k, i, axis] * length
                )


def boxes_of(poses: Floats, margin: float = 0.0) -> Floats:
    """Left, top, right, bottom, widened on every side by `margin` times the height."""
    boxes: Floats = poses.dot(TO_BOX)
    return boxes + poses[..., 3:] * (margin * _OUTWARD) if margin else boxes


def poses_of(boxes: Floats) -> Floats:
    return np.asarray(boxes.dot(_TO_POSE))


def evenly_spaced(rings: Floats) -> Floats:
    """`POINTS` points at equal distances round each of the rings (K, n, 2), from its first."""
    spaced = np.empty((len(rings), POINTS, 2))
    _space_evenly(np.ascontiguousarray(rings), spaced)
    return spaced


@kernel
def _space_evenly(rings: Floats, spaced: Floats) -> None:
    count = rings.shape[1]
    along = np.empty(count + 1)
    for k in range(len(rings)):
        along[0] = 0.0
        for i in range(count):
            following = i + 1 if i + 1 < count else 0
            dx, dy = rings[k, following, 0] - rings[k, i, 0], rings[k, following, 1] - rings[k, i, 1]
            along[i + 1] = along[i] + math.sqrt(dx * dx + dy * dy) + 1e-9
        i = 0
        for point in range(POINTS):
            wanted = along[count] * point / POINTS
            while along[i + 1] < wanted:
                i += 1
            share, following = (wanted - along[i]) / (along[i + 1] - along[i]), i + 1 if i + 1 < count else 0
            for axis in range(2):
                spaced[k, point, axis] = (1 - share) * rings[k, i, axis] + share * rings[k, following, axis]


def cells_of(patch: Bytes | Plane) -> Plane:
    """The mean of a patch in each cell."""
    return cast(Plane, cv2.resize(patch.astype(np.float32), (COLUMNS, ROWS), interpolation=cv2.INTER_AREA))
