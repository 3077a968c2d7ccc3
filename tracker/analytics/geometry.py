"""Lines and zones as things to stand on one side of."""

import math
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import cv2
import numpy as np

from tracker.analytics.settings import Heading, enclosed_area
from tracker.options import Point

Direction: TypeAlias = str
"""A way across a line: its name if it was given one, and else its heading."""

_STEPS: dict[str, Point] = {"right": (1, 0), "left": (-1, 0), "down": (0, 1), "up": (0, -1)}
_GLANCING = 0.2
"""The sine of the least angle at which a heading still leads across a line."""


class Line:
    """A counting line. Its headings are as they look in the picture, whichever end comes first."""

    def __init__(
        self, name: str, ends: tuple[Point, Point], names: Mapping[Heading, str] | None = None
    ) -> None:
        self.name = name
        self.ends = ends
        (x0, y0), (x1, y1) = ends
        self.middle = (x0 + x1) / 2, (y0 + y1) / 2
        self.length = math.dist(*ends)
        across_x, across_y = (y1 - y0) / self.length, (x0 - x1) / self.length
        upright = abs(across_x) >= abs(across_y)
        sign = math.copysign(1, across_x if upright else across_y)
        self.normal = sign * across_x, sign * across_y
        self.headings: tuple[Heading, Heading] = ("right", "left") if upright else ("down", "up")
        """Along the normal, and against it."""
        named = {self._way_of(heading): text.strip() for heading, text in (names or {}).items()}
        self.directions = named.get(0) or self.headings[0], named.get(1) or self.headings[1]
        if self.directions[0] == self.directions[1]:
            raise ValueError(f"both directions of line '{name}' are called '{self.directions[0]}'")

    def direction_of(self, word: str) -> Direction:
        """The direction that a name or a heading stands for. A ValueError says if it is neither."""
        return word if word in self.directions else self.directions[self._way_of(word)]

    def heading_of(self, direction: Direction) -> Heading:
        return self.headings[self.directions.index(direction)]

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

    def _way_of(self, heading: str) -> int:
        """A slanted line takes all four headings, so its names survive when it is turned a little."""
        x, y = _STEPS.get(heading, (0, 0))
        across = x * self.normal[0] + y * self.normal[1]
        if abs(across) < _GLANCING:
            raise ValueError(f"line '{self.name}' is crossed {' and '.join(self.headings)}, not '{heading}'")
        return int(across < 0)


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
