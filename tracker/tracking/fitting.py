"""Fitting the living contours to one picture, from the warm start that their Kalman filters give."""

from dataclasses import dataclass

import numpy as np

from tracker._tune import T
from tracker.arrays import Bytes, Flags, Floats, Indices
from tracker.contours import cem
from tracker.contours.model import Gains, Pairs, Poses, Snakes, Strokes
from tracker.tracking import motion, regions
from tracker.tracking.figures import Figures
from tracker.tracking.settings import TrackingSettings
from tracker.tracking.shapes import POINTS, placed, unplaced


@dataclass(frozen=True, slots=True)
class Fit:
    """How the contours lie in the picture."""

    order: Indices
    """Nearest first."""
    pairs: Pairs
    owners: regions.Owners
    cover: Bytes
    in_picture: Floats
    """This and the next three are shares of each figure's area, each a part of the one before."""
    in_sight: Floats
    filled: Floats
    its_own: Floats


def fit(
    figures: Figures, view: regions.View, strokes: Strokes, settings: TrackingSettings, lost: Flags
) -> Fit:
    """Place each contour by its inside, move it as a whole onto its strokes, then let it deform."""
    sizes = figures.sizes
    order = np.argsort(
        -figures.state[:, motion.FEET] - T.get("dh", 0.0) * figures.state[:, motion.HEIGHT] + 1e6 * lost
    )
    snakes = Snakes.of(np.empty_like(figures.shape), sizes.copy(), sizes * (2.8 / POINTS))
    poses, sharpness = _place(figures, view, order, snakes, settings)
    snakes.points[:] = placed(figures.shape, poses)
    pairs = cem.pair_up(snakes, strokes, T.get("reach", 0.15) * sizes)
    scratch = cem.make_scratch(snakes)
    _move(figures, poses, sharpness, snakes, strokes, pairs, scratch)
    _deform(figures, snakes, strokes, pairs, scratch)

    owners, cover = np.zeros(view.mask.shape, np.uint16), np.zeros_like(view.mask)
    poses, shares = figures.poses, np.zeros((len(figures), 4))
    regions.paint_owners(order, figures.outline, poses, owners, cover)
    looks = regions.Looks(figures.occupancy, figures.colours)
    regions.inspect(view, looks, poses, np.argsort(order), owners, cover, shares)
    return Fit(order, pairs, owners, cover, *shares.T)


def _place(
    figures: Figures, view: regions.View, order: Indices, snakes: Snakes, settings: TrackingSettings
) -> tuple[Floats, Floats]:
    w = T.get("rw", 30.0)
    scoring = regions.Scoring(
        T.get("ctol", 60.0),
        w * T.get("sf", 0.0),
        w * T.get("sm", 1.0),
        w * T.get("sb", 0.7),
        T.get("sh", 0.7),
        settings.use_depth, T.get("camo", 0.5), T.get("pw", 1.0),
    )
    poses, sharpness = figures.poses, np.empty((len(figures), 3))
    spread = np.linalg.inv(figures.covariance[:, [[0], [1], [3]], [0, 1, 3]])
    looks = regions.Looks(figures.occupancy, figures.colours)
    cover = np.zeros_like(view.mask)
    regions.place(view, looks, scoring, order, figures.shape, spread, poses, sharpness, snakes.hidden, cover)
    return poses, sharpness


def _move(
    figures: Figures,
    poses: Floats,
    sharpness: Floats,
    snakes: Snakes,
    strokes: Strokes,
    pairs: Pairs,
    scratch: cem.Scratch,
) -> None:
    """Move each contour as a whole, under the prediction and what its inside said, and correct its filter."""
    sizes = figures.sizes
    inside = np.zeros((len(figures), 4, 4))
    sx, sf, st = T.get("sharp", 1.0) * sharpness.T
    st = st * T.get("sv", 1.0); sf = sf * T.get("sv", 1.0)
    inside[:, 0, 0], inside[:, 1, 1], inside[:, 3, 3] = sx, sf + st, st
    inside[:, 1, 3] = inside[:, 3, 1] = -st
    precision = np.linalg.inv(figures.covariance[:, :4, :4]) + inside
    edge_precision = np.repeat((T.get("ed", 0.06) * sizes[:, None]) ** -2, POINTS, axis=1)
    moving = Poses(figures.shape, poses, poses.copy(), precision, edge_precision, np.empty_like(inside))
    for index, sigma in enumerate(T.get("sig", (0.05, 0.04, 0.03))):
        snakes.sigma[:] = np.maximum(sigma * sizes, 1.0)
        if index == 0:
            cem.associate(snakes, strokes, pairs, T.get("al", 3.0), scratch)
        cem.sweep_poses(snakes, strokes, pairs, T.get("al", 3.0), moving, scratch)
    motion.correct(figures, poses, moving.information + inside)


def _deform(figures: Figures, snakes: Snakes, strokes: Strokes, pairs: Pairs, scratch: cem.Scratch) -> None:
    """Start from the last outline, and bend it against the remembered shape."""
    sizes, poses = figures.sizes, figures.poses
    snakes.remembered[:] = placed(figures.shape, poses)
    warm = T.get("warm", 0.6)
    snakes.points[:] = warm * placed(figures.outline, poses) + (1 - warm) * snakes.remembered
    gains = Gains(T.get("ten", 0.01), T.get("stiff", 0.5), T.get("mem", 0.03), T.get("inter", 0.02), 0.5, 2.0)
    for sigma in T.get("dsig", (0.05, 0.035, 0.025, 0.02)):
        snakes.sigma[:] = np.maximum(sigma * sizes, 0.8)
        cem.sweep(snakes, strokes, pairs, T.get("dal", 2.0), gains, scratch)
    figures.outline = unplaced(snakes.points, poses)
