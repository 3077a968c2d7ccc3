"""What a look by the user's detector tells of the contours.

It only adds to those that the foreground shows, so a detector that is blind in some view takes nothing away.
"""

import numpy as np

from tracker.arrays import Flags, Indices
from tracker.background.foreground import Foreground
from tracker.boxes import areas, intersections
from tracker.proposals.given import Look
from tracker.proposals.model import PERSON
from tracker.results import LABELS
from tracker.tracking import camouflage, lifecycle, motion, reshaping
from tracker.tracking.fit import Fit
from tracker.tracking.state import Contours

FULL_LOOK = 0.15
"""Seconds. Looks that come faster than this share their weight, since they repeat one another."""
STRONGEST, MISSED = 3.0, 1.1
"""The most that a look adds to existence, and takes from it."""
LABEL_WEIGHT = 1.5
"""Against the finder, which sees only a silhouette."""
VOUCHING = 1.0
"""The score from which a detection stands for support until the next."""
UNMOVING = 1.4
"""Taken from a score that no foreground bears out: chairs and posters get weak ones in every look."""
LEAST_CAMOUFLAGED = 1.6
"""The score that starts a contour where there is no foreground."""
SUREST_BIRTH = 5.0
INWARD = 0.5
"""Of how far a side lies inside the contour, what is added to its deviation: the rest may be hidden."""
WHOLE = 0.95


def add_scores(contours: Contours, fit: Fit, found: Look, matched: Indices, interval: float) -> None:
    """Each thing `found` has `matched` one contour. `interval` is the time since the look before."""
    proposals, weight, boxes = found.proposals, min(interval / FULL_LOOK, 1.0), contours.boxes
    was_searched = intersections(boxes, found.window[None])[:, 0] > WHOLE * fit.in_picture * areas(boxes)
    is_expected = contours.is_camouflaged & was_searched & (WHOLE * found.side < contours.detected_in)
    existence = -MISSED * is_expected * fit.in_sight**2
    scores = np.clip(proposals.scores - UNMOVING * contours.is_camouflaged[matched], -MISSED, STRONGEST)
    # A parked car is there in every look too, so all but people must earn their id as without a detector.
    existence[matched] = scores * (proposals.labels == PERSON)
    contours.existence += weight * existence

    odds = np.zeros(contours.label_odds.shape)
    odds[matched] = (scores + MISSED)[:, None] * np.eye(len(LABELS))[proposals.labels]
    lifecycle.add_label_odds(contours, weight * LABEL_WEIGHT * odds)
    _note(contours, matched, found)


def correct(
    contours: Contours, fit: Fit, found: Look, matched: Indices, foreground: Foreground, age: float
) -> None:
    """Move the contours to their boxes, which are `age` seconds old, and outline those without foreground."""
    is_alike = contours.labels[matched] == found.proposals.labels
    matched, agreeing = matched[is_alike], found.proposals.take(is_alike)
    boxes = agreeing.boxes + age * np.tile(contours.velocities[matched], 2)
    inward = np.maximum((boxes - contours.boxes[matched]) * (1, 1, -1, -1), 0)
    agreeing = agreeing._replace(boxes=boxes, deviations=np.hypot(agreeing.deviations, INWARD * inward))
    is_sure = agreeing.scores > VOUCHING
    reshaping.add_aspects(contours, matched[is_sure], boxes[is_sure])
    motion.correct_by_proposals(contours, matched, agreeing, (fit.clearness * fit.in_sight)[matched])

    is_fading = (agreeing.labels == PERSON) & (agreeing.scores > 0) & ~contours.is_camouflaged[matched]
    is_fading &= fit.filled[matched] < camouflage.UNFILLED
    camouflage.take_up(
        contours, matched[is_fading][camouflage.are_bare(boxes[is_fading], foreground)], foreground
    )


def are_worth_a_contour(found: Look, foreground: Foreground) -> Flags:
    """Only people are. Whatever else moves is proposed by its motion, and then named."""
    proposals = found.proposals
    least = np.where(camouflage.are_bare(proposals.boxes, foreground), LEAST_CAMOUFLAGED, 0.0)
    return np.asarray((proposals.labels == PERSON) & (proposals.scores > least))


def start(newborn: Contours, found: Look, foreground: Foreground) -> None:
    """Each of the `newborn` stands in one of the boxes `found`."""
    newborn.existence = np.minimum(found.proposals.scores, SUREST_BIRTH)
    _note(newborn, np.arange(len(newborn)), found)
    camouflage.take_up(
        newborn, camouflage.are_bare(found.proposals.boxes, foreground).nonzero()[0], foreground
    )


def _note(contours: Contours, matched: Indices, found: Look) -> None:
    contours.names[matched, found.proposals.labels] = found.names
    contours.detected_in[matched] = found.side
    contours.detected_at[
        matched[(found.proposals.labels == PERSON) & (found.proposals.scores > VOUCHING)]
    ] = found.time
