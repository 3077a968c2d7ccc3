"""Bodies as capsules and flat faces, and the camera that projects them. Lengths are in people's heights."""

import math
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple, Self

import numpy as np

from tracker.arrays import Floats

Colour = tuple[float, float, float]
"""Y, U and V."""
Point = tuple[float, float, float]
"""Forward, sideways and up."""

MOUNTS = {
    (-8, 15, 3, 2, 12): 30,  # eye level
    (10, 40, 6, 2, 12): 28,  # on a wall or a pole
    (35, 60, 15, 1.8, 6): 12,  # high in a corner
    (30, 75, 80, 2, 6): 15,  # a fisheye, under which people lean away from the middle
    (60, 90, 180, 2, 5): 9,  # on a ceiling
    (70, 90, 180, 1.25, 2): 6,  # over a door
}
"""Least and most pitch, the deviation of roll, least and most distance; and how common each is."""


class Part(NamedTuple):
    """A capsule between two points, or with no radius the convex hull of several."""

    points: slice
    radius: float
    colour: Colour
    is_boxed: bool
    """Whether it counts toward the body's box, as a suitcase doesn't."""


@dataclass
class Solid:
    label: str
    points: list[Point] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)

    def add(self, colour: Colour, radius: float, *points: Point, is_boxed: bool = True) -> None:
        first = len(self.points)
        self.parts.append(Part(slice(first, first + len(points)), radius, colour, is_boxed))
        self.points += points

    def add_block(self, colour: Colour, low: Point, high: Point, is_boxed: bool = True) -> None:
        xs, ys, zs = zip(low, high, strict=True)
        self.add(colour, 0, *((x, y, z) for x in xs for y in ys for z in zs), is_boxed=is_boxed)


class Camera(NamedTuple):
    pitch: float
    """Radians below the horizontal."""
    roll: float
    stretch: float
    """Of widths: many recorders' pixels aren't square."""
    distance: float

    @classmethod
    def any(cls, random: Random) -> Self:
        *pitches, roll, nearest, furthest = random.choices(list(MOUNTS), list(MOUNTS.values()))[0]
        angles = random.uniform(*pitches), random.gauss(0, roll)
        return cls(
            *map(math.radians, angles), math.exp(random.gauss(0, 0.1)), random.uniform(nearest, furthest)
        )

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        """Points (n, 3) of across, toward and up, as places (n, 2) and their magnifications."""
        sin, cos = math.sin(self.pitch), math.cos(self.pitch)
        view = points @ np.array([[1, 0, 0], [0, sin, cos], [0, -cos, sin]])
        zoom = self.distance / np.maximum(self.distance - view[:, 2], (0.6 - 0.3 * sin) * self.distance)
        sin, cos = math.sin(self.roll), math.cos(self.roll)
        return view[:, :2] * zoom[:, None] @ np.array(
            [[cos * self.stretch, sin], [-sin * self.stretch, cos]]
        ), zoom


def turned(points: list[Point], heading: float) -> Floats:
    sin, cos = math.sin(heading), math.cos(heading)
    return np.array(points) @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def any_colour(random: Random, dark: float = 0.4) -> Colour:
    """With the chance `dark` it is nearly black, as so many clothes are."""
    if random.random() < dark:
        return random.uniform(18, 65), random.gauss(128, 3), random.gauss(128, 3)
    vivid = random.choice((2, 6, 22))
    return random.uniform(35, 230), random.gauss(128, vivid), random.gauss(128, vivid)


def shaded(colour: Colour, gain: float) -> Colour:
    return 16 + (colour[0] - 16) * gain, colour[1], colour[2]
