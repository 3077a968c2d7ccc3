"""The update step of section 3: CEM until no point moves, at falling values of σ."""

from collections.abc import Callable, Sequence

import numpy as np

from tracker.contours.cem import associate, make_scratch, sweep
from tracker.contours.chains import thin_strokes
from tracker.contours.model import MOST_POINTS, Gains, Pairs, Snakes, Strokes
from tracker.contours.pairing import StrokeIndex, keep_pairs, pair_up_whole
from tracker.contours.settings import SegmentSettings
from tracker.contours.shapes import ELLIPSE_POINTS, radii, remember_ellipses, respace

FROM_AFAR = (0.4, 0.25, 0.15, 0.08, 0.0)
"""A schedule: the values of σ as shares of each contour's radius. At 0, σ is the settings' own."""
IN_PLACE = (0.0,)

SKETCH_POINTS, SKETCH_MARGIN = 12, 1.5
"""Judged on so many of its points, a whole stroke is offered to the contours this near the likeliest."""
REACH = 2.5
"""In σ: strokes further from a contour are not offered to it."""
WIDEST_SIGMA = 8
"""In the settings' σ. A contour any vaguer would lose every short stroke to the outlier model."""
FIRM_ALIGNMENT = 4
"""From this κ on, a stroke that faces away from a contour cannot be its own."""
ROUNDNESS = {"free": 0.0, "ellipse": 0.01, "circle": 1.0}
"""The share of its way to a circle that an ellipse goes in each sweep."""
LONE_PROPORTION = 0.1
"""α of a contour that has no rivals."""
SWEEP_BUDGET = 3e6
"""The contours' total length times their points, which is what a sweep costs."""
ROUGH_POINTS = 96
"""The most points of a contour whose σ is still wide."""
POLISH = 0.05
"""σ of the last sweeps, as a share of the radius."""
TOLERANCE = 0.1
"""CEM has converged when no point moves further than this, in pixels."""
LOST = 1e-4
"""A stroke with less weight after the first sweep is not offered to that contour again at this σ."""
DRAG = 0.25
"""Holds back an ellipse's points where few edge points pull them."""


class Annealer:
    """Moves contours onto the strokes of one picture, in place.

    `watch` is called after each sweep in which contours compete.
    """

    def __init__(self, strokes: Strokes, settings: SegmentSettings, watch: Callable[[Snakes], None]) -> None:
        self.strokes, self.settings, self.watch = strokes, settings, watch
        self._index = StrokeIndex(strokes) if settings.stroke_length else None
        lengths = np.diff(strokes.starts)
        self._thinned = thin_strokes(strokes, (lengths + 1) // 2)
        self._sketched = thin_strokes(strokes, np.minimum(lengths, SKETCH_POINTS))

    def compete(self, snakes: Snakes, schedule: Sequence[float]) -> None:
        """CEM proper."""
        rigid = not self.settings.is_free
        for share in schedule:
            self._converge(snakes, self._prepare(snakes, share, rigid), rigid, alone=False)

    def rehearse(self, snakes: Snakes, share: float) -> None:
        """Fit each contour as an ellipse, as if it had no rivals, with σ at this share of its radius."""
        pairs = self._prepare(snakes, share, rigid=True)
        self._converge(snakes, pairs._replace(rival=np.arange(len(pairs.rival))), rigid=True, alone=True)

    def polish(self, snakes: Snakes) -> None:
        """Let ellipses take their objects' own shapes. Where there is no edge they stay as they are."""
        pairs = self._prepare(snakes, POLISH, rigid=False)
        snakes.remembered[:] = snakes.points
        self._converge(snakes, pairs, rigid=False, alone=False, final=True)

    def weigh(self, snakes: Snakes) -> Pairs:
        """The E-step alone, for the weights of eq. 12."""
        pairs = self._pair_up(snakes)
        associate(snakes, self.strokes, pairs, self.settings.alignment, make_scratch(snakes))
        return pairs

    def _prepare(self, snakes: Snakes, share: float, rigid: bool) -> Pairs:
        affordable = max(int(SWEEP_BUDGET / (1 + snakes.counts @ snakes.spacing)), ELLIPSE_POINTS)
        free_points = ROUGH_POINTS if share > POLISH else MOST_POINTS
        respace(snakes, self.settings.spacing, ELLIPSE_POINTS if rigid else min(free_points, affordable))
        snakes.remembered[:] = 0
        # With less than the spacing, edge points between two of a contour's would belong to neither.
        least = np.maximum(self.settings.sigma, 0.4 * snakes.spacing)
        most = WIDEST_SIGMA * self.settings.sigma if self._index else np.inf
        snakes.sigma[:] = np.maximum(least, np.minimum(share * radii(snakes), most))
        return self._pair_up(snakes)

    def _pair_up(self, snakes: Snakes) -> Pairs:
        if not self._index:
            pairs = pair_up_whole(snakes, self.strokes, REACH * snakes.sigma)
            # A contour that loses a few points of a stroke loses the whole of it by far more.
            associate(snakes, self._sketched, pairs, self.settings.alignment, make_scratch(snakes))
            best = np.full(len(self.strokes.starts) - 1, -np.inf)
            np.maximum.at(best, pairs.stroke, pairs.log_likelihood)
            return keep_pairs(pairs, pairs.log_likelihood > best[pairs.stroke] - SKETCH_MARGIN)
        sigma = np.minimum(snakes.sigma, WIDEST_SIGMA * self.settings.sigma)
        to_middle = (self.settings.stroke_length or 0) / 3
        return self._index.pair_up(
            snakes, REACH * sigma + to_middle, self.settings.alignment >= FIRM_ALIGNMENT
        )

    def _converge(self, snakes: Snakes, pairs: Pairs, rigid: bool, alone: bool, final: bool = False) -> None:
        settings, scratch = self.settings, make_scratch(snakes)
        gains = self._gains(rigid, alone)
        strokes = self.strokes if final else self._thinned
        used = np.s_[:, : snakes.counts.max(initial=0)]
        if not alone:
            associate(snakes, strokes, pairs, settings.alignment, scratch)
        if rigid:
            remember_ellipses(snakes, ROUNDNESS[settings.shape])
        for number in range(settings.sweeps):
            if number == 1 and not final:
                pairs = keep_pairs(pairs, pairs.weight > LOST)
            if alone:
                snakes.proportions[:-1], snakes.proportions[-1] = LONE_PROPORTION, 1 - LONE_PROPORTION
            moved = sweep(snakes, strokes, pairs, settings.alignment, gains, scratch)
            if rigid:
                before = snakes.remembered[used].copy()
                remember_ellipses(snakes, ROUNDNESS[settings.shape])
                snakes.points[used] = snakes.remembered[used]
                moved = np.abs(snakes.points[used] - before).max(initial=0)
            if not alone:
                self.watch(snakes)
            if moved < TOLERANCE:
                break

    def _gains(self, rigid: bool, alone: bool) -> Gains:
        settings = self.settings
        return Gains(
            tension=0.0 if rigid else settings.tension,
            stiffness=0.0 if rigid else settings.stiffness,
            memory=DRAG if rigid else 0.0,
            interaction=0.0 if alone else settings.interaction,
            interaction_range=settings.interaction_range / settings.spacing,
            max_step=settings.max_step / settings.spacing,
        )
