"""Lines and zones as things to stand on one side of."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias, TypeVar

import cv2
import numpy as np

from tracker.analytics.settings import Heading, enclosed_area
from tracker.arrays import Floats
from tracker.options import Point

Number = TypeVar("Number", float, Floats)
Direction: TypeAlias = str
"""A way across a line: its name if it was given one, and else its heading."""

_STEPS: dict[str, Point] = {"right": (1, 0), "left": (-1, 0), "down": (0, 1), "up": (0, -1)}
_GLANCING = 0.2
"""The sine of the least angle at which a heading still leads across a line."""
_SHORT_OF_EDGE = 0.02
"""A line that ends this near the picture's edge was drawn up to it. A share of the picture's longer side."""


class Line:
    """A counting line. Its headings are as they look in the picture, whichever end comes first."""

    def __init__(
        self,
        name: str,
        ends: tuple[Point, Point],
        names: Mapping[Heading, str] | None = None,
        size: tuple[int, int] | None = None,
    ) -> None:
        """Drawn up to the edge of a picture of `size`, it goes on: near the camera, feet are out of sight."""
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
        self._along = (x1 - x0) / self.length, (y1 - y0) / self.length
        self._reach = self._reach_towards(-1, size), self._reach_towards(+1, size)
        named = {self._way_of(heading): text.strip() for heading, text in (names or {}).items()}
        self.directions = named.get(0) or self.headings[0], named.get(1) or self.headings[1]
        if self.directions[0] == self.directions[1]:
            raise ValueError(f"both directions of line '{name}' are called '{self.directions[0]}'")

    def direction_of(self, word: str) -> Direction:
        """The direction that a name or a heading stands for. A ValueError says if it is neither."""
        return word if word in self.directions else self.directions[self._way_of(word)]

    def heading_of(self, direction: Direction) -> Heading:
        return self.headings[self.directions.index(direction)]

    def offset(self, x: Number, y: Number) -> Number:
        """The distance from the endless line, positive on the side that the normal points to."""
        return (x - self.middle[0]) * self.normal[0] + (y - self.middle[1]) * self.normal[1]

    def is_passed_between_ends(self, before: tuple[Number, Number], after: tuple[Number, Number]) -> Any:
        """Whether steps from one side to the other go through the line, and not round it."""
        start, end = self.offset(*before), self.offset(*after)
        x, y = (before[n] + start / (start - end) * (after[n] - before[n]) - self.middle[n] for n in (0, 1))
        along = x * self._along[0] + y * self._along[1]
        return (self._reach[0] <= along) & (along <= self._reach[1])

    def anchor(self, size: tuple[int, int]) -> Point | None:
        """The highest point that a picture of this size shows, where a name can go. None if it shows none."""
        return _highest_shown([self.ends], size)

    def _reach_towards(self, sign: int, size: tuple[int, int] | None) -> float:
        if size:
            further = sign * (self.length / 2 + _SHORT_OF_EDGE * max(size))
            if not all(0 <= self.middle[n] + further * self._along[n] <= size[n] for n in (0, 1)):
                return sign * math.inf
        return sign * self.length / 2

    def _way_of(self, heading: str) -> int:
        """A slanted line takes all four headings, so its names survive when it is turned a little."""
        x, y = _STEPS.get(heading, (0, 0))
        across = x * self.normal[0] + y * self.normal[1]
        if abs(across) < _GLANCING:
            raise ValueError(f"line '{self.name}' is crossed {' and '.join(self.headings)}, not '{heading}'")
        return int(across < 0)


class Zone:
    """An area of the ground."""

    def __init__(self, name: str, corners: tuple[Point, ...], size: tuple[int, int] | None = None) -> None:
        """Drawn down to the lower edge of a picture of `size`, it goes on below, as a line does."""
        self.name = name
        self.corners = corners
        self._border = _going_on_below(corners, size) if size else corners
        self._polygon = np.array(self._border, np.float32)
        self.core = enclosed_area(corners) / sum(math.dist(*edge) for edge in _edges(corners)) / 2
        """A depth that whoever walks through will reach: a quarter of the width of a long strip."""

    def depth(self, x: float, y: float) -> float:
        """The distance from the border, positive inside."""
        return cv2.pointPolygonTest(self._polygon, (x, y), True)

    def holds(self, depth: Number, margin: Number, was_inside: bool) -> Any:
        """Whether feet at this depth are inside. They must pass the border by a margin, either way."""
        return depth >= -margin if was_inside else (depth > margin) | (depth > self.core)

    def depths(self, x: Floats, y: Floats, within: float = 0) -> Floats:
        """`depth` for many points at once. Those further out than `within` may be given as −∞."""
        (left, top), (right, bottom) = self._polygon.min(axis=0) - within, self._polygon.max(axis=0) + within
        near = np.flatnonzero((x >= left) & (x <= right) & (y >= top) & (y <= bottom))
        depths, x, y = np.full(len(x), -np.inf), x[near], y[near]
        squares, inside = np.full(len(near), np.inf), np.zeros(len(near), bool)
        for (x0, y0), (x1, y1) in _edges(self._border):
            dx, dy, across, down = x - x0, y - y0, x1 - x0, y1 - y0
            share = np.clip((dx * across + dy * down) / (across**2 + down**2 or 1), 0, 1)
            squares = np.minimum(squares, (dx - share * across) ** 2 + (dy - share * down) ** 2)
            inside ^= ((y < y0) != (y < y1)) & ((dx * down < dy * across) == (down > 0))
        depths[near] = np.where(inside, 1, -1) * np.sqrt(squares)
        return depths

    def anchor(self, size: tuple[int, int]) -> Point | None:
        """The highest point that a picture of this size shows, where a name can go. None if it shows none."""
        if self.depth(0, 0) > 0:
            return 0, 0
        return _highest_shown(_edges(self.corners), size)


def _edges(corners: tuple[Point, ...]) -> Iterable[tuple[Point, Point]]:
    return zip(corners, corners[1:] + corners[:1], strict=True)


def _going_on_below(corners: tuple[Point, ...], size: tuple[int, int]) -> tuple[Point, ...]:
    """Wherever the border comes down to the picture's lower edge, it drops straight on from there."""
    edge, far = size[1] - _SHORT_OF_EDGE * max(size), 3 * size[1]
    if not min(y for _, y in corners) < edge:
        return corners
    border: list[Point] = []
    for (x0, y0), (x1, y1) in _edges(corners):
        if y0 < edge:
            border.append((x0, y0))
        if (y0 < edge) != (y1 < edge):
            x = x0 + (x1 - x0) * (edge - y0) / (y1 - y0)
            border += [(x, edge), (x, far)] if y0 < edge else [(x, far), (x, edge)]
    return tuple(border)


def _highest_shown(edges: Iterable[tuple[Point, Point]], size: tuple[int, int]) -> Point | None:
    shown: list[Point] = []
    for edge in edges:
        start, end = ((round(x), round(y)) for x, y in edge)
        is_shown, *ends = cv2.clipLine((0, 0, size[0] + 1, size[1] + 1), start, end)
        shown += [(x, y) for x, y in ends if is_shown]
    return min(shown, key=lambda point: point[::-1], default=None)
