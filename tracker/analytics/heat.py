"""Where people spend their time."""

from typing import cast

import cv2
import numpy as np

from tracker.arrays import Floats, Plane

CELLS = 256
"""Along the picture's longer side."""


def heat_cells(feet: Plane | Floats, seconds: Floats, size: tuple[int, int]) -> Floats:
    """Person-seconds in each cell of a grid over the picture. Those of several stretches can be added up.

    `feet` is (n, 2), and each stands for its `seconds`. Feet outside the picture are left out.
    """
    columns, rows = (max(round(side * CELLS / max(size)), 1) for side in size)
    x, y = (np.floor(feet[:, axis] * (cells / size[axis])) for axis, cells in enumerate((columns, rows)))
    inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
    heat = np.bincount((y * columns + x)[inside].astype(np.int64), seconds[inside], rows * columns)
    return heat.reshape(rows, columns).astype(np.float64)


def heat_map(cells: Floats, size: tuple[int, int], spread: float) -> Floats:
    """The cells' seconds, each spread as a Gaussian of `spread` pixels."""
    sigma = max(spread * CELLS / max(size), 1)
    return cast(Floats, cv2.GaussianBlur(cells, (0, 0), sigma, borderType=cv2.BORDER_REFLECT))
