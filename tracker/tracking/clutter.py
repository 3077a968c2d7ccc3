"""Where contours keep being born in vain, as in rain or leaves, the next one has more to prove."""

import numpy as np

from tracker.arrays import Floats
from tracker.tracking.figures import Figures

REMEMBERED = 300
MEMORY = 4.0
"""Seconds."""
NEAR = 4
"""In sizes."""
DOUBT_PER_DEATH = 0.5
MOST_DOUBT = 8


class Clutter:
    """The latest contours that died without an id."""

    def __init__(self) -> None:
        self._stillborn = np.empty((0, 4))
        """Time, x, y and size of each."""

    def note(self, figures: Figures, time: float) -> None:
        rows = np.column_stack([np.full(len(figures), time), figures.state[:, :2], figures.sizes])
        self._stillborn = np.concatenate([self._stillborn, rows])[-REMEMBERED:]

    def doubt(self, figures: Figures, time: float) -> Floats:
        """A factor, from 1 up, on how long each figure must be seen and how far it must go."""
        recent = self._stillborn[self._stillborn[:, 0] > time - MEMORY]
        sizes = figures.sizes[:, None]
        near = np.abs(figures.state[:, None, :2] - recent[:, 1:3]).max(axis=2) < NEAR * sizes
        alike = (recent[:, 3] > sizes / 1.6) & (recent[:, 3] < 2 * sizes)
        return np.asarray(np.minimum(1 + DOUBT_PER_DEATH * (near & alike).sum(axis=1), MOST_DOUBT))
