"""From contours at the working size to tracks in the source's pixels."""

import msgspec
import numpy as np

from tracker.arrays import Floats, Ring
from tracker.background.foreground import Foreground
from tracker.kernel import kernel
from tracker.picture import Canvas
from tracker.results import Box, State, Track
from tracker.settings import TrackerSettings
from tracker.tracking.occlusion import visible_parts
from tracker.tracking.population import Census

SHOWN_UNSEEN = 0.8
"""Seconds for which a prediction is worth reporting."""


class Sighting(msgspec.Struct, frozen=True, gc=False):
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
        order, unseen_for = census.order.tolist(), census.unseen_for.tolist()
        seen = [k for k in order if not unseen_for[k]]
        rings = census.fit.rings.take(seen, axis=0)
        outlines = dict(zip(seen, self._outlines(rings, foreground, shift), strict=True))
        ids, serials, poses = census.id.tolist(), census.serial.tolist(), census.poses.tolist()
        shares, factor, sightings = census.fit.shares.tolist(), self._canvas.factor, []
        for k in order:
            (x, feet, width, height), (in_picture, _, filled, _) = poses[k], shares[k]
            left, top = x + shift[0] - width / 2, feet + shift[1] - height
            box = left * factor, top * factor, width * factor, height * factor
            state: State = "observed" if k in outlines and filled > 0.5 * in_picture else "occluded"
            track = Track(ids[k], box, outlines.get(k, ()), min(filled, 1.0), state)
            is_news = ids[k] > 0 and unseen_for[k] < SHOWN_UNSEEN and is_in_view(box, self._canvas.size)
            sightings.append(Sighting(serials[k], track, k in outlines, is_news))
        return sightings

    def _outlines(
        self, rings: Floats, foreground: Foreground, shift: tuple[int, int]
    ) -> list[tuple[Ring, ...]]:
        if self._refiner is None:
            cut, whole = visible_parts(rings), self._in_frame(rings, shift)
            return [
                tuple(self._in_frame(part, shift) for part in cut[k]) if k in cut else (ring,)
                for k, ring in enumerate(whole)
            ]
        refined = self._refiner.refine(foreground.evidence, foreground.picture.luma, list(rings))
        return [tuple(self._in_frame(ring, shift) for ring in outline) for outline in refined]

    def _in_frame(self, points: Floats, shift: tuple[int, int]) -> Floats:
        moved = np.empty(points.shape)
        _to_frame(points.ravel(), shift, self._canvas.factor, self._canvas.size, moved.ravel())
        return moved


@kernel
def _to_frame(
    points: Floats, shift: tuple[int, int], factor: int, size: tuple[int, int], out: Floats
) -> None:
    for n in range(len(points)):
        out[n] = max(0.0, min((points[n] + shift[n & 1]) * factor, float(size[n & 1])))


def is_in_view(box: Box, size: tuple[int, int]) -> bool:
    """Someone at the side of the picture counts while two thirds of their box are in it."""
    left, top, width, height = box
    return -width / 3 <= left <= size[0] - 2 * width / 3 and -height < top < size[1]
