"""The rules of a contour's life: when it counts as seen, when it has earned an id, and when it dies."""

import numpy as np

from tracker._tune import T
from tracker.arrays import Flags, Floats
from tracker.tracking.figures import Figures
from tracker.tracking.fitting import Fit
from tracker.tracking.shapes import boxes_of


def are_seen(figures: Figures, fit: Fit, smallest: float) -> Flags:
    """Someone known may be glimpsed behind a pole or a companion; a newcomer must explain what nobody else does."""
    plain = (fit.filled > T.get("sn", 0.22)) & (fit.filled > T.get("sr", 0.45) * fit.in_sight)
    glimpsed = (fit.its_own > T.get("so", 0.15)) & (fit.filled > T.get("sr2", 0.2) * fit.in_sight)
    sizeable = figures.state[:, 2:4].min(axis=1) >= smallest / 4
    return sizeable & np.where(figures.id > 0, plain | glimpsed, plain & (fit.its_own > T.get("own", 0.25)))


def survive(figures: Figures, fit: Fit, time: float) -> Flags:
    """A contour outlives its support for a while, the longer if somebody is known to be in the way."""
    hidden = fit.in_sight < 0.6 * fit.in_picture
    patience = np.where(figures.id > 0, np.where(hidden, T.get("ph", 1.5), T.get("pv", 0.8)), 0.1)
    return np.asarray((time - figures.seen_at <= patience) & (fit.in_picture > T.get("exit", 0.25)))


def distances_moved(figures: Figures, among_people: bool, smallest: float) -> Floats:
    """In units of what counts as a new place. Opposite sides must go the same way: a patch that only grows has not moved."""
    shift = boxes_of(figures.poses) - figures.origin
    together = np.minimum(abs(shift[:, :2]), abs(shift[:, 2:])) * (shift[:, :2] * shift[:, 2:] > 0)
    # Among people, an odd shape is more often a scrap than a thing, and has further to go.
    suspect = among_people & (figures.id == 0) & ~figures.is_person & ~figures.is_vehicle
    far = (
        np.where(
            suspect, T.get("mvt", 1.0), np.where(figures.is_person, T.get("mv", 0.12), T.get("mv2", 0.2))
        )
        * figures.sizes
    )
    return np.asarray(
        together.max(axis=1) / np.maximum(far, np.where(figures.is_person, 0.3, T.get("mv3", 1.0)) * smallest)
    )


def are_standing(figures: Figures, fit: Fit) -> Flags:
    """A whole, clear silhouette that stays is a person even if it never moves."""
    return figures.is_person & (figures.seen_for > T.get("stand", 1.5)) & (fit.its_own > 0.7)
