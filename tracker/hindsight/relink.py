"""Joining tracklets into trails, by assignment on motion and appearance."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from tracker.hindsight.trail import Trail
from tracker.tracking.identity import MOST_COST, Ends, link_costs

WALKED_OUT = 8.0
"""Added to the cost where a trail ends at the picture's edge: whoever comes in there is likely another."""


def relink(trails: Sequence[Trail], tracklets: Sequence[Trail], longest_gap: float) -> dict[int, int]:
    """For each of the `tracklets` that goes on from one of the `trails`, which."""
    if not trails:
        return {}
    ends = Ends(*map(np.array, zip(*(trail.end() for trail in trails), strict=True)))
    starts = Ends(*map(np.array, zip(*(tracklet.start() for tracklet in tracklets), strict=True)))
    began, is_inside = np.array([(trail.first_seen, trail.is_inside) for trail in trails]).T[..., None]
    costs = link_costs(ends, starts) + WALKED_OUT * (1 - is_inside)
    is_possible = (began < starts.times) & (starts.times - ends.times[:, None] <= longest_gap)
    worth = np.maximum(MOST_COST - costs, 0) * is_possible
    rows, columns = linear_sum_assignment(worth, maximize=True)
    is_link = worth[rows, columns] > 0
    return dict(zip(columns[is_link].tolist(), rows[is_link].tolist(), strict=True))
