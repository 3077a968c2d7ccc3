"""A box at any instant, by local regression on the sightings round it."""

import math
from array import array

import numpy as np

from tracker.kernel import kernel
from tracker.results import Box

ROW = 6
TIME, WEIGHT, X, FEET, WIDTH, HEIGHT = range(ROW)
"""The numbers of one sighting."""
IN_DEPTH = 1.5
"""Times longer that the feet's row and the size are smoothed: they are slower and less sure than x."""
X_RIDGE, FEET_RIDGE, SIZE_RIDGE = 0.05, 0.005, 0.2
"""They keep a line level where one or two sightings are all there is."""
REACH = 4.0
"""In σ, beyond which a sighting counts for nothing."""


@kernel
def smoothed(rows: "array[float]", time: float, sigma: float) -> Box:
    """The box at `time`, with its place and size on straight lines through those near it in time."""
    nearest = np.inf
    for row in range(0, len(rows), ROW):
        nearest = min(nearest, abs(rows[row + TIME] - time))
    x = _on_line(rows, X, time, nearest, sigma, X_RIDGE)
    feet = _on_line(rows, FEET, time, nearest, IN_DEPTH * sigma, FEET_RIDGE)
    width = max(_on_line(rows, WIDTH, time, nearest, IN_DEPTH * sigma, SIZE_RIDGE), 1.0)
    height = max(_on_line(rows, HEIGHT, time, nearest, IN_DEPTH * sigma, SIZE_RIDGE), 1.0)
    return x - width / 2, feet - height, width, height


@kernel
def _on_line(
    rows: "array[float]", column: int, time: float, nearest: float, sigma: float, ridge: float
) -> float:
    """Weights are relative to that of a sighting `nearest` seconds away, so that they never all vanish."""
    mass = first = second = total = moment = 0.0
    for row in range(0, len(rows), ROW):
        if abs(rows[row + TIME] - time) > nearest + REACH * sigma:
            continue
        lead, value = (rows[row + TIME] - time) / sigma, rows[row + column]
        weight = rows[row + WEIGHT] * math.exp(0.5 * ((nearest / sigma) ** 2 - lead * lead))
        mass, first, second = mass + weight, first + weight * lead, second + weight * lead * lead
        total, moment = total + weight * value, moment + weight * lead * value
    slope = (moment - first * total / mass) / (second - first * first / mass + ridge * mass)
    return (total - slope * first) / mass
