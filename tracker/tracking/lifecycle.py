"""Each contour's existence and label, as log-odds that gather all the evidence.

Confirmation and death are thresholds on existence. Splitting and merging need no rule: of two contours on one
body the further has no support and dies, and a proposal that no contour matches is born.
"""

import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.proposals.model import OTHER, Proposals
from tracker.results import LABELS
from tracker.tracking.fit import Fit
from tracker.tracking.state import Contours
from tracker.tracking.support import STEP, Support

DEAD, DOUBTED, CONFIRMED, CERTAIN = -2.0, -0.6, 2.0, 6.0
"""Of existence. A tentative contour goes as soon as it is doubted."""
CERTAIN_LABEL = 8.0

FADING = 4.8
"""Existence that everyone loses in a second, so that a hidden contour lasts about two."""
SUPPORTED = 7.5
ABSENT = 6.0
"""Likewise lost by a contour that is in plain sight and doesn't show."""
OWN_ENOUGH = 0.15
"""The share of a camouflaged contour that only it explains, from which only the detector's misses count."""
PER_STEP = 0.4
"""Gained for each step away from where it was born."""

STRONGEST_LOOK = 2.5
"""The most that one proposal can add to either score: a source's mistakes come in runs."""
STILL_LOOK = 0.3
"""What a look counts for when the contour hasn't moved, and it is much the same look as the last."""
MISSED, NAMELESS = 1.1, 1.2
"""What a look without a proposal takes from existence, and from every label but `other`."""
WELL_SUPPORTED = 0.9


def start_scores(newborn: Contours, proposals: Proposals) -> None:
    newborn.existence, newborn.label_odds = _existence_from(proposals), _label_from(proposals)


def add_support(contours: Contours, fit: Fit, support: Support, elapsed: float) -> None:
    """Support keeps a tentative contour alive, but doesn't confirm it, for a parked bag has as much.

    So with a camouflaged one, whose colours might be a poster's.
    """
    gain = np.where(support.seen, SUPPORTED * support.share, -ABSENT * fit.in_sight) - FADING
    gain *= ~(contours.is_camouflaged & support.seen & (fit.its_own > OWN_ENOUGH))
    tentative = elapsed * np.minimum(gain, 0) + PER_STEP * support.share * support.steps
    contours.existence += np.where((contours.id > 0) & ~contours.is_camouflaged, elapsed * gain, tentative)
    np.minimum(contours.existence, CERTAIN, out=contours.existence)


def add_proposals(
    contours: Contours, fit: Fit, support: Support, proposals: Proposals, matched: Indices, interval: Floats
) -> None:
    """Each of the `proposals` has `matched` one contour. `interval` is zero for those that had no look.

    A miss means that a contour is something else, as far as it has support; otherwise, that it is nothing.
    """
    steps = np.hypot(*contours.velocities.T) * interval / (STEP * contours.sizes)
    weight, missed = (
        np.minimum(STILL_LOOK + 2 * steps, 1),
        fit.in_sight * (interval > 0) * ~contours.is_camouflaged,
    )
    existence = -MISSED * missed
    label = np.outer(-NAMELESS * missed * support.share * fit.its_own, np.arange(len(LABELS)) != OTHER)
    existence[matched], label[matched] = _existence_from(proposals), _label_from(proposals)
    contours.existence += np.where(existence > 0, weight, 1 - support.share) * existence
    add_label_odds(contours, weight[:, None] * label)


def add_label_odds(contours: Contours, odds: Floats) -> None:
    odds = contours.label_odds + odds
    contours.label_odds = np.maximum(odds - odds.max(axis=1, keepdims=True), -CERTAIN_LABEL)


def are_alive(contours: Contours) -> Flags:
    return np.asarray(contours.existence > np.where(contours.id > 0, DEAD, DOUBTED))


def are_sure(contours: Contours, support: Support) -> Flags:
    """Whether another look is unlikely to change anything."""
    runner_up = np.sort(contours.label_odds)[:, -2]
    return np.asarray(
        (contours.id > 0) & (support.share > WELL_SUPPORTED) & (runner_up <= -CERTAIN_LABEL / 2)
    )


def _existence_from(proposals: Proposals) -> Floats:
    """What is neither a person nor a vehicle must earn its id by moving."""
    return np.asarray(np.clip(proposals.scores, -MISSED, STRONGEST_LOOK) * (proposals.labels != OTHER))


def _label_from(proposals: Proposals) -> Floats:
    odds = proposals.label_odds - proposals.label_odds.max(axis=1, keepdims=True)
    return np.asarray(np.maximum(odds, -STRONGEST_LOOK) * proposals.chances[:, None])
