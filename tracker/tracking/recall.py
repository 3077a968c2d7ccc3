"""How often the user's detector finds people in this view, which says what its misses are worth."""

import numpy as np

from tracker.arrays import Flags, Floats

SIZES = 0.025, 0.05, 0.1
"""Between the classes of size, as shares of the window that was searched."""
START = 0.0, 3.0
"""Hits and misses: it is taken to be blind until it has shown otherwise."""
MEMORY = 100
"""Looks."""
BLIND, SUREST = 0.5, 0.95
"""The recall below which a miss says nothing, and the most that is ever assumed."""


class Recall:
    def __init__(self) -> None:
        self._counts = np.tile(START, (len(SIZES) + 1, 1))

    def add(self, sizes: Floats, is_hit: Flags, weights: Floats) -> None:
        """Count a look at people whom the detector has found before."""
        np.add.at(self._counts, (np.digitize(sizes, SIZES), 1 - is_hit), weights)
        self._counts *= np.minimum(MEMORY / self._counts.sum(axis=1, keepdims=True), 1)

    def miss_odds(self, sizes: Floats, in_sight: Floats) -> Floats:
        """The log likelihood ratio for a person, given that each of these was missed."""
        recall = np.minimum(self._counts[:, 0] / self._counts.sum(axis=1), SUREST)[np.digitize(sizes, SIZES)]
        return np.asarray(np.minimum(np.log((1 - recall * in_sight) / (1 - BLIND)), 0))
