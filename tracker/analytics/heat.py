"""Where people spend their time."""

from typing import cast

import cv2
import numpy as np

from tracker.arrays import Floats, Plane

CELLS = 256
"""Along the picture's longer side."""


def heat_map(feet: Plane, seconds: Floats, size: tuple[int, int], spread: float) -> Floats:
    """Person-seconds in each cell of a grid over the picture.

    `feet` is (n, 2), and each stands for its `seconds`, spread as a Gaussian of `spread` pixels.
    Feet outside the picture are left out.
    """
    cell = max(size) / CELLS
    columns, rows = (max(round(side / cell), 1) for side in size)
    x, y = (np.floor(feet[:, axis] * (cells / size[axis])) for axis, cells in enumerate((columns, rows)))
    inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
    heat = np.bincount((y * columns + x)[inside].astype(np.int64), seconds[inside], rows * columns)
    grid = heat.reshape(rows, columns).astype(np.float64)
    return cast(Floats, cv2.GaussianBlur(grid, (0, 0), max(spread / cell, 1), borderType=cv2.BORDER_REFLECT))
