"""Ids: a new one for a newcomer, and the old one for somebody who comes back into sight."""

import numpy as np

from tracker.arrays import Floats, Indices, Plane
from tracker.tracking.figures import Figures
from tracker.tracking.settings import TrackingSettings
from tracker.tracking.shapes import COLUMNS, ROWS

BANDS = 6
CONFIRMED_WITHIN = 1.0
"""Seconds that someone who is back in sight is given to be confirmed."""
MOST_DOUBT = 12.0
"""A sum of squared deviations."""
WALKS_ON_FOR = 3.0
"""Seconds over which the speed of someone unseen is taken to fade."""
WANDER = 0.3
"""The deviation that their place gains in a second, in heights."""
COLOUR_DEVIATION = 14.0
MOST_OVERLAP = 0.3
"""Seconds for which the two may have been in sight together."""


class Identities:
    """Keeps each confirmed figure as it was last seen, until it has been out of sight for too long."""

    def __init__(self, settings: TrackingSettings) -> None:
        self._settings = settings
        self._missing = Figures.none()
        self._last_id = 0

    def went_missing(self, figures: Figures) -> None:
        self._missing = Figures.joined([self._recent(figures.seen_at.max(initial=-np.inf)), figures])

    def found(self, ids: Indices) -> None:
        self._missing = self._missing[(self._missing.id[:, None] != ids).all(axis=1)]

    def forget_all(self) -> None:
        self._missing = Figures.none()

    def name(self, newcomer: Figures) -> int:
        """The id for one figure that has just been confirmed."""
        missing = self._missing = self._recent(newcomer.seen_at[0])
        if len(missing):
            doubts = self._doubts(newcomer, missing)
            if doubts.min() < MOST_DOUBT:
                returned = missing.id[[doubts.argmin()]]
                self.found(returned)
                return int(returned[0])
        self._last_id += 1
        return self._last_id

    def _recent(self, time: float) -> Figures:
        return self._missing[time - self._missing.seen_at <= self._settings.forget_after + CONFIRMED_WITHIN]

    def _doubts(self, newcomer: Figures, missing: Figures) -> Floats:
        """Squared deviations of place, size and colour from each missing figure's, had it walked on."""
        left, _, right, feet = newcomer.origin[0]
        gap = np.maximum(newcomer.born_at - missing.seen_at, 0)
        walked = missing.state[:, 4:] * (WALKS_ON_FOR * -np.expm1(-gap / WALKS_ON_FOR))[:, None]
        offset = ((left + right) / 2, feet) - missing.state[:, :2] - walked
        spread = missing.sizes[:, None] * ((0.15, 0.1) + np.outer(gap, (1, 0.4)) * WANDER)
        doubts = ((offset / spread) ** 2).sum(axis=1) + 4 * np.log(spread[:, 0] / (0.15 * missing.sizes))
        doubts += (
            np.log(newcomer.sizes / missing.sizes)
            / np.where(missing.is_person & newcomer.is_person, 0.15, 0.4)
        ) ** 2
        doubts += (_colour_differences(newcomer.colours, missing.colours) / COLOUR_DEVIATION) ** 2
        return np.where(missing.seen_at - newcomer.born_at < MOST_OVERLAP, doubts, np.inf)


def _colour_differences(one: Plane, others: Plane) -> Floats:
    """Between the mean colours of bands from head to foot, which outlast a turn of the body."""
    colours = np.concatenate([one, others]).reshape(-1, BANDS, ROWS * COLUMNS // BANDS, 4)
    weights = colours[..., 3:].sum(axis=2)
    means = (colours[..., :3] * colours[..., 3:]).sum(axis=2) / (weights + 1e-6)
    shared = np.sqrt(weights[1:, :, 0] * weights[0, :, 0])
    return np.asarray(
        ((np.abs(means[1:] - means[0]) @ (1, 2, 2)) * shared).sum(axis=1) / (shared.sum(axis=1) + 1e-6)
    )
