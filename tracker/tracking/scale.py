"""The scene's priors: how tall a person is at each place in the picture, and what shape they have."""

from typing import NamedTuple, TypeVar, cast

import numpy as np

from tracker.arrays import Floats, Plane

Number = TypeVar("Number", float, Floats)


class Scale(NamedTuple):
    """On flat ground, height in the picture is linear in the position of the feet."""

    plane: Floats
    """Height = plane · (x, row of the feet, 1)."""
    least_height: float
    """The plane is not trusted below this: near the horizon any scrap would pass for a person."""
    usual_height: float
    foreshortening: float
    """Times a height: how fast a step toward the camera moves the feet, against a step sideways."""
    aspect: float
    """The usual width of a person's box over its height."""
    thickness: float
    """A person's usual area over their squared height."""
    silhouette: Floats
    occupancy: Plane

    def height_at(self, x: Number, feet: Number) -> Number:
        return cast(
            Number, np.maximum(self.plane[0] * x + self.plane[1] * feet + self.plane[2], self.least_height)
        )

    def heights_for(self, boxes: Floats) -> Floats:
        """The likely height of someone who stands at the bottom of each box."""
        by_x, by_row, rest = self.plane.tolist()
        return cast(Floats, np.maximum(boxes.dot((by_x / 2, 0, by_x / 2, by_row)) + rest, self.least_height))

    def people_in(self, areas: Floats, boxes: Floats) -> Floats:
        """Each blob's area, in people."""
        return areas / (self.thickness * self.heights_for(boxes) ** 2)
