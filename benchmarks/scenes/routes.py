"""Movement along timed waypoints."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from benchmarks.scenes.view import View

Waypoint: TypeAlias = tuple[float, float, float]
"""A time in seconds, then the x and y of the feet as fractions of the picture."""

_TURN_SECONDS = 0.4


class Pose(NamedTuple):
    """Where a mover is on its route. Distances are in people's heights."""

    x: float
    y: float
    heading: float
    travelled: float
    speed: float


class Route:
    """Straight stretches between waypoints, each at a steady pace."""

    def __init__(self, waypoints: Sequence[Waypoint], view: View, aspect: float) -> None:
        self.times, self.xs, self.ys = np.array(waypoints, dtype=float).T
        if len(self.times) < 2 or (np.diff(self.times) <= 0).any():
            raise ValueError("a route needs two or more waypoints, at rising times")
        heights = view.height((self.ys[1:] + self.ys[:-1]) / 2)
        steps = (np.diff(self.xs) * aspect + 1j * np.diff(self.ys) / view.foreshortening) / heights
        self.travelled = np.concatenate([[0], np.cumsum(abs(steps))])
        # Whoever stands keeps facing as on their last move, or as on their first if they have made none.
        moves = np.flatnonzero(steps)
        if moves.size:
            steps = steps[moves[np.maximum(np.cumsum(steps != 0) - 1, 0)]]
        self.headings = np.unwrap(np.angle(steps)) if moves.size else np.full(len(steps), math.pi / 2)

    def pose(self, time: float) -> Pose | None:
        """None before the first waypoint and after the last."""
        if not self.times[0] <= time <= self.times[-1]:
            return None
        # Heading and speed are averaged over a moment, so that nobody snaps round at a waypoint.
        edges = np.clip(self.times, time - _TURN_SECONDS / 2, time + _TURN_SECONDS / 2)
        shares = np.diff(edges) / (edges[-1] - edges[0])
        speeds = np.diff(self.travelled) / np.diff(self.times)
        x, y, travelled = (float(np.interp(time, self.times, v)) for v in (self.xs, self.ys, self.travelled))
        return Pose(x, y, float(shares @ self.headings), travelled, float(shares @ speeds))
