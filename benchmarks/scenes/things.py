"""What is not a person: cars that move, and props that stand in the way."""

import math
from dataclasses import dataclass

import numpy as np

from benchmarks.scenes.routes import Pose, Waypoint
from benchmarks.scenes.view import Colour, Part, View

_PAINTS = [(44, 40, 170), (140, 76, 30), (222, 222, 220), (44, 42, 42), (60, 170, 214)]


class Car:
    """A car that is there from its first waypoint to its last. Repeat a place to park it."""

    def __init__(self, *waypoints: Waypoint) -> None:
        self.waypoints = waypoints

    def parts(self, pose: Pose, view: View, looks: np.random.Generator) -> list[Part]:
        paint = _PAINTS[looks.integers(len(_PAINTS))]
        turn = np.linspace(0, math.tau, 14, endpoint=False)
        tyre = 0.18 * np.stack([np.cos(turn), np.zeros_like(turn), 1 + np.sin(turn)], axis=-1)
        axles = np.array([[[ahead, side, 0]] for ahead in (-0.72, 0.72) for side in (-0.48, 0.48)])
        places, _ = view.project(tyre + axles, pose.heading)
        _, sides = view.project(axles[:, 0] * (0, 1, 0), pose.heading)
        wheels = [Part(places[index], (26, 26, 28)) for index in np.argsort(sides)]
        body = _block(view, pose.heading, (2.3, 0.96), (0.14, 0.52), paint, paint)
        cabin = _block(view, pose.heading, (1.5, 0.9), (0.52, 0.82), (84, 68, 56), paint, taper=0.7)
        return wheels[:2] + body + wheels[2:] + cabin


@dataclass(frozen=True)
class Crate:
    """A block that hides whoever is behind it, and is taken away at `until`. Sizes are in people's heights.

    Long and low, it is a wall that hides legs.
    """

    x: float
    y: float
    width: float = 0.6
    height: float = 0.55
    until: float = math.inf
    colour: Colour = (52, 96, 150)

    def parts(self, view: View) -> list[Part]:
        plan = (self.width, min(self.width, 0.4))
        return _block(view, 0, plan, (0, self.height), self.colour, self.colour)


@dataclass(frozen=True)
class Pole(Crate):
    """A post with its foot at (x, y). One of width 0.5 hides a person altogether."""

    width: float = 0.09
    height: float = 2.6
    colour: Colour = (92, 98, 90)


def _block(
    view: View,
    heading: float,
    plan: tuple[float, float],
    levels: tuple[float, float],
    sides: Colour,
    lid: Colour,
    taper: float = 1,
) -> list[Part]:
    """The faces of a box whose length and width are `plan`, between two heights; farthest first."""
    corners = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1)]) * plan / 2
    floor = np.column_stack([corners, np.full(4, levels[0])])
    roof = np.column_stack([corners * (taper, 1), np.full(4, levels[1])])
    walls = np.stack([floor, roof, np.roll(roof, 1, axis=0), np.roll(floor, 1, axis=0)], axis=1)
    places, nearness = view.project(walls, heading)
    shades = np.outer((0.85, 0.7, 0.85, 0.7), sides)
    faces = [Part(places[index], tuple(shades[index])) for index in np.argsort(nearness.sum(axis=1))]
    return [*faces, Part(view.project(roof, heading)[0], lid)]
