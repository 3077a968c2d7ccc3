"""From pixels to metres: the homography of flat ground, fitted to points that the user has measured."""

from collections.abc import Sequence
from itertools import combinations
from typing import cast

import cv2
import numpy as np

from tracker.analytics.settings import GroundPoint, enclosed_area
from tracker.arrays import Flags, Floats, Plane
from tracker.options import Point

MOST_POINTS = 100
SPEED_WINDOW = 1.0
"""Seconds over which a speed is taken. It holds two steps, so the swing of the legs cancels."""

_THINNEST = 0.01
"""Points are in a row if they stray from it by less than this share of its length."""
_WORST_MISFIT = 0.1
"""As a share of the distance across all the points."""
_FURTHEST = 20.0
"""Times as far from the camera as the furthest point. Nearer the horizon, a pixel is many metres."""


class Ground:
    """Made from four or more `[x, y, X, Y]`: pixels, then metres. A ValueError says why they won't do."""

    def __init__(self, points: Sequence[GroundPoint]) -> None:
        if not 4 <= len(points) <= MOST_POINTS:
            raise ValueError(f"ground needs 4 to {MOST_POINTS} points, not {len(points)}")
        table = np.array(points, float)
        if table.shape[1:] != (4,) or not np.isfinite(table).all():
            raise ValueError("each point of ground is four numbers: x and y in pixels, X and Y in metres")
        pixels, self.measured = table[:, :2], table[:, 2:]
        _check_spread(pixels, "in the picture")
        _check_spread(self.measured, "on the ground")
        self._origin = self.measured.mean(axis=0)  # OpenCV fits in float32, too coarse for a national grid
        matrix, _ = cv2.findHomography(pixels, self.measured - self._origin)
        nearness = np.zeros(1) if matrix is None else pixels @ matrix[2, :2] + matrix[2, 2]
        if not ((nearness > 0).all() or (nearness < 0).all()):
            raise ValueError(
                "no camera sees flat ground like that: check that each pixel has its own point's metres"
            )
        self._matrix = matrix / nearness[np.abs(nearness).argmin()]
        self.misfits: Floats = np.hypot(*(self.locate(pixels) - self.measured).T)
        """The metres between where each point was said to be and where the fit puts it."""
        if self.misfits.max() > _WORST_MISFIT * np.hypot(*np.ptp(self.measured, axis=0)):
            raise ValueError(
                f"the points of ground lie on no one plane: they are off by up to {self.misfits.max():.2f} m"
            )

    @property
    def misfit(self) -> float | None:
        """The root mean square of the `misfits`. None for four points, which always fit."""
        return float(np.sqrt(np.mean(self.misfits**2))) if len(self.misfits) > 4 else None

    def locate(self, pixels: Plane | Floats) -> Floats:
        """The metres of (n, 2) points of the ground. NaN for those near the horizon or above it."""
        x, y, nearness = self._matrix[:, :2] @ np.asarray(pixels, float).T + self._matrix[:, 2:]
        nearness[nearness < 1 / _FURTHEST] = np.nan
        return cast(Floats, np.column_stack([x / nearness, y / nearness]) + self._origin)

    def area(self, corners: Sequence[Point]) -> float:
        """In square metres. NaN if it reaches the horizon."""
        return enclosed_area(tuple(map(tuple, (self.locate(np.array(corners)) - self._origin).tolist())))

    @property
    def is_mirrored(self) -> bool:
        """Whether Y is a quarter turn clockwise from X when seen from above, unlike on a map."""
        return bool(np.linalg.det(self._matrix) > 0)


def check_ground(points: Sequence[GroundPoint]) -> float | None:
    """The misfit in metres, or None for four points. A ValueError says why the points can't be used."""
    return Ground(points).misfit


def speeds(times: Floats, places: Floats, begins: Flags | None = None) -> Floats:
    """At each of a walk's rising times, from where it is half a `SPEED_WINDOW` before and after.

    The window is cut short by the walk's ends, and a walk of one frame has the speed NaN.
    Several walks may follow one another, each from a step that `begins`.
    """
    begins = np.arange(len(times)) == 0 if begins is None else begins
    times = np.where(begins, SPEED_WINDOW, np.diff(times, prepend=0)).cumsum()
    walk, firsts = begins.cumsum() - 1, np.flatnonzero(begins)
    ends = times[firsts][walk], times[np.roll(firsts, -1) - 1][walk]
    before, after = (np.clip(times + half * SPEED_WINDOW, *ends) for half in (-0.5, 0.5))
    x, y = (np.interp(after, times, axis) - np.interp(before, times, axis) for axis in places.T)
    return cast(Floats, np.hypot(x, y) / np.where(after > before, after - before, np.nan))


def _check_spread(points: Floats, where: str) -> None:
    """A plane is fixed by four points of which no three are in a row. Any others may be."""
    for (m, first), (n, second) in combinations(enumerate(points.tolist(), 1), 2):
        if first == second:
            raise ValueError(f"points {m} and {n} of ground are at the same place {where}")
    for left_out in range(len(points)):
        rest = np.delete(points, left_out, axis=0)
        length, width = np.linalg.svd(rest - rest.mean(axis=0), compute_uv=False)
        if width < _THINNEST * length:
            which = "three of the four points" if len(points) == 4 else "all but one of the points"
            raise ValueError(f"{which} of ground are in a row {where}: spread them round the floor")
