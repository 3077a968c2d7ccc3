"""What CVAT shows after importing a file: a slow, literal model that shares no code with the exporter.

It follows `TrackManager.get_interpolated_shapes` in CVAT's `cvat/apps/dataset_manager/annotation.py`.
"""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from math import dist
from pathlib import Path
from typing import TypeAlias
from xml.etree import ElementTree

Points: TypeAlias = list[tuple[float, ...]]


def shown_polygons(path: Path) -> dict[tuple[int, int], Points]:
    """The polygon of each (frame, track), from the keyframes alone."""
    root = ElementTree.parse(path).getroot()
    frame_count = int(root.findtext("meta/task/size"))
    shown = {}
    for track in root.iter("track"):
        keys = [shape for shape in track if shape.get("keyframe") == "1"]
        for key, following in pairwise([*keys, None]):
            if key.get("outside") == "1":
                continue
            start = int(key.get("frame"))
            stop = frame_count if following is None else int(following.get("frame"))
            first, last = _points(key), _points(key if following is None else following)
            for frame in range(start, stop):
                share = (frame - start) / (stop - start)
                shown[frame, int(key.findtext("attribute"))] = between(first, last, share) if share else first
    return shown


def between(first: Points, last: Points, share: float) -> Points:
    """The polygon at `share` of the way from one keyframe to the next."""
    first, last = [*first, first[0]], [*last, last[0]]
    polygon = []
    for ours, theirs in _bunches(first, last):
        moved = [_mix(first[one], last[other], share) for one in ours for other in theirs]
        side = [first[one] for one in ours] if len(ours) > 1 else [last[other] for other in theirs]
        least = sum(dist(*edge) for edge in pairwise(side)) / (2 * len(side))
        kept = moved[:1]
        for point in moved[1:-1]:
            if dist(kept[-1], point) >= least:
                kept.append(point)
        kept += moved[1:][-1:]
        polygon += [_mix(*kept, 0.5)] if len(kept) == 2 and dist(*kept) < least else kept
    return polygon[:-1]


def _bunches(first: Points, last: Points) -> Iterator[tuple[list[int], list[int]]]:
    """Vertices of each polygon that turn into each other. On one side there is always just one."""
    ours, theirs = _shares(first), _shares(last)
    nearest = [_nearest(theirs, share) for share in ours]
    adopted = {other: _nearest(ours, share) for other, share in enumerate(theirs) if other not in nearest}
    partners = [
        sorted([other, *(orphan for orphan, parent in adopted.items() if parent == one)])
        for one, other in enumerate(nearest)
    ]
    start = 0
    for one in range(1, len(first) + 1):
        if one == len(first) or len(partners[one]) > 1 or partners[one] != partners[start]:
            yield list(range(start, one)), partners[start]
            start = one


def _points(shape: ElementTree.Element) -> Points:
    return [tuple(map(float, pair.split(","))) for pair in shape.get("points").split(";")]


def _shares(points: Points) -> list[float]:
    lengths = [0, *accumulate(dist(*edge) for edge in pairwise(points))]
    return [length / lengths[-1] for length in lengths]


def _nearest(values: list[float], wanted: float) -> int:
    return min(range(len(values)), key=lambda place: abs(values[place] - wanted))


def _mix(one: tuple[float, ...], other: tuple[float, ...], share: float) -> tuple[float, ...]:
    return tuple(a + (b - a) * share for a, b in zip(one, other, strict=True))
