"""A box at any instant, by local regression on the sightings round it."""

import math
from array import array

import numpy as np

from tracker.kernel import kernel
from tracker.results import Box

ROW = 6
"""The numbers of one sighting: time, weight and box."""


@kernel
def smoothed(rows: "array[float]", time: float, sigma: float) -> Box:
    """The box at `time`: its feet on a straight line through those near it in time, its size their mean."""
    mass = first = second = x = y = x_slope = y_slope = width = height = 0.0
    nearest = np.inf
    for row in range(0, len(rows), ROW):
        nearest = min(nearest, abs(rows[row] - time) / sigma)
    for row in range(0, len(rows), ROW):
        lead = (rows[row] - time) / sigma
        if abs(lead) > nearest + 4:
            continue
        weight = rows[row + 1] * math.exp(0.5 * (nearest * nearest - lead * lead))
        middle, feet = rows[row + 2] + rows[row + 4] / 2, rows[row + 3] + rows[row + 5]
        mass, first, second = mass + weight, first + weight * lead, second + weight * lead * lead
        x, x_slope = x + weight * middle, x_slope + weight * lead * middle
        y, y_slope = y + weight * feet, y_slope + weight * lead * feet
        width, height = width + weight * rows[row + 4], height + weight * rows[row + 5]
    # The ridge keeps the line level where one or two sightings are all there is.
    lever = first / (second - first * first / mass + 0.05 * mass) / mass
    x, y = x / mass - lever * (x_slope - first * x / mass), y / mass - lever * (y_slope - first * y / mass)
    width, height = width / mass, height / mass
    return x - width / 2, y - height, width, height
