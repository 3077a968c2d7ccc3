"""New contours, on the strokes that nobody explains."""

from collections.abc import Iterator

import cv2
import numpy as np

from tracker.arrays import Bytes, Flags, Floats
from tracker.background.foreground import Foreground
from tracker.tracking import motion, things
from tracker.tracking.figures import Figures
from tracker.tracking.fitting import Fit
from tracker.tracking.scale import Scale
from tracker.tracking.shapes import boxes_of, is_sizeable, size_of
from tracker.tracking.vacancies import best_vacancy

FEWEST_STROKES = 4
MOST_BIRTHS_PER_BLOB = 12
ROOM_FOR_A_PERSON = 0.3
"""The least area of a blob worth searching, in people."""
VEHICLE_SOLIDITY = 0.86


def newborns(
    foreground: Foreground, fit: Fit, vehicles: Flags, scale: Scale | None, smallest: float, time: float
) -> Iterator[Figures]:
    """People where they fit; else one thing for a blob that nobody holds. Large blobs come first."""
    blobs, claims = foreground.blobs, fit.claims
    waiting = (claims.loose >= FEWEST_STROKES) & (blobs.areas > 0.2 * smallest**2)
    if not np.count_nonzero(waiting):
        return
    unheld = waiting & _could_be_things(foreground, scale, smallest) & ~claims.holds.any(axis=0)
    roomy = (
        np.zeros_like(waiting)
        if scale is None
        else scale.people_in(blobs.areas, blobs.boxes) > ROOM_FOR_A_PERSON
    )
    roomy &= foreground.solid
    candidates = np.flatnonzero(unheld | (waiting & roomy))
    for blob in candidates[np.argsort(-blobs.areas[candidates])].tolist():
        if scale is not None and roomy[blob] and not vehicles[blob]:
            yield from _people_in(claims.loose_box(blob, fit.strokes), foreground, fit, scale, time)
        if unheld[blob] and _is_clear(blobs.boxes[blob], fit.cover):
            thing = Figures.newborn(np.zeros((1, 4)), time)
            thing.is_vehicle[0] = vehicles[blob]
            things.wrap(thing, 0, foreground, np.array([blob]))
            yield _begin(thing, fit.cover)


def are_vehicles(foreground: Foreground, scale: Scale | None) -> Flags:
    """Larger and wider than a person, and without the notches that legs and heads leave in a group."""
    blobs = foreground.blobs
    vehicles = np.zeros(len(blobs.areas), np.bool_)
    if scale is not None:
        people = scale.people_in(blobs.areas, blobs.boxes)
        for blob in (people > 1.6).nonzero()[0].tolist():
            is_wide = blobs.widths[blob] > (0.6 if people[blob] > 2.5 else 1) * blobs.heights[blob]
            vehicles[blob] = is_wide and blobs.solidity(blob) > VEHICLE_SOLIDITY
    return vehicles


def make_person(figures: Figures, k: int, scale: Scale) -> None:
    figures.is_person[k] = True
    figures.shape[k] = figures.outline[k] = scale.silhouette
    figures.occupancy[k] = scale.occupancy


def reserve(figures: Figures, k: int, cover: Bytes) -> None:
    """Mark a contour's place as explained, with room for arms and legs, so that nobody else is born there."""
    ring = figures.shape[k] * (1.2, 1) * figures.state[k, 2:4] + figures.state[k, :2]
    cv2.fillPoly(cover, [ring.astype(np.int32)], 2)


def _people_in(box: Floats, foreground: Foreground, fit: Fit, scale: Scale, time: float) -> Iterator[Figures]:
    for _ in range(MOST_BIRTHS_PER_BLOB):
        if (vacancy := best_vacancy(foreground, fit, scale, box)) is None:
            return
        person = Figures.newborn(vacancy.pose[None], time)
        make_person(person, 0, scale)
        yield _begin(person, fit.cover)


def _could_be_things(foreground: Foreground, scale: Scale | None, smallest: float) -> Flags:
    blobs = foreground.blobs
    width, height = blobs.widths, blobs.heights
    sizeable: Flags = foreground.solid & is_sizeable(width, height, smallest)
    if scale is None:
        return sizeable
    # Among people, scraps and whoever is just entering are no things; a small upright one may be a child.
    least: Floats = np.where(
        blobs.touch_edge(foreground.mask.shape),
        1.2,
        np.where(height > 1.8 * width, 0.1, 0.3),
    )
    return sizeable & (scale.people_in(blobs.areas, blobs.boxes) >= least)


def _is_clear(box: Floats, cover: Bytes) -> bool:
    margin = 0.1 * size_of(box[2] - box[0], box[3] - box[1])
    left, top, right, bottom = np.maximum(box + margin * np.array([-1, -1, 1, 1]), 0).astype(int).tolist()
    around = cover[top:bottom, left:right]
    return bool(np.count_nonzero(around) < 0.1 * around.size)


def _begin(newborn: Figures, cover: Bytes) -> Figures:
    motion.start(newborn)
    newborn.origin = boxes_of(newborn.poses)
    reserve(newborn, 0, cover)
    return newborn
