"""Where the camera stands, and how that turns bodies into flat shapes."""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from tracker.arrays import Floats

Colour: TypeAlias = tuple[float, float, float]
"""Blue, green, red."""


class Part(NamedTuple):
    """A convex polygon of one colour, in people's heights from where its owner stands, y downwards."""

    polygon: Floats
    colour: Colour


@dataclass(frozen=True, slots=True)
class View:
    """A camera over flat ground. Rows and heights are fractions of the picture's height."""

    top_height: float
    """Height of a person with their feet on the top row; negative when the horizon is in view."""
    bottom_height: float
    tilt: float
    """Degrees below the horizontal."""
    wall: float
    """The row where the ground meets the buildings."""

    def height(self, row: float | Floats) -> Floats:
        """The height of an average person whose feet are on this row."""
        return np.maximum(self.top_height + (self.bottom_height - self.top_height) * row, 0.01)

    @property
    def foreshortening(self) -> float:
        """Rows covered by a step towards the camera, over the columns covered by a step across."""
        return math.sin(math.radians(self.tilt))

    def project(self, points: Floats, heading: float) -> tuple[Floats, Floats]:
        """Turn (..., 3) points, given as forward, sideways and up, into (..., 2) places and their nearness.

        At heading 0 the body faces right, and at a quarter turn it faces the camera.
        """
        forward, sideways, up = np.moveaxis(points, -1, 0)
        across = forward * math.cos(heading) - sideways * math.sin(heading)
        towards = forward * math.sin(heading) + sideways * math.cos(heading)
        upright = math.cos(math.radians(self.tilt))
        down = towards * self.foreshortening - up * upright
        return np.stack([across, down], axis=-1), towards * upright + up * self.foreshortening

    def shadow(self, polygon: Floats) -> Floats:
        """Lay a part on the ground, as a sun high on the left does."""
        overhead = self.foreshortening**2
        shear = np.array([[1, 0], [-0.55 * (1 - overhead), 0.12 + 0.88 * overhead]])
        return polygon @ shear + (0.12 * overhead, 0)


ELEVATED = View(top_height=0.10, bottom_height=0.30, tilt=18, wall=0.3)
DISTANT = View(top_height=0.04, bottom_height=0.10, tilt=25, wall=0.12)
"""Room for hundreds of people."""
EYE_LEVEL = View(top_height=-0.36, bottom_height=0.68, tilt=8, wall=0.55)
OVERHEAD = View(top_height=0.55, bottom_height=0.55, tilt=90, wall=0)
