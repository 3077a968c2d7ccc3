"""The lines and zones of a scene, and how firmly they must be crossed."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

import msgspec

from tracker.options import Options, Point, Share

Lines: TypeAlias = dict[str, tuple[Point, Point]]
Zones: TypeAlias = dict[str, tuple[Point, ...]]
GroundPoint: TypeAlias = tuple[float, float, float, float]
Heading: TypeAlias = Literal["right", "left", "down", "up"]


class CountingSettings(Options, frozen=True):
    """How crossings and visits are told from jitter."""

    margin: Share = 0.07
    """How far the feet must get past a line or a zone's border, as a fraction of the person's height."""
    directions: dict[str, dict[Heading, str]] = msgspec.field(default_factory=dict)
    """Names for the ways across lines, as {LINE: {right: in, left: out}}. A flat line has down and up."""


def parse_lines(written: object) -> Lines:
    """Check `{NAME: [[x, y], [x, y]]}`. A ValueError names the faulty line."""
    lines: Lines = {}
    for name, points in _named_points(written, "line").items():
        if len(points) != 2:
            raise ValueError(f"line '{name}' needs two points, not {len(points)}")
        if points[0] == points[1]:
            raise ValueError(f"line '{name}' begins and ends at the same point")
        lines[name] = (points[0], points[1])
    return lines


def parse_zones(written: object) -> Zones:
    """Check `{NAME: [[x, y], ...]}`. A ValueError names the faulty zone."""
    zones = _named_points(written, "zone")
    for name, corners in zones.items():
        if len(corners) < 3:
            raise ValueError(f"zone '{name}' needs three points or more, not {len(corners)}")
        if not enclosed_area(corners):
            raise ValueError(f"zone '{name}' encloses nothing: list its corners in order round the border")
    return zones


def enclosed_area(corners: tuple[Point, ...]) -> float:
    """By the shoelace formula."""
    edges = zip(corners, corners[1:] + corners[:1], strict=True)
    return abs(sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in edges)) / 2


def _named_points(written: object, kind: str) -> dict[str, tuple[Point, ...]]:
    if written is None:  # a heading with nothing under it
        return {}
    if not isinstance(written, Mapping):
        raise ValueError(f"each {kind} needs a name: write {kind}s: {{NAME: [[x, y], [x, y], ...]}}")
    named = {}
    for name, points in written.items():
        try:
            named[str(name)] = msgspec.convert(points, tuple[Point, ...])
        except msgspec.ValidationError as error:
            raise ValueError(f"{kind} '{name}' must be a list of [x, y] points: {error}") from None
    return named
