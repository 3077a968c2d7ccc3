"""The empty scene: a paved square with a lawn, in front of a row of buildings."""

import math

import cv2
import numpy as np

from benchmarks.scenes.view import View
from tracker.arrays import Bytes, Plane

_FRONTS = [(104, 122, 168), (164, 184, 196), (140, 142, 146), (122, 156, 184), (170, 164, 150)]


def paint_backdrop(size: tuple[int, int], view: View, random: np.random.Generator) -> Bytes:
    """The same square at any size, for one state of the generator."""
    picture = _ground(size, view, random)
    if view.wall > 0:
        _add_buildings(picture, view, random)
    for cells, strength in ((5, 0.04), (40, 0.025), (220, 0.03)):
        picture *= 1 + strength * mottle(size, cells, random)[..., None]
    return cv2.convertScaleAbs(cv2.GaussianBlur(picture, (0, 0), 0.6))


def mottle(size: tuple[int, int], cells: int, random: np.random.Generator) -> Plane:
    """Smooth noise of about unit spread, with this many blotches from top to bottom."""
    return cv2.resize(random.standard_normal((cells, cells * 3 // 2), dtype=np.float32), size)


def _ground(size: tuple[int, int], view: View, random: np.random.Generator) -> Plane:
    width, height = size
    rows = (np.arange(height) + 0.5) / height
    heights = view.height(rows)
    # Ground coordinates in people's heights, so that the slabs shrink with distance as people do.
    across = (np.arange(width) + 0.5 - width / 2) / height / heights[:, None]
    away = np.cumsum(1 / heights[::-1])[::-1, None] / height / max(view.foreshortening, 0.3)
    slab_x, slab_y = (across + 0.35 * away) / 0.6, (away - 0.35 * across) / 0.6
    tones = random.normal(1, 0.035, (64, 64))[
        np.floor(slab_y).astype(int) % 64, np.floor(slab_x).astype(int) % 64
    ]
    tones[(slab_x % 1 < 0.04) | (slab_y % 1 < 0.06)] *= 0.88
    picture = tones.astype(np.float32)[..., None] * np.array((140, 146, 150), np.float32)

    lawn = np.hypot(np.linspace(-1, 0, width) / 0.3, (rows[:, None] - 1) / 0.22)
    grass = (1 + 0.09 * mottle(size, 160, random))[..., None] * np.array((72, 132, 98), np.float32)
    picture[lawn < 1.05] = (176, 180, 182)
    picture[lawn < 1] = grass[lawn < 1]
    return picture


def _add_buildings(picture: Plane, view: View, random: np.random.Generator) -> None:
    height, width = picture.shape[:2]
    base, unit = view.wall * height, float(view.height(view.wall)) * height

    def fill(left: float, low: float, across: float, up: float, colour: tuple[float, ...]) -> None:
        corner = round(left * unit), round(base - low * unit)
        opposite = round((left + across) * unit), round(base - (low + up) * unit)
        cv2.rectangle(picture, corner, opposite, colour, cv2.FILLED)

    left = -0.4
    while left * unit < width:
        bays, front = int(random.integers(2, 5)), _FRONTS[random.integers(len(_FRONTS))]
        fill(left, 0, bays + 0.4, base / unit, front)
        fill(left, 0, bays + 0.4, 0.12, (104, 108, 112))
        for storey, bay in np.ndindex(math.ceil(base / unit / 1.4), bays):
            sill, tall = (0, 1.15) if (storey, bay) == (0, 1) else (0.45 + 1.4 * storey, 0.7)
            glass = random.uniform(0.7, 1.3)
            fill(left + bay + 0.4, sill, 0.6, tall, (196, 200, 202))
            fill(left + bay + 0.44, sill + 0.04, 0.52, tall - 0.08, (104 * glass, 88 * glass, 72 * glass))
        left += bays + 0.4
