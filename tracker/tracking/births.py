"""New contours, on the strokes that nobody explains."""

import cv2
import numpy as np

from tracker._tune import T
from tracker.arrays import Bytes, Flags, Floats
from tracker.background.subtraction import Foreground
from tracker.contours.model import Strokes
from tracker.tracking import motion, things
from tracker.tracking.claims import Claims
from tracker.tracking.figures import Figures
from tracker.tracking.scale import Scale
from tracker.tracking.shapes import boxes_of, placed, size_of
from tracker.tracking.vacancies import Vacancy, best_vacancy

FEWEST_STROKES = 4
MOST_BIRTHS_PER_BLOB = 12


def give_birth(
    foreground: Foreground,
    strokes: Strokes,
    claims: Claims,
    cover: Bytes,
    scale: Scale | None,
    smallest: float,
    room: int,
    time: float,
) -> list[Figures]:
    """People where they fit; else one thing for a blob that nobody holds. Newborns are painted into `cover`."""
    blobs, born = foreground.blobs, []
    waiting = np.bincount(claims.sources, claims.unexplained, len(blobs.areas))
    candidates = np.flatnonzero((waiting >= T.get("few", FEWEST_STROKES)) & (blobs.areas > 0))
    for blob in candidates[np.argsort(-blobs.areas[candidates])].tolist():
        if len(born) >= room:
            break
        people = []
        if scale is not None and not is_vehicle(foreground, blob, scale):
            loose = strokes.points[strokes.starts[:-1][(claims.sources == blob) & (claims.unexplained > 0.5)]]
            if len(loose) and blobs.areas[blob] > 0.2 * scale.area_of(scale.height_at(*loose.min(axis=0))):
                box = np.concatenate([loose.min(axis=0), loose.max(axis=0)])
                people = _people_in(box, foreground.mask, cover, scale, time)
        born += people
        if (
            not people
            and not claims.holds[:, blob].any()
            and _is_thing(foreground, blob, cover, scale, smallest)
        ):
            thing = Figures.newborn(np.zeros((1, 4)), time)
            things.wrap(thing, 0, foreground, np.array([blob]))
            born.append(_begin(thing, cover))
    return born[:room]


def is_vehicle(foreground: Foreground, blob: int, scale: Scale) -> bool:
    """Wider than people and without the notches that legs and heads leave in a group."""
    left, top, right, bottom = foreground.blobs.boxes[blob]
    large = foreground.blobs.areas[blob] > 1.6 * scale.area_of(scale.height_at((left + right) / 2, bottom))
    return bool(large and right - left > bottom - top and foreground.blobs.solidity(blob) > 0.86)


def make_person(figures: Figures, chosen: Flags | int, scale: Scale) -> None:
    figures.is_person[chosen] = True
    figures.shape[chosen] = figures.outline[chosen] = scale.silhouette
    figures.occupancy[chosen] = scale.occupancy


def is_person(vacancy: Vacancy) -> bool:
    return (
        vacancy.new >= T.get("bn", 0.4)
        and vacancy.empty <= T.get("bem", 0.5) * vacancy.new
        and vacancy.overrun < T.get("bov", 0.6)
    )


def _people_in(box: Floats, mask: Bytes, cover: Bytes, scale: Scale, time: float) -> list[Figures]:
    people: list[Figures] = []
    while len(people) < MOST_BIRTHS_PER_BLOB:
        vacancy = best_vacancy(mask, cover, scale, box)
        if vacancy is None or not is_person(vacancy):
            break
        person = Figures.newborn(vacancy.pose[None], time)
        make_person(person, 0, scale)
        people.append(_begin(person, cover))
    return people


def _is_thing(foreground: Foreground, blob: int, cover: Bytes, scale: Scale | None, smallest: float) -> bool:
    blobs = foreground.blobs
    left, top, right, bottom = blobs.boxes[blob]
    if (
        not foreground.solid[blob]
        or blobs.areas[blob] < 0.2 * smallest**2
        or min(right - left, bottom - top) < smallest / 4
    ):
        return False
    if scale is not None:
        # Among people, scraps and whoever is only just entering are no things.
        share = blobs.areas[blob] / scale.area_of(scale.height_at((left + right) / 2, bottom))
        entering = blobs.touch_edge(cover.shape)[blob].any()
        upright = bottom - top > 1.8 * (right - left)
        if share < (1.2 if entering else T.get("up", 0.1) if upright else 0.5):
            return False
    margin = int(0.1 * size_of(right - left, bottom - top))
    return (
        not cover[
            max(int(top) - margin, 0) : int(bottom) + margin, max(int(left) - margin, 0) : int(right) + margin
        ].mean()
        > 0.1
    )


def _begin(newborn: Figures, cover: Bytes) -> Figures:
    motion.start(newborn)
    newborn.origin = boxes_of(newborn.poses)
    cv2.fillPoly(cover, [placed(newborn.shape * (1.2, 1), newborn.poses)[0].astype(np.int32)], 1)
    return newborn
