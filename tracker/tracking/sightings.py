"""From contours at the working size to tracks in the source's pixels."""

from typing import NamedTuple

import numpy as np

from tracker.arrays import Floats, Ring
from tracker.background.foreground import Foreground
from tracker.picture import Canvas
from tracker.results import State, Track
from tracker.settings import TrackerSettings
from tracker.tracking.occlusion import visible_parts
from tracker.tracking.population import Census

SHOWN_UNSEEN = 0.8
"""Seconds for which a prediction is worth reporting."""


class Sighting(NamedTuple):
    """One contour in one frame. Its track has the id 0 until it is confirmed."""

    serial: int
    track: Track
    is_seen: bool
    is_news: bool
    """Whether someone who can't wait for later frames should be told of it."""


class Outliner:
    """Draws the outlines, with the contours themselves or with a level set that starts from them."""

    def __init__(self, settings: TrackerSettings, canvas: Canvas) -> None:
        self._canvas = canvas
        self._refiner = None
        if settings.refine != "snake":
            from tracker.level_set.refiner import Refiner

            self._refiner = Refiner(settings.level_set, settings.refine, settings.seed)

    def sightings(self, census: Census, foreground: Foreground, shift: tuple[int, int]) -> list[Sighting]:
        """From back to front. `shift` is how far the shaken frame lies from the scene."""
        seen = census.order[census.unseen_for[census.order] == 0]
        outlines = dict(
            zip(seen.tolist(), self._outlines(census.rings[seen], foreground, shift), strict=True)
        )
        poses = ((census.poses + np.array([*shift, 0, 0])) * self._canvas.factor).tolist()
        ids, serials, visible = census.id.tolist(), census.serial.tolist(), census.visible.tolist()
        in_full_view = (census.visible > 0.5 * census.in_picture).tolist()
        recent = (census.unseen_for < SHOWN_UNSEEN).tolist()
        sightings = []
        for k in census.order.tolist():
            x, feet, width, height = poses[k]
            state: State = "observed" if k in outlines and in_full_view[k] else "occluded"
            box = (x - width / 2, feet - height, width, height)
            track = Track(ids[k], box, outlines.get(k, ()), min(visible[k], 1.0), state)
            is_news = ids[k] > 0 and recent[k] and is_in_view(track, self._canvas.size)
            sightings.append(Sighting(serials[k], track, k in outlines, is_news))
        return sightings

    def _outlines(
        self, rings: Floats, foreground: Foreground, shift: tuple[int, int]
    ) -> list[tuple[Ring, ...]]:
        if self._refiner is None:
            return visible_parts(self._in_frame(rings, shift))
        refined = self._refiner.refine(foreground.evidence, foreground.picture.luma, list(rings))
        return [tuple(self._in_frame(ring, shift) for ring in outline) for outline in refined]

    def _in_frame(self, points: Floats, shift: tuple[int, int]) -> Floats:
        moved = (points + shift if any(shift) else points) * self._canvas.factor
        for axis, size in enumerate(self._canvas.size):
            np.minimum(moved[..., axis], size, out=moved[..., axis])
        return np.maximum(moved, 0, out=moved)


def is_in_view(track: Track, size: tuple[int, int]) -> bool:
    """Someone at the side of the picture counts while two thirds of their box are in it."""
    left, top, width, height = track.box
    return -width / 3 <= left <= size[0] - 2 * width / 3 and -height < top < size[1]
