"""The scene as the shape editor holds it: one list of shapes, in the order in which they are shown."""

from collections import Counter
from typing import Literal

import msgspec

from pipelines.config.loading import MOST_SHAPES, Changes
from pipelines.errors import Failure
from pipelines.formats.scene_file import excluded_by_name
from tracker.analytics.settings import enclosed_area, parse_lines, parse_zones
from tracker.options import Point

LONGEST_NAME = 100


class Shape(msgspec.Struct, frozen=True):
    kind: Literal["line", "zone", "exclude"]
    name: str
    points: tuple[Point, ...]


def shapes_of(scene: Changes) -> list[Shape]:
    entries = [
        *(("line", name, points) for name, points in scene.get("lines", {}).items()),
        *(("zone", name, points) for name, points in scene.get("zones", {}).items()),
        *(("exclude", name, points) for name, points in excluded_by_name(scene).items()),
    ]
    return [msgspec.convert({"kind": kind, "name": name, "points": at}, Shape) for kind, name, at in entries]


def scene_from(shapes: list[Shape], before: list[Shape]) -> Changes:
    """The settings for these shapes, or a `Failure` that says what is wrong with one."""
    for kind, count in Counter(shape.kind for shape in shapes).items():
        if count > max(MOST_SHAPES, sum(shape.kind == kind for shape in before)):
            raise Failure(f"a scene may have {MOST_SHAPES} shapes of each kind")
    excluded = _named(shapes, "exclude")
    if not all(enclosed_area(corners) for corners in excluded.values()):
        raise Failure("an excluded area must enclose something")
    try:
        lines, zones = parse_lines(_named(shapes, "line")), parse_zones(_named(shapes, "zone"))
    except ValueError as error:
        raise Failure(str(error)) from None
    return {"lines": lines, "zones": zones, "exclude": [*excluded.values()], "exclude_names": [*excluded]}


def _named(shapes: list[Shape], kind: str) -> dict[str, tuple[Point, ...]]:
    named, noun = {}, "an excluded area" if kind == "exclude" else f"a {kind}"
    for shape in (shape for shape in shapes if shape.kind == kind):
        if not 0 < len(shape.name) <= LONGEST_NAME:
            raise Failure(f"{noun} needs a name of 1 to {LONGEST_NAME} characters")
        if shape.name in named:
            raise Failure(f"there is {noun} called {shape.name!r} already")
        named[shape.name] = shape.points
    return named
