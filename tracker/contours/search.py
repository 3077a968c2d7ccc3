"""The rounds of section 3: update, sample and eliminate, until the number of contours holds still."""

from collections.abc import Sequence

import numpy as np

from tracker.arrays import Flags, Floats
from tracker.contours import proposals
from tracker.contours.annealing import FROM_AFAR, IN_PLACE, Annealer
from tracker.contours.chains import Chains
from tracker.contours.model import Snakes
from tracker.contours.parting import edges_of_clusters, replace_clusters
from tracker.contours.selection import Judge, Verdict, sample_by_importance
from tracker.contours.settings import SegmentSettings
from tracker.contours.shapes import join, take

POINTS_A_CIRCLE = 30
FEWEST_CIRCLES, MOST_CIRCLES = 50, 20_000
REHEARSAL = ((0.2, 0.7), (0.12, 0.85), (0.0, 1.0))
"""For each stage, σ as a share of the radius, and the share of its support that a spare must then have."""


class Search:
    """Finds how many contours one picture's strokes call for, and where."""

    def __init__(
        self, chains: Chains, annealer: Annealer, judge: Judge, settings: SegmentSettings, seed: int
    ) -> None:
        self._chains, self._annealer, self._judge, self._settings = chains, annealer, judge, settings
        self._random = np.random.default_rng(seed)
        lengths, circumferences = chains.lengths, np.pi * chains.boxes()[1].mean(axis=1) + 1
        # A long chain is more often one large object than many small ones, and a straight one is neither.
        self._wanted = np.minimum(
            np.minimum(lengths, 8 * np.sqrt(lengths)) / POINTS_A_CIRCLE, 2 * lengths / circumferences
        )
        self._first = settings.circles or _within_limits(self._wanted.sum())
        self._count = settings.circles or _within_limits(np.maximum(lengths / POINTS_A_CIRCLE, 1).sum())

    def run(self) -> tuple[Snakes, Verdict]:
        """The surviving contours, best first, and what speaks for each."""
        settings = self._settings
        snakes = self._circles(self._wanted, self._first)
        self._annealer.watch(snakes)
        schedule: Sequence[float] = FROM_AFAR
        numbers: list[int] = []
        for number in range(1, settings.rounds + 1):
            self._annealer.compete(snakes, schedule)
            if number == settings.rounds or not len(snakes.counts):
                break
            drawn = sample_by_importance(snakes, self._count, bool(settings.stroke_length), self._random)
            if number % settings.eliminate_every:
                snakes = join([take(snakes, drawn)])
                continue
            survivors, verdict = self._eliminate(take(snakes, np.unique(drawn)))
            if len(numbers) > 1 and numbers[-1] == len(verdict.kept):
                break
            if settings.spares == "circles":
                snakes = self._add_circles(survivors, verdict.explained)
            else:
                snakes, schedule = self._add_fitted(survivors, verdict.explained, not numbers), IN_PLACE
            numbers.append(len(verdict.kept))
        return self._reconsider(*self._eliminate(snakes))

    def _eliminate(self, *groups: Snakes) -> tuple[Snakes, Verdict]:
        snakes = join(groups)
        verdict = self._judge.eliminate(snakes, self._count)
        return join([take(snakes, verdict.kept)]), verdict

    def _circles(self, weights: Floats, count: int) -> Snakes:
        return proposals.circles_in_boxes(self._chains, weights, count, self._settings, self._random)

    def _on_arcs(self, explained: Flags, count: int) -> Snakes:
        return proposals.circles_on_arcs(self._chains, explained, count, self._settings, self._random)

    def _along_chains(self, explained: Flags) -> Snakes:
        return proposals.contours_along_chains(self._chains, explained, self._count, self._settings)

    def _add_circles(self, snakes: Snakes, explained: Flags) -> Snakes:
        """Explained strokes get a few too, in case one contour lies round two objects."""
        wanting = np.add.reduceat(np.where(explained, 0.2, 1.0), self._chains.starts[:-1])
        return join([snakes, self._circles(wanting, max(self._first - len(snakes.counts), 0))])

    def _add_fitted(self, snakes: Snakes, explained: Flags, first: bool) -> Snakes:
        """Spares fit themselves first, and only those that then survive elimination go on to compete.

        The `first` time every chain gets one, in case two contours have shared one object between them.
        """
        laid = self._along_chains(explained & (not first))
        if not self._settings.closed:
            return self._eliminate(snakes, laid)[0]
        ellipses = self._on_arcs(explained, self._count - len(snakes.counts))
        if self._settings.is_free:
            return self._eliminate(snakes, self._rehearsed(ellipses), laid)[0]
        return self._eliminate(snakes, self._rehearsed(join([ellipses, laid])))[0]

    def _rehearsed(self, snakes: Snakes) -> Snakes:
        """On texture most spares come to nothing, and are dropped as soon as that shows."""
        for sigma, progress in REHEARSAL:
            self._annealer.rehearse(snakes, sigma)
            snakes = take(snakes, self._judge.promising(snakes, progress))
        return snakes

    def _reconsider(self, snakes: Snakes, verdict: Verdict) -> tuple[Snakes, Verdict]:
        """Free contours may have gone round clusters, and ellipses may have missed odd shapes."""
        settings = self._settings
        if not settings.closed or settings.spares == "circles" or settings.shape == "circle":
            return snakes, verdict
        if settings.shape == "ellipse":
            return self._eliminate(snakes, self._along_chains(verdict.explained))
        doubtful = edges_of_clusters(snakes, verdict)
        parts = self._rehearsed(self._on_arcs(~doubtful, int(doubtful.sum()) // POINTS_A_CIRCLE))
        return self._eliminate(replace_clusters(snakes, verdict, *self._eliminate(parts)))


def _within_limits(circles: float) -> int:
    return int(np.clip(circles, FEWEST_CIRCLES, MOST_CIRCLES))
