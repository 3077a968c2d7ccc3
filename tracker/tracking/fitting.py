"""Fitting the living contours to one picture, from the warm start that their Kalman filters give."""

from typing import NamedTuple

import numpy as np

from tracker._tune import T
from tracker.arrays import Bytes, Flags, Floats, Indices
from tracker.contours import cem
from tracker.contours.model import Gains, Poses, Snakes, Strokes
from tracker.tracking import motion, regions
from tracker.tracking.claims import Assignment
from tracker.tracking.figures import Figures
from tracker.tracking.inner_edges import with_inner_edges
from tracker.tracking.rethreading import rethreaded
from tracker.tracking.settings import TrackingSettings
from tracker.tracking.shapes import POINTS, evenly_spaced, placed, unplaced


class Fit(NamedTuple):
    """How the contours lie in the picture."""

    order: Indices
    """Nearest first."""
    rings: Floats
    assignment: Assignment
    owners: regions.Owners
    cover: Bytes
    """How many contours lie on each pixel."""
    in_picture: Floats
    """This and the next three are shares of each figure's area, each a part of the one before."""
    in_sight: Floats
    filled: Floats
    its_own: Floats


def fit(
    figures: Figures,
    view: regions.View,
    strokes: Strokes,
    sources: Indices,
    lost: Flags,
    settings: TrackingSettings,
) -> Fit:
    """Place each contour by its inside, move it as a whole onto its strokes, then let it deform."""
    # The lower the feet, the nearer. Whoever is lost hides nobody.
    order = np.argsort(1e6 * lost - figures.state[:, motion.FEET])
    looks = regions.Looks(figures.occupancy, figures.colours)
    sizes, poses = figures.sizes, figures.poses
    snakes = Snakes.of(np.empty_like(figures.shape), np.empty_like(sizes), sizes * (2.8 / POINTS))
    precision = np.linalg.inv(figures.covariance[:, :4, :4])
    inside = np.zeros_like(precision)
    cover = np.zeros(view.mask.shape, np.uint8)
    regions.place(
        view, looks, _scoring(settings), order, figures.shape, precision, poses, inside, snakes.hidden, cover
    )
    inside *= T.get("sharp", 1.0)

    snakes.points[:] = placed(figures.shape, poses)
    em = _Sweeps(snakes, with_inner_edges(strokes, snakes, sizes, view, T.get("iod", 0.15)), sizes)
    motion.correct(figures, poses, precision, inside + em.move(figures.shape, poses, precision + inside))
    poses = figures.poses
    figures.outline = em.deform(figures.shape, figures.outline, poses)

    owners, shares = np.zeros(cover.shape, np.uint16), np.zeros((len(figures), 4))
    cover.fill(0)
    regions.paint_owners(order, figures.outline, poses, owners, cover)
    regions.inspect(view, looks, poses, np.argsort(order), owners, cover, shares)
    # Only the mask's strokes tell who holds which blob.
    on_border = em.pairs.stroke < len(sources)
    assignment = Assignment(
        em.pairs.contour[on_border], em.pairs.stroke[on_border], em.pairs.weight[on_border]
    )
    rings = evenly_spaced(rethreaded(snakes.points, poses, strokes, sources, assignment))
    return Fit(order, rings, assignment, owners, cover, *shares.T)


def _scoring(settings: TrackingSettings) -> regions.Scoring:
    w = T.get("rw", 30.0)
    tolerance = T.get("ctol", 60.0) if settings.use_colour else np.inf
    f = np.float32
    return regions.Scoring(
        f(tolerance),
        f(w),
        f(w * T.get("sb", 0.7)),
        f(T.get("sh", 0.7)),
        regions.IN_FRONT if settings.use_depth else 256,
        f(T.get("camo", 0.5)),
        T.get("pw", 1.5),
    )


class _Sweeps:
    """Component-wise EM on one picture's strokes. A warm start needs few sweeps, each with a smaller σ."""

    def __init__(self, snakes: Snakes, strokes: Strokes, sizes: Floats) -> None:
        self._snakes, self._strokes, self._sizes = snakes, strokes, sizes
        self._scratch = cem.make_scratch(snakes)
        self.pairs = cem.pair_up(snakes, strokes, T.get("reach", 0.15) * sizes)

    def move(self, shapes: Floats, poses: Floats, precision: Floats) -> Floats:
        """Change `poses`, and return the information that the strokes gave about them."""
        edge_precision = np.repeat((T.get("ed", 0.075) * self._sizes[:, None]) ** -2, POINTS, axis=1)
        moving = Poses(shapes, poses, poses.copy(), precision, edge_precision, np.empty_like(precision))
        for sigma in T.get("sig", (0.045, 0.03)):
            np.maximum(sigma * self._sizes, 1.0, out=self._snakes.sigma)
            cem.sweep_poses(self._snakes, self._strokes, self.pairs, T.get("al", 3.0), moving, self._scratch)
        return moving.information

    def deform(self, shapes: Floats, outlines: Floats, poses: Floats) -> Floats:
        """The new outlines. Each starts from the last, and bends against its remembered shape."""
        snakes = self._snakes
        snakes.remembered[:] = placed(shapes, poses)
        snakes.points[:] = placed(shapes + T.get("warm", 0.7) * (outlines - shapes), poses)
        gains = Gains(
            T.get("ten", 0.01), T.get("stiff", 0.3), T.get("mem", 0.03), T.get("inter", 0.02), 0.5, 2.0
        )
        for sigma in T.get("dsig", (0.06, 0.035)):
            np.maximum(sigma * self._sizes, 0.8, out=snakes.sigma)
            cem.sweep(snakes, self._strokes, self.pairs, T.get("dal", 2.0), gains, self._scratch)
        return unplaced(snakes.points, poses)
