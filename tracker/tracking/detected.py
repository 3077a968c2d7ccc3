"""What a look by the user's detector tells of the contours.

Its misses count only as far as it finds such people in this view, so a blind detector takes nothing away.
"""

import numpy as np

from tracker.arrays import Flags, Indices
from tracker.background.foreground import Foreground
from tracker.boxes import areas, intersections, ious
from tracker.proposals.given import Look
from tracker.proposals.model import PERSON
from tracker.results import LABELS
from tracker.tracking import camouflage, lifecycle, motion, reshaping
from tracker.tracking.fit import Fit
from tracker.tracking.recall import Recall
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
SCRAP, SAME_POSTURE = 0.6, 0.88
"""IoUs with its box: below one a contour is on a scrap of its person, and below the other it is redrawn."""
WHOLE = 0.95
"""The share of a contour that a window must hold to have searched it."""
COARSER = 0.3
"""What a miss counts for in a larger window than the last that found the contour."""
FOUND_BEFORE = 0.25
"""And for a contour with foreground that the detector has once been sure of."""
MISS_WEIGHT = 0.5
"""For existence, against the label: what moves undetected is more likely something else than nothing."""
PART, PART_COST = 0.75, 1.5
"""A contour with this share in the box of another is a bag or a leg of theirs, and loses this existence."""


def add_hits(contours: Contours, found: Look, matched: Indices, weight: float) -> None:
    """Each thing `found` has `matched` one contour."""
    proposals = found.proposals
    scores = np.clip(proposals.scores - UNMOVING * contours.is_camouflaged[matched], -MISSED, STRONGEST)
    # A parked car is there in every look too, so all but people must earn their id as without a detector.
    contours.existence[matched] += weight * scores * (proposals.labels == PERSON)
    odds = np.zeros(contours.label_odds.shape)
    odds[matched, proposals.labels] = LABEL_WEIGHT * (scores + MISSED)
    lifecycle.add_label_odds(contours, weight * odds)
    _note(contours, matched, found)


def add_misses(
    contours: Contours, fit: Fit, found: Look, matched: Indices, weight: float, recall: Recall
) -> None:
    """For those that were not `matched`, as far as they were in sight. Also counts the look in `recall`."""
    boxes, sizes = contours.boxes, contours.sizes / found.side
    is_hit = np.isin(np.arange(len(contours)), matched)
    was_searched = intersections(boxes, found.window[None])[:, 0] > WHOLE * fit.in_picture * areas(boxes)
    in_sight, was_found = was_searched * fit.in_sight**2, contours.detected_at > -np.inf
    recall.add(sizes, is_hit, weight * in_sight * (was_found & (contours.id > 0) & ~contours.is_camouflaged))

    odds = recall.miss_odds(sizes, in_sight) * np.where(was_found, FOUND_BEFORE, 1) * ~contours.is_camouflaged
    # The camouflaged rest on the detector alone, so it can't be blind to them.
    unfound = MISSED * in_sight * np.where(WHOLE * found.side < contours.detected_in, 1, COARSER)
    existence = np.where(contours.is_camouflaged, -unfound, MISS_WEIGHT * odds)
    shared = intersections(boxes, found.proposals.boxes[_are_vouched(found)]).max(axis=1, initial=0)
    existence -= PART_COST * fit.in_sight * (shared > PART * areas(boxes))
    contours.existence += weight * existence * ~is_hit
    lifecycle.add_label_odds(contours, np.outer(weight * odds * ~is_hit, np.arange(len(LABELS)) == PERSON))


def correct(
    contours: Contours, fit: Fit, found: Look, matched: Indices, foreground: Foreground, age: float
) -> None:
    """Move the contours to their boxes, which are `age` seconds old, and outline those without foreground."""
    is_alike = contours.labels[matched] == found.proposals.labels
    matched, agreeing = matched[is_alike], found.proposals.take(is_alike)
    boxes = agreeing.boxes + age * np.tile(contours.velocities[matched], 2)
    inward = np.maximum((boxes - contours.boxes[matched]) * (1, 1, -1, -1), 0)
    agreeing = agreeing._replace(boxes=boxes, deviations=np.hypot(agreeing.deviations, INWARD * inward))
    is_sure, fits = agreeing.scores > VOUCHING, ious(boxes, contours.boxes[matched]).diagonal()
    reshaping.add_aspects(contours, matched[is_sure], boxes[is_sure])
    motion.correct_by_proposals(contours, matched, agreeing, (fit.clearness * fit.in_sight)[matched])

    is_fading = (fit.filled[matched] < camouflage.UNFILLED) | (is_sure & (fits < SCRAP))
    is_fading[is_fading] = camouflage.are_bare(boxes[is_fading], foreground)
    is_due = np.where(contours.is_camouflaged[matched], is_sure & (fits < SAME_POSTURE), is_fading)
    camouflage.take_up(
        contours, matched[is_due & (agreeing.labels == PERSON) & (agreeing.scores > 0)], foreground
    )


def are_worth_a_contour(found: Look, foreground: Foreground) -> Flags:
    """Only people are. Whatever else moves is proposed by its motion, and then named."""
    proposals = found.proposals
    least = np.where(camouflage.are_bare(proposals.boxes, foreground), LEAST_CAMOUFLAGED, 0.0)
    return np.asarray((proposals.labels == PERSON) & (proposals.scores > least))


def start(newborn: Contours, found: Look, foreground: Foreground) -> None:
    """Each of the `newborn` stands in one of the boxes `found`."""
    _note(newborn, np.arange(len(newborn)), found)
    is_bare = camouflage.are_bare(found.proposals.boxes, foreground)
    camouflage.take_up(newborn, is_bare.nonzero()[0], foreground)
    newborn.existence = np.minimum(found.proposals.scores - UNMOVING * newborn.is_camouflaged, SUREST_BIRTH)


def _note(contours: Contours, matched: Indices, found: Look) -> None:
    contours.names[matched, found.proposals.labels] = found.names
    contours.detected_in[matched] = found.side
    contours.detected_at[matched[_are_vouched(found)]] = found.time


def _are_vouched(found: Look) -> Flags:
    return np.asarray((found.proposals.labels == PERSON) & (found.proposals.scores > VOUCHING))
