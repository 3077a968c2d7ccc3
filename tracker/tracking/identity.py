"""Ids: a new one for a newcomer, and the old one for somebody who comes back into sight."""

from typing import NamedTuple

import numpy as np

from tracker.arrays import Floats, Indices
from tracker.shapes import poses_of, size_of
from tracker.tracking.state import Contours

CONFIRMED_WITHIN = 1.0
"""Seconds that someone who is back in sight is given to be confirmed."""
MOST_COST = 11.0
"""A sum of squared deviations, beyond which two are not one person."""
WALKS_ON_FOR = 3.0
"""Seconds over which the speed of someone unseen is taken to fade."""
PLACE_DEVIATION, WANDER = (0.15, 0.1), (0.3, 0.15)
"""Across and down, in sizes: at once, and what it gains in a second."""
SIZE_DEVIATION = 0.2
COLOUR_DEVIATION = 14.0
MOST_OVERLAP = 0.3
"""Seconds for which the two may have been in sight together."""


class Ends(NamedTuple):
    """Where, when and how N stretches of track end, or begin."""

    times: Floats
    poses: Floats
    velocities: Floats
    appearance: Floats


def link_costs(ends: Ends, starts: Ends) -> Floats:
    """(ends, starts): squared deviations of place, size and colour, had each end walked on to each start."""
    gaps = starts.times - ends.times[:, None]
    unseen = np.maximum(gaps, 0)[..., None]
    velocities = (ends.velocities[:, None] + starts.velocities) / 2
    offsets = (
        starts.poses[:, :2]
        - ends.poses[:, None, :2]
        + velocities * WALKS_ON_FOR * np.expm1(-unseen / WALKS_ON_FOR)
    )
    before, after = size_of(*ends.poses[:, 2:].T)[:, None], size_of(*starts.poses[:, 2:].T)
    spread = PLACE_DEVIATION + unseen * WANDER
    costs = ((offsets / (spread * before[..., None])) ** 2 + 2 * np.log(spread / PLACE_DEVIATION)).sum(axis=2)
    costs += (np.log(after / before) / SIZE_DEVIATION) ** 2
    costs += (_colour_differences(ends.appearance, starts.appearance) / COLOUR_DEVIATION) ** 2
    return np.where(gaps > -MOST_OVERLAP, costs, np.inf)


def _colour_differences(some: Floats, others: Floats) -> Floats:
    """Between the mean colours of bands from head to foot, which outlast a turn of the body."""
    a, b = (sums[..., :3] / (sums[..., 3:] + 1e-9) for sums in (some, others))
    shared = np.sqrt(some[:, None, :, 3] * others[:, :, 3])
    return np.asarray(
        ((np.abs(a[:, None] - b) @ (1, 2, 2)) * shared).sum(axis=2) / (shared.sum(axis=2) + 1e-9)
    )


class Identities:
    """Keeps each confirmed contour as it was last seen, until it has been out of sight for too long."""

    def __init__(self, forget_after: float) -> None:
        self._forget_after = forget_after
        self._missing = Contours.none()
        self._last_id = 0

    def went_missing(self, contours: Contours) -> None:
        self._missing = Contours.joined([self._recent(contours.seen_at.max(initial=-np.inf)), contours])

    def found(self, ids: Indices) -> None:
        self._missing = self._missing[(self._missing.id[:, None] != ids).all(axis=1)]

    def forget_all(self) -> None:
        self._missing = Contours.none()

    def assign(self, newcomer: Contours) -> int:
        """The id for one contour that has just been confirmed."""
        missing = self._missing = self._recent(newcomer.seen_at[0])
        costs = link_costs(
            Ends(missing.seen_at, missing.poses, missing.velocities, missing.appearance),
            Ends(newcomer.born_at, poses_of(newcomer.origin), newcomer.velocities, newcomer.appearance),
        )
        if costs.min(initial=np.inf) < MOST_COST:
            returned = missing.id[[costs.argmin()]]
            self.found(returned)
            return int(returned[0])
        self._last_id += 1
        return self._last_id

    def _recent(self, time: float) -> Contours:
        return self._missing[time - self._missing.seen_at <= self._forget_after + CONFIRMED_WITHIN]
