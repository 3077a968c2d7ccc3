"""The shape that a person's contour starts with, in the frame of its box."""

import numpy as np

from tracker.shapes import COLUMNS, ROWS, evenly_spaced

# From the crown down: the share of the height, half the width of the body there, and how surely it is filled.
_DEPTH, _HALF_WIDTH, _DENSITY = np.array(
    [
        (0.00, 0.06, 1.0),
        (0.04, 0.15, 1.0),
        (0.12, 0.17, 1.0),
        (0.20, 0.35, 1.0),
        (0.35, 0.43, 1.0),
        (0.52, 0.41, 1.0),
        (0.65, 0.33, 0.95),
        (0.80, 0.30, 0.8),
        (0.95, 0.28, 0.65),
        (1.00, 0.20, 0.55),
    ]
).T
_BLUR = 0.3
"""Of the side of the body, in widths: arms and legs swing."""

_RIGHT = np.column_stack([_HALF_WIDTH, _DEPTH - 1])
SILHOUETTE = evenly_spaced(np.concatenate([[(0, -1)], _RIGHT, _RIGHT[::-1] * (-1, 1)])[None])[0]

_ROWS, _COLUMNS = (np.arange(ROWS)[:, None] + 0.5) / ROWS, np.abs((np.arange(COLUMNS) + 0.5) / COLUMNS - 0.5)
_INSIDE = np.clip(0.5 + (np.interp(_ROWS, _DEPTH, 0.9 * _HALF_WIDTH) - _COLUMNS) / _BLUR, 0, 1)
OCCUPANCY = (_INSIDE * np.interp(_ROWS, _DEPTH, _DENSITY)).astype(np.float32)
