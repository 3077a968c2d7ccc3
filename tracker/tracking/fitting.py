"""Fitting the living contours to one picture, from the warm start that their Kalman filters give."""

from typing import NamedTuple

import numpy as np

from tracker.arrays import Bytes, Flags, Floats, Indices
from tracker.background.foreground import Foreground
from tracker.contours import cem
from tracker.contours.model import Gains, Poses, Snakes, Strokes
from tracker.tracking import motion, regions
from tracker.tracking.claims import Claims
from tracker.tracking.effort import Effort
from tracker.tracking.figures import Figures
from tracker.tracking.inner_edges import with_inner_edges
from tracker.tracking.rethreading import rethreaded
from tracker.tracking.shapes import POINTS, evenly_spaced, placed, unplaced

# Lengths are in units of a figure's size.
PERIMETER = 2.8
MOVING_SIGMA = 0.04
MOVING_ALIGNMENT, BENDING_ALIGNMENT = 3.0, 2.0
EDGE_DEVIATION = 0.075
"""Wider than edges really stray, since neighbouring points stray together."""
WARMTH = 0.85
"""How much of its last deformation a contour starts with. Below 1, points can't drift round it for ever."""
GAINS = Gains(tension=0.03, stiffness=0.3, memory=0.03, interaction=0.1, interaction_range=0.5)
SCORING = regions.Scoring()


class Fit(NamedTuple):
    """How the contours lie in the picture."""

    order: Indices
    """Nearest first."""
    rings: Floats
    strokes: Strokes
    claims: Claims
    owners: regions.Owners
    cover: Bytes
    """How many contours lie on each pixel."""
    shares: Floats
    """(K, 4): how much of each figure's area is `in_picture`, `in_sight`, `filled` and `its_own`."""

    @property
    def in_picture(self) -> Floats:
        return self.shares[:, 0]

    @property
    def in_sight(self) -> Floats:
        return self.shares[:, 1]

    @property
    def filled(self) -> Floats:
        return self.shares[:, 2]

    @property
    def its_own(self) -> Floats:
        return self.shares[:, 3]


def fit(
    figures: Figures,
    foreground: Foreground,
    strokes: Strokes,
    sources: Indices,
    lost: Flags,
    effort: Effort,
) -> Fit:
    """Place each contour by its inside, move it as a whole onto its strokes, then let it deform."""
    view, looks = regions.View.of(foreground), regions.Looks(figures.occupancy, figures.colours)
    # The lower the feet, the nearer. Whoever is lost hides nobody.
    order = (1e6 * lost - figures.state[:, motion.FEET]).argsort()
    shapes, sizes, poses = figures.shape, figures.sizes, figures.poses
    snakes = Snakes.of(np.empty(shapes.shape), np.empty(len(sizes)), sizes * (PERIMETER / POINTS))
    precision = np.asarray(np.linalg.inv(figures.covariance[:, :4, :4]), np.float64)
    inside, cover = np.zeros(precision.shape), np.zeros(view.mask.shape, np.uint8)
    regions.place(view, looks, SCORING, order, shapes, precision, poses, inside, snakes.hidden, cover)

    snakes.points[:] = placed(shapes, poses)
    sweeps = _Sweeps(snakes, with_inner_edges(strokes, snakes, sizes, view), sizes, effort)
    from_strokes = sweeps.move(shapes, poses, precision + inside)
    motion.correct(figures, poses, precision, inside + from_strokes)
    poses = figures.poses
    figures.outline = sweeps.deform(shapes, figures.outline, poses)
    claims = Claims.of(sweeps.pairs, sources, len(foreground.blobs.areas))
    rings = evenly_spaced(rethreaded(snakes.points, poses, strokes, claims))

    owners, shares = np.zeros(cover.shape, np.uint16), np.zeros((len(sizes), 4))
    cover.fill(0)
    regions.paint_owners(order, figures.outline, poses, owners, cover)
    regions.inspect(view, looks, poses, order.argsort(), owners, cover, shares)
    return Fit(order, rings, strokes, claims, owners, cover, shares)


class _Sweeps:
    """Component-wise EM on one picture's strokes. A warm start needs few sweeps, each with a smaller σ."""

    def __init__(self, snakes: Snakes, strokes: Strokes, sizes: Floats, effort: Effort) -> None:
        self._snakes, self._strokes, self._sizes, self._effort = snakes, strokes, sizes, effort
        self._scratch = cem.make_scratch(snakes)
        self.pairs = cem.pair_up(snakes, strokes, effort.reach * sizes)

    def move(self, shapes: Floats, poses: Floats, precision: Floats) -> Floats:
        """Change `poses`, and return the information that the strokes gave about them."""
        edge_precision = (EDGE_DEVIATION * self._sizes) ** -2
        moving = Poses(shapes, poses, poses.copy(), precision, edge_precision, np.empty(precision.shape))
        np.maximum(MOVING_SIGMA * self._sizes, 1.0, out=self._snakes.sigma)
        cem.sweep_poses(self._snakes, self._strokes, self.pairs, MOVING_ALIGNMENT, moving, self._scratch)
        return moving.information

    def deform(self, shapes: Floats, outlines: Floats, poses: Floats) -> Floats:
        """The new outlines. Each starts from the last, and bends against its remembered shape."""
        snakes = self._snakes
        snakes.remembered[:] = placed(shapes, poses)
        snakes.points[:] = placed(shapes + WARMTH * (outlines - shapes), poses)
        for sigma in self._effort.sigmas:
            np.maximum(sigma * self._sizes, 0.8, out=snakes.sigma)
            cem.sweep(snakes, self._strokes, self.pairs, BENDING_ALIGNMENT, GAINS, self._scratch)
        return unplaced(snakes.points, poses)
