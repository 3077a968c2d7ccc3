"""Shapes in a pose's own frame: u runs from −0.5 to 0.5 across the box, v from −1 at the top to 0 at the feet."""

from typing import cast

import cv2
import numpy as np

from tracker.arrays import Bytes, Floats, Plane

POINTS = 64
ROWS, COLUMNS = 18, 8
"""The grid of cells over a box, in which colours and occupancy are remembered."""
PERSON_ASPECT = 0.36
"""Only a unit: it makes the size of an upright box about its height."""


def size_of(width: Floats, height: Floats) -> Floats:
    """One length for things of any shape, in which tolerances are given."""
    return np.sqrt(width * height / PERSON_ASPECT)


def placed(shapes: Floats, poses: Floats) -> Floats:
    """Shapes (K, M, 2) at poses (K, 4) of x, feet, width and height."""
    return shapes * poses[:, None, 2:] + poses[:, None, :2]


def unplaced(points: Floats, poses: Floats) -> Floats:
    return (points - poses[:, None, :2]) / poses[:, None, 2:]


def boxes_of(poses: Floats, margin: float = 0.0) -> Floats:
    """Left, top, right, bottom, widened on every side by `margin` times the height."""
    to_box = [[1, 0, 1, 0], [0, 1, 0, 1], [-0.5, 0, 0.5, 0], [-margin, -1 - margin, margin, margin]]
    return poses @ np.array(to_box)


def evenly_spaced(ring: Floats) -> Floats:
    """`POINTS` points at equal distances round a ring, from its first."""
    closed = np.concatenate([ring, ring[:1]])
    steps = closed[1:] - closed[:-1]
    along = np.concatenate([[0], np.hypot(steps[:, 0], steps[:, 1]).cumsum()])
    wanted = np.arange(POINTS) * (along[-1] / POINTS)
    return np.column_stack([np.interp(wanted, along, closed[:, 0]), np.interp(wanted, along, closed[:, 1])])


def cells_of(patch: Bytes | Plane) -> Plane:
    """The mean of a patch in each cell."""
    return cast(Plane, cv2.resize(patch.astype(np.float32), (COLUMNS, ROWS), interpolation=cv2.INTER_AREA))
