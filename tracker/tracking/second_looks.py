"""Putting right a contour that has settled on a wrong reading of its blob, which no small step would mend."""

import numpy as np

from tracker.arrays import Flags
from tracker.background.foreground import Foreground
from tracker.tracking import births, motion, things
from tracker.tracking.claims import Claims
from tracker.tracking.figures import Figures
from tracker.tracking.fitting import Fit
from tracker.tracking.scale import Scale
from tracker.tracking.shapes import boxes_of
from tracker.tracking.vacancies import best_vacancy, judge

YOUNG = 2.5
"""Seconds within which a person may still turn out to be the nose of a car."""
WELL_FILLED = 0.75
LEAST_RESIZE = 0.15
LEAST_IMPROVEMENT = 0.2
"""Of a fresh fit over the present one, as a share of the silhouette."""


def refit_people(figures: Figures, foreground: Foreground, fit: Fit, scale: Scale, among: Flags) -> None:
    """Search afresh for each person who fits badly, and for a person in each thing."""
    loose = fit.claims.holds.dot(fit.claims.loose)
    doubtful = ~figures.is_person | (fit.filled < WELL_FILLED * fit.in_sight) | (loose > 4)
    for k in np.flatnonzero(among & doubtful & ~figures.is_vehicle & (fit.filled > 0.2)).tolist():
        pose = figures.state[k, :4]
        box = boxes_of(pose)
        if figures.is_person[k]:
            # Stay on the same person, but allow that their feet are much lower.
            box += (0.2 * pose[2], 0, -0.2 * pose[2], 0.6 * pose[3])
        vacancy = best_vacancy(foreground, fit, scale, box, k)
        if vacancy is None:
            continue
        if figures.is_person[k]:
            better = vacancy.gain - judge(foreground, fit, scale, pose, k).gain
            resized = abs(np.log(vacancy.pose[3] / pose[3])) > LEAST_RESIZE
            if not resized or better < LEAST_IMPROVEMENT * max(vacancy.pose[3], pose[3]) ** 2:
                continue
        if not figures.id[k] and vacancy.pose[3] > 1.4 * pose[3]:
            figures.serial[k] = 0  # its past as a scrap is not this person's
        births.make_person(figures, k, scale)
        figures.state[k, :4], figures.state[k, motion.SPEED_Y], figures.colours[k] = vacancy.pose, 0, 0
        births.reserve(figures, k, fit.cover)


def gather_vehicles(figures: Figures, foreground: Foreground, claims: Claims, vehicles: Flags) -> Flags:
    """Give a vehicle one contour in place of the people it was taken for. Returns who is left."""
    left = np.ones(len(figures), np.bool_)
    for blob in vehicles.nonzero()[0].tolist():
        holders = np.flatnonzero(claims.holds[:, blob] & ~(figures.is_person & (figures.alone_for > YOUNG)))
        if (
            len(holders) < claims.holds[:, blob].sum()
            or not len(holders)
            or figures.is_vehicle[holders].sum() > 1
        ):
            continue
        k = holders[np.argmax(figures.seen_for[holders] + 1e6 * figures.is_vehicle[holders])]
        left[holders] = holders == k
        if not figures.is_vehicle[k]:
            figures.is_person[k], figures.is_vehicle[k], figures.colours[k] = False, True, 0
            things.wrap(figures, k, foreground, np.array([blob]))
    return left
