"""The scene as the page holds it: one list of shapes, in the order in which they are shown."""

from collections import Counter
from typing import Literal

import msgspec

from pipelines.config.loading import MOST_SHAPES, Changes
from pipelines.errors import Failure
from tracker.analytics.settings import enclosed_area, parse_lines, parse_zones
from tracker.options import Point

LONGEST_NAME = 100


class Shape(msgspec.Struct, frozen=True):
    kind: Literal["line", "zone", "exclude"]
    name: str
    """Empty for an excluded area."""
    points: tuple[Point, ...]


def shapes_of(scene: Changes) -> list[Shape]:
    entries = [
        *(("line", name, points) for name, points in scene.get("lines", {}).items()),
        *(("zone", name, points) for name, points in scene.get("zones", {}).items()),
        *(("exclude", "", points) for points in scene.get("exclude", ())),
    ]
    return [msgspec.convert({"kind": kind, "name": name, "points": at}, Shape) for kind, name, at in entries]


def scene_from(shapes: list[Shape], before: list[Shape]) -> Changes:
    """The settings for these shapes, or a `Failure` that says what is wrong with one."""
    for kind, count in Counter(shape.kind for shape in shapes).items():
        if count > max(MOST_SHAPES, sum(shape.kind == kind for shape in before)):
            raise Failure(f"a scene may have {MOST_SHAPES} shapes of each kind")
    excluded = [shape.points for shape in shapes if shape.kind == "exclude"]
    if not all(enclosed_area(corners) for corners in excluded):
        raise Failure("an excluded area must enclose something")
    try:
        lines, zones = parse_lines(_named(shapes, "line")), parse_zones(_named(shapes, "zone"))
    except ValueError as error:
        raise Failure(str(error)) from None
    return {"lines": lines, "zones": zones, "exclude": excluded}


def _named(shapes: list[Shape], kind: str) -> dict[str, tuple[Point, ...]]:
    named = {}
    for shape in (shape for shape in shapes if shape.kind == kind):
        if not 0 < len(shape.name) <= LONGEST_NAME:
            raise Failure(f"a {kind} needs a name of 1 to {LONGEST_NAME} characters")
        if shape.name in named:
            raise Failure(f"there is a {kind} called {shape.name!r} already")
        named[shape.name] = shape.points
    return named
