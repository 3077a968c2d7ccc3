"""The rules of a contour's life: when it counts as seen, when it has earned an id, and when it dies."""

import numpy as np

from tracker.arrays import Flags, Floats
from tracker.tracking.figures import Figures
from tracker.tracking.fitting import Fit
from tracker.tracking.shapes import boxes_of, is_sizeable

# Seconds that a contour outlives its support: behind someone or something, in the open, and without an id.
HIDDEN_PATIENCE, OPEN_PATIENCE, NEWBORN_PATIENCE = 1.5, 0.8, 0.1
# What counts as a new place, in the figure's own size. Among people an odd shape is more often a scrap.
PERSON_STEP, THING_STEP, ODD_THING_STEP = 0.12, 0.2, 1.0
STANDING_FOR = 1.5
LEAST_SEEN = 0.14


def are_seen(figures: Figures, fit: Fit, smallest: float) -> Flags:
    """Someone known may be only glimpsed; a newcomer must explain what nobody else does."""
    plain = fit.filled > np.maximum(LEAST_SEEN, 0.45 * fit.in_sight)
    glimpsed = (fit.its_own > 0.15) & (fit.filled > 0.2 * fit.in_sight)
    sizeable = is_sizeable(figures.state[:, 2], figures.state[:, 3], smallest)
    return sizeable & np.where(figures.id > 0, plain | glimpsed, plain & (fit.its_own > 0.25))


def survive(figures: Figures, fit: Fit, time: float) -> Flags:
    hidden = fit.in_sight < 0.6 * fit.in_picture
    patience = np.where(figures.id > 0, np.where(hidden, HIDDEN_PATIENCE, OPEN_PATIENCE), NEWBORN_PATIENCE)
    return np.asarray((time - figures.seen_at <= patience) & (fit.in_picture > 0.25))


def distances_moved(figures: Figures, among_people: bool, smallest: float) -> Floats:
    """In steps to a new place. Opposite sides must go the same way: a patch that only grows hasn't moved."""
    shift = boxes_of(figures.poses) - figures.origin
    together = np.minimum(abs(shift[:, :2]), abs(shift[:, 2:])) * (shift[:, :2] * shift[:, 2:] > 0)
    is_odd = among_people & (figures.id == 0) & ~figures.is_vehicle
    step = np.where(
        figures.is_person,
        np.maximum(PERSON_STEP * figures.sizes, 0.3 * smallest),
        np.maximum(np.where(is_odd, ODD_THING_STEP, THING_STEP) * figures.sizes, smallest),
    )
    return np.asarray(together.max(axis=1) / step)


def are_standing(figures: Figures, fit: Fit) -> Flags:
    """A whole, clear silhouette that stays is a person even if it never moves."""
    return figures.is_person & (figures.seen_for > STANDING_FOR) & (fit.its_own > 0.7)
