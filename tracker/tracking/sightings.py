"""From contours at the working size to what is reported, in the source's pixels."""

from typing import NamedTuple

import numpy as np

from tracker._tune import T
from tracker.background.subtraction import Foreground
from tracker.results import Track
from tracker.settings import TrackerSettings
from tracker.tracking.population import Census


class Sighting(NamedTuple):
    """One contour in one frame, whether or not it has an id yet."""

    serial: int
    track: Track
    is_seen: bool
    is_shown: bool
    """Whether someone who can't wait for later frames should be told of it."""


class Outliner:
    def __init__(self, settings: TrackerSettings, size: tuple[int, int], reduction: int) -> None:
        self._size, self._reduction = size, reduction
        self._refiner = None
        if settings.refine != "snake":
            from tracker.level_set.refiner import Refiner

            self._refiner = Refiner(settings.level_set, settings.refine, settings.seed)

    def sightings(self, census: Census, foreground: Foreground, shift: tuple[int, int]) -> list[Sighting]:
        seen = census.unseen_for == 0
        x, feet, width, height = census.poses.T
        low, high = census.rings.min(axis=1), census.rings.max(axis=1)
        mix = T.get("mix", 0.0)
        width = (1 - mix) * width * T.get("bw", 1.0) + mix * (high - low)[:, 0]
        boxes = (
            np.column_stack([x - width / 2 + shift[0], feet - height + shift[1], width, height])
            * self._reduction
        )
        outlines = [(ring,) for ring in census.rings[seen]]
        if self._refiner:
            outlines = self._refiner.refine(
                foreground.evidence, foreground.picture.luma, list(census.rings[seen])
            )
        found = iter(outlines)
        result = []
        for k, box in enumerate(boxes.tolist()):
            outline = (
                tuple(np.clip((ring + shift) * self._reduction, 0, self._size) for ring in next(found))
                if seen[k]
                else ()
            )
            state = "observed" if census.visible[k] > 0.5 * census.in_picture[k] and seen[k] else "occluded"
            track = Track(int(census.id[k]), tuple(box), outline, float(census.visible[k]), state)
            result.append(
                Sighting(
                    int(census.serial[k]), track, bool(seen[k]), census.unseen_for[k] < T.get("show", 0.8)
                )
            )
        return result
