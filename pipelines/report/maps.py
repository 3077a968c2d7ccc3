"""The scene, with people's paths and with a heat map."""

from collections.abc import Sequence
from contextlib import closing
from typing import cast

import cv2
import numpy as np

from pipelines.drawing.colours import colour_of
from pipelines.formats.empty_scene import saved_scene
from pipelines.formats.reader import Run
from pipelines.formats.segment import Segment
from pipelines.report.films import Film
from pipelines.report.findings import Findings
from tracker.analytics.geometry import Line, Zone
from tracker.analytics.heat import heat_map
from tracker.arrays import Bytes
from tracker.options import Point

LONGER_SIDE = 1100
MOST_PATHS = 200
"""More would hide each other, and the scene."""

_PATH_WIDTH = 2
_SUBPIXEL_BITS = 4
_HEAT_COLOURS = cv2.applyColorMap(np.linspace(70, 250, 256).astype(np.uint8), cv2.COLORMAP_INFERNO).squeeze()


def scene_picture(run: Run, films: list[Film]) -> tuple[Bytes, Segment]:
    """The empty scene, and whose it is. For a run that saved none, its first picture or plain grey."""
    scale = LONGER_SIDE / max(run.size)
    size = max(round(run.size[0] * scale), 1), max(round(run.size[1] * scale), 1)
    for segment in reversed(run.segments):
        if (scene := saved_scene(segment.folder)) is not None:
            return resized(scene, size), segment
    for film in films[:1]:
        with closing(film.pictures([int(film.keyframes[0])])) as pictures:
            for frame, picture in pictures:
                return resized(picture.to_image(), size), run.segment_at(frame)
    return resized(np.full((1, 1, 3), 110, np.uint8), size), run.segments[-1]


def resized(picture: Bytes, size: tuple[int, int]) -> Bytes:
    method = cv2.INTER_AREA if 2 * size[0] < picture.shape[1] else cv2.INTER_LINEAR
    return cast(Bytes, cv2.resize(picture, size, interpolation=method))


def with_paths(scene: Bytes, findings: Findings) -> Bytes:
    """Where the feet went, each path in its person's colour and ending in a dot."""
    picture = _subdued(scene)
    people = findings.people.tracks
    scale = scene.shape[1] / findings.run.size[0] * (1 << _SUBPIXEL_BITS)
    stride_frames = max(round(0.5 / max(float(np.median(findings.durations)), 1e-3)), 1)
    for index in np.linspace(0, len(people) - 1, min(len(people), MOST_PATHS)).round().astype(int):
        feet = cv2.blur(
            findings.boxes[people[index].places].feet, (1, stride_frames | 1), borderType=cv2.BORDER_REPLICATE
        )
        path = (feet * scale).round().astype(np.int32)
        colour = colour_of(people[index].id)[::-1]
        cv2.polylines(picture, [path], False, colour, _PATH_WIDTH, cv2.LINE_AA, _SUBPIXEL_BITS)
        radius = 2 * _PATH_WIDTH << _SUBPIXEL_BITS
        cv2.circle(picture, path[-1].tolist(), radius, colour, cv2.FILLED, cv2.LINE_AA, _SUBPIXEL_BITS)
    return picture


def with_heat(scene: Bytes, findings: Findings) -> Bytes:
    """The square root of the time spent at each place, so that a walkway shows beside a queue."""
    picture, boxes = _subdued(scene), findings.run.only_people(findings.boxes)
    if not len(boxes):
        return picture
    spread = 0.1 * float(np.median(boxes.box[:, 3]))
    heat = heat_map(boxes.feet, findings.durations[boxes.frame], findings.run.size, spread)
    if not heat.any():
        return picture
    coarse = np.sqrt(np.minimum(heat / np.quantile(heat[heat > 0], 0.998), 1)).astype(np.float32)
    level = cv2.resize(coarse, scene.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    cover = np.minimum(3 * level, 0.85)
    return cast(Bytes, cv2.blendLinear(_HEAT_COLOURS[(255 * level).astype(int)], picture, cover, 1 - cover))


def heat_scale() -> list[str]:
    """The heat map's colours, from little to much, for a style sheet."""
    return [f"#{colour[::-1].tobytes().hex()}" for colour in _HEAT_COLOURS[::51]]


def name_places(marks: Sequence[Line | Zone], size: tuple[int, int]) -> list[Point]:
    """The middle of each name's lower edge: on top of its line or zone, or lower if another is there."""
    text_height = 0.022 * size[0]  # as the style sheet has it
    row = 1.5 * text_height
    taken: list[tuple[float, float, float]] = []
    for mark in marks:
        reach = (0.3 * min(len(mark.name), 30) + 0.7) * text_height
        x, y = mark.anchor(size) or (0, 0)
        x, y = max(min(x, size[0] - reach), reach), max(y, row)
        for other_y, other_x, other_reach in sorted(taken):
            if abs(x - other_x) < reach + other_reach and abs(y - other_y) < row:
                y = other_y + row
        taken.append((y, x, reach))
    return [(x, y) for y, x, _ in taken]


def _subdued(scene: Bytes) -> Bytes:
    """Darker and greyer, so that colours drawn on it stand out."""
    grey = cv2.cvtColor(cv2.cvtColor(scene, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return cast(Bytes, cv2.addWeighted(scene, 0.25, grey, 0.4, 0))
