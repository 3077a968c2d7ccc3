"""Which proposals agree with a living contour."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from tracker.arrays import Floats, Indices
from tracker.boxes import clipped, widened
from tracker.kernel import kernel
from tracker.proposals.finder import NARROWEST
from tracker.proposals.model import Proposals
from tracker.tracking.state import Contours

LEAST_IOU = 0.32
SENIORITY = 0.15
"""Added to the IoU of a confirmed contour, so that a tentative one doesn't take its proposal."""


def match(
    contours: Contours, proposals: Proposals, shape: tuple[int, ...], age: float = 0.0
) -> tuple[Indices, Indices]:
    """Contours, and the proposal of each, made `age` seconds ago. Mere motion matches nobody."""
    named = np.flatnonzero(proposals.is_named)
    overlaps, doubts = (
        np.empty((len(contours), len(named))),
        np.sqrt(contours.covariance[:, (0, 1), (0, 1)], order="C"),
    )
    then = contours.boxes - age * np.tile(contours.velocities, 2) if age else contours.boxes
    ours, theirs = (clipped(widened(boxes, NARROWEST), shape) for boxes in (then, proposals.boxes[named]))
    _overlap(ours, doubts, theirs, overlaps)
    worth = (overlaps + SENIORITY * (contours.id > 0)[:, None]) * (overlaps > LEAST_IOU)
    rows, columns = linear_sum_assignment(worth, maximize=True)
    is_match = worth[rows, columns] > 0
    return rows[is_match], named[columns[is_match]]


@kernel
def _overlap(ours: Floats, doubts: Floats, theirs: Floats, overlaps: Floats) -> None:
    """The IoUs, once each of ours has been moved toward each of theirs as far as its place is in doubt."""
    for k in range(len(ours)):
        for n in range(len(theirs)):
            shared = our_area = their_area = 1.0
            for axis in range(2):
                low, high, their_low, their_high = (
                    ours[k, axis],
                    ours[k, axis + 2],
                    theirs[n, axis],
                    theirs[n, axis + 2],
                )
                step = max(-doubts[k, axis], min((their_low + their_high - low - high) / 2, doubts[k, axis]))
                shared *= max(min(high + step, their_high) - max(low + step, their_low), 0.0)
                our_area, their_area = our_area * (high - low), their_area * (their_high - their_low)
            overlaps[k, n] = shared / (our_area + their_area - shared + 1e-9)
