"""Lines and zones as things to stand on one side of."""

import math
from collections.abc import Iterable
from typing import Literal, TypeAlias

import cv2
import numpy as np

from tracker.analytics.settings import enclosed_area
from tracker.options import Point

Direction: TypeAlias = Literal["right", "left", "down", "up"]


class Line:
    """A counting line. Its directions are named as they look in the picture, whichever end comes first."""

    def __init__(self, name: str, ends: tuple[Point, Point]) -> None:
        self.name = name
        self.ends = ends
        (x0, y0), (x1, y1) = ends
        self.middle = (x0 + x1) / 2, (y0 + y1) / 2
        self.length = math.dist(*ends)
        across_x, across_y = (y1 - y0) / self.length, (x0 - x1) / self.length
        upright = abs(across_x) >= abs(across_y)
        sign = math.copysign(1, across_x if upright else across_y)
        self.normal = sign * across_x, sign * across_y
        self.directions: tuple[Direction, Direction] = ("right", "left") if upright else ("down", "up")
        """Along the normal, and against it."""

    def offset(self, x: float, y: float) -> float:
        """The distance from the endless line, positive on the side that the normal points to."""
        return (x - self.middle[0]) * self.normal[0] + (y - self.middle[1]) * self.normal[1]

    def is_passed_between_ends(self, before: Point, after: Point) -> bool:
        """Whether a step from one side to the other goes through the line, and not round it."""
        start, end = self.offset(*before), self.offset(*after)
        share = start / (start - end) if start != end else 0.0
        meeting = before[0] + share * (after[0] - before[0]), before[1] + share * (after[1] - before[1])
        return math.dist(meeting, self.middle) <= self.length / 2

    def anchor(self, size: tuple[int, int]) -> Point | None:
        """The highest point that a picture of this size shows, where a name can go. None if it shows none."""
        return _highest_shown([self.ends], size)


class Zone:
    """An area of the ground."""

    def __init__(self, name: str, corners: tuple[Point, ...]) -> None:
        self.name = name
        self.corners = corners
        self._polygon = np.array(corners, np.float32)
        self.core = enclosed_area(corners) / cv2.arcLength(self._polygon, closed=True) / 2
        """A depth that whoever walks through will reach: a quarter of the width of a long strip."""

    def depth(self, x: float, y: float) -> float:
        """The distance from the border, positive inside."""
        return cv2.pointPolygonTest(self._polygon, (x, y), True)

    def anchor(self, size: tuple[int, int]) -> Point | None:
        """The highest point that a picture of this size shows, where a name can go. None if it shows none."""
        if self.depth(0, 0) > 0:
            return 0, 0
        return _highest_shown(zip(self.corners, self.corners[1:] + self.corners[:1], strict=True), size)


def _highest_shown(edges: Iterable[tuple[Point, Point]], size: tuple[int, int]) -> Point | None:
    shown: list[Point] = []
    for edge in edges:
        start, end = ((round(x), round(y)) for x, y in edge)
        is_shown, *ends = cv2.clipLine((0, 0, size[0] + 1, size[1] + 1), start, end)
        shown += [(x, y) for x, y in ends if is_shown]
    return min(shown, key=lambda point: point[::-1], default=None)
