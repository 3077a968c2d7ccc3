"""The scene, with people's paths and with a heat map."""

from collections.abc import Sequence
from contextlib import closing
from typing import cast

import cv2
import numpy as np

from pipelines.drawing.colours import colour_of
from pipelines.formats.empty_scene import saved_scene
from pipelines.report.films import annotated_film
from pipelines.report.timeline import Reel
from pipelines.report.traces import Traces
from tracker.analytics.geometry import Line, Zone
from tracker.analytics.heat import heat_map
from tracker.arrays import Bytes
from tracker.options import Point

LONGER_SIDE = 1100

_PATH_WIDTH = 2
_SUBPIXEL_BITS = 4
_HEAT_COLOURS = cv2.applyColorMap(np.linspace(70, 250, 256).astype(np.uint8), cv2.COLORMAP_INFERNO).squeeze()


def scene_picture(reels: list[Reel], photos: bool) -> tuple[Bytes, Reel]:
    """The empty scene, and whose it is. Where none was saved, the first picture or plain grey."""
    width, height = reels[-1].manifest.size
    scale = LONGER_SIDE / max(width, height)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    for reel in reversed(reels):
        if (scene := saved_scene(reel.folder)) is not None:
            return resized(scene, size), reel
    for reel in reels if photos else ():
        if film := annotated_film(reel.folder, reel.manifest, range(reel.frame_count)):
            with closing(film.pictures([int(film.keyframes[0])])) as pictures:
                for _, picture in pictures:
                    return resized(picture.to_image(), size), reel
    return resized(np.full((1, 1, 3), 110, np.uint8), size), reels[-1]


def resized(picture: Bytes, size: tuple[int, int]) -> Bytes:
    method = cv2.INTER_AREA if 2 * size[0] < picture.shape[1] else cv2.INTER_LINEAR
    return cast(Bytes, cv2.resize(picture, size, interpolation=method))


def with_paths(scene: Bytes, traces: Traces) -> Bytes:
    """Where the feet went, each path in its person's colour and ending in a dot."""
    picture = _subdued(scene)
    scale = scene.shape[1] / traces.size[0] * (1 << _SUBPIXEL_BITS)
    for track, feet, _ in traces.paths:
        path, colour = (feet * scale).round().astype(np.int32), colour_of(track)[::-1]
        cv2.polylines(picture, [path], False, colour, _PATH_WIDTH, cv2.LINE_AA, _SUBPIXEL_BITS)
        radius = 2 * _PATH_WIDTH << _SUBPIXEL_BITS
        cv2.circle(picture, path[-1].tolist(), radius, colour, cv2.FILLED, cv2.LINE_AA, _SUBPIXEL_BITS)
    return picture


def with_heat(scene: Bytes, traces: Traces) -> Bytes:
    """The square root of the time spent at each place, so that a walkway shows beside a queue."""
    picture = _subdued(scene)
    if not traces.heat.any():
        return picture
    heat = heat_map(traces.heat, traces.size, spread=0.1 * traces.usual_height)
    coarse = np.sqrt(np.minimum(heat / np.quantile(heat[heat > 0], 0.998), 1)).astype(np.float32)
    level = cv2.resize(coarse, scene.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    cover = np.minimum(3 * level, 0.85)
    return cast(Bytes, cv2.blendLinear(_HEAT_COLOURS[(255 * level).astype(int)], picture, cover, 1 - cover))


def heat_scale() -> list[str]:
    """The heat map's colours, from little to much, for a style sheet."""
    return [f"#{colour[::-1].tobytes().hex()}" for colour in _HEAT_COLOURS[::51]]


def name_places(marks: Sequence[Line | Zone], size: tuple[int, int], text_share: float) -> list[Point]:
    """The middle of each name's lower edge: on top of its line or zone, or lower if another is there.

    `text_share` is the height of the letters, as a share of the picture's width.
    """
    text_height = text_share * size[0]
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
