"""Fitting height to position, when some of the people are children or mistakes."""

from typing import cast

import numpy as np

from tracker.arrays import Floats

TOLERANCE = 0.09
"""How far, as a share, a whole person's height strays from the likely one."""
STEEPEST = 2.5
"""The slope of height against row is a person's height over the camera's."""
TRIALS = 150


def fit_plane(
    places: Floats, heights: Floats, weights: Floats, picture_height: int, random: np.random.Generator
) -> Floats:
    """The plane through `heights` at `places` (n, 3) of x, feet and 1."""
    plane = _consensus(places, heights, weights, random)
    for _ in range(5):
        trust = weights * np.exp(-0.5 * (log_ratios(plane, places, heights) / TOLERANCE) ** 2) + 1e-12
        plane = _least_squares(places, heights, trust / trust.sum(), picture_height)
    return plane


def log_ratios(plane: Floats, places: Floats, heights: Floats) -> Floats:
    """How much taller each is than the plane says."""
    return np.log(heights / np.maximum(places @ plane, 1))


def _consensus(places: Floats, heights: Floats, weights: Floats, random: np.random.Generator) -> Floats:
    """RANSAC, for a camera that is level."""
    a, b = random.choice(len(heights), (2, TRIALS), p=weights / weights.sum())
    rise = places[a, 1] - places[b, 1]
    slopes = np.clip((heights[a] - heights[b]) * rise / (rise**2 + 1), 0, STEEPEST)
    planes = np.stack([np.zeros(TRIALS), slopes, heights[a] - slopes * places[a, 1]])
    misfits = log_ratios(planes, places, heights[:, None]) / TOLERANCE
    scores = weights @ np.exp(-0.5 * misfits**2)
    return cast(Floats, planes[:, scores.argmax()])


def _least_squares(places: Floats, heights: Floats, weights: Floats, picture_height: int) -> Floats:
    """Where the places don't settle it, the camera is level, with the horizon just above the picture."""
    centre, usual = weights @ places[:, :2], weights @ heights
    offsets = places[:, :2] - centre
    ridge = np.diag([0.3 * picture_height, 0.04 * usual]) ** 2
    usual_slopes = np.array([0, usual / (centre[1] + 0.2 * picture_height)])
    weighted = offsets.T * weights
    slopes = np.linalg.solve(weighted @ offsets + ridge, weighted @ (heights - usual) + ridge @ usual_slopes)
    slopes[1] = np.clip(slopes[1], 0, STEEPEST)
    return np.array([*slopes, usual - slopes @ centre])
