"""Fitting the living contours to one picture, from the warm start that their Kalman filters give."""

from typing import NamedTuple

import numpy as np

from tracker.arrays import Bytes, Flags, Floats, Indices
from tracker.background.foreground import Foreground
from tracker.background.ghosts import genuineness
from tracker.boxes import intersections
from tracker.contours import cem
from tracker.contours.model import Gains, Poses, Snakes, Strokes
from tracker.proposals.model import OTHER
from tracker.shapes import POINTS, evenly_spaced, placed, size_of, unplaced
from tracker.strokes import cut_strokes
from tracker.tracking import motion, regions
from tracker.tracking.claims import Claims
from tracker.tracking.rethreading import rethreaded
from tracker.tracking.state import Contours

# Lengths are in units of a contour's size.
PERIMETER = 2.8
REACH = 0.13
"""How far beyond its box a contour looks for strokes."""
MOVING_SIGMA, BENDING_SIGMAS = 0.04, (0.06, 0.035)
MOVING_ALIGNMENT, BENDING_ALIGNMENT = 3.0, 2.0
EDGE_DEVIATION = 0.08
"""Wider than edges really stray, since neighbouring points stray together."""
WEAK_PROPORTION = 0.2
"""The mixing proportion that a tentative or nameless contour starts with, against any other's."""
STROKE_WORTH = 0.33, 3.0
"""Of a stroke whose edge is in picture and background alike, and the slope with its genuineness."""
SPECK = 0.06, 0.2
"""A border round less than a square of this share of its size, or of the smallest, gives no strokes."""
LEAST_SIGMA = 0.8
"""In pixels."""
WARMTH = 0.65
"""How much of its last deformation a contour starts with. Below 1, points can't drift round it for ever."""
GAINS = Gains(tension=0.03, stiffness=0.3, memory=0.03)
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
    """(K, 4): how much of each contour's area is `in_picture`, `in_sight`, `filled` and `its_own`."""
    showing: Floats
    """(K,): how much is foreground of its own. For the camouflaged, their colours count as filled too."""
    stroke_support: Floats
    """(K,): each mixing proportion, over that of a contour with strokes all round it."""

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

    @property
    def clearness(self) -> Floats:
        """The share of the foreground that it shows which no other contour lies on."""
        return self.its_own / (self.filled + 1e-6)


def fit_contours(
    contours: Contours, foreground: Foreground, lost: Flags, stroke_length: float, smallest: float
) -> Fit:
    """Place each contour by its inside, move it as a whole onto its strokes, then let it deform."""
    view, looks = regions.View.of(foreground), regions.Looks.of(contours)
    # The lower the feet, the nearer. What is lost, tentative or nameless takes nothing from the others.
    is_nameless, is_tentative = contours.labels == OTHER, contours.id == 0
    has_priority = ~(is_nameless | is_tentative)
    order = np.lexsort((-contours.state[:, motion.FEET], lost, is_tentative, is_nameless))
    shapes, sizes, poses = contours.shape, contours.sizes, contours.poses
    snakes = Snakes.of(np.empty(shapes.shape), np.empty(len(sizes)), sizes * (PERIMETER / POINTS))
    snakes.proportions[:-1] *= np.where(has_priority, 1, WEAK_PROPORTION)
    precision = np.asarray(np.linalg.inv(contours.covariance[:, :4, :4]), np.float64)
    inside, cover = np.zeros(precision.shape), np.zeros(view.mask.shape, np.uint8)
    regions.place(
        view, looks, SCORING, order, has_priority, shapes, precision, poses, inside, snakes.hidden, cover
    )

    strokes, sources = _strokes(contours, foreground, stroke_length, smallest)
    snakes.points[:] = placed(shapes, poses)
    sweeps = _Sweeps(snakes, strokes, sizes)
    from_strokes = sweeps.move(shapes, poses, precision + inside)
    motion.correct(contours, poses, precision, inside + from_strokes)
    poses = contours.poses
    contours.outline = sweeps.deform(shapes, contours.outline, poses)
    claims = Claims.of(sweeps.pairs, sources, len(foreground.blobs.areas))
    rings = evenly_spaced(rethreaded(snakes.points, poses, strokes, claims))

    owners, shares = np.zeros(cover.shape, np.uint16), np.zeros((len(sizes), 4))
    showing = np.zeros(len(sizes))
    cover.fill(0)
    regions.paint_owners(order, contours.outline, poses, has_priority, owners, cover)
    regions.inspect(view, looks, poses, order.argsort(), has_priority, owners, cover, shares, showing)
    genuine = np.minimum(
        STROKE_WORTH[0] + STROKE_WORTH[1] * genuineness(strokes, view.luma, foreground.scene.luma), 1
    )
    pairs = sweeps.pairs
    support = np.bincount(pairs.contour, pairs.weight * genuine[pairs.stroke], len(sizes)) * (
        stroke_length / PERIMETER
    )
    return Fit(order, rings, strokes, claims, owners, cover, shares, showing, support.astype(float))


def _strokes(
    contours: Contours, foreground: Foreground, length: float, smallest: float
) -> tuple[Strokes, Indices]:
    """Each blob is cut to the size of the contours on it, or else its own. Specks and pinholes give none."""
    blobs = foreground.blobs
    own, overlaps = size_of(blobs.widths, blobs.heights), intersections(blobs.boxes, contours.boxes)
    sizes = np.minimum((overlaps @ contours.sizes + own) / (overlaps.sum(axis=1) + 1), 3 * own)
    sizes *= np.abs(blobs.areas) > np.maximum(SPECK[0] * sizes, SPECK[1] * smallest) ** 2
    return cut_strokes(blobs, sizes, length, foreground.mask.shape)


class _Sweeps:
    """Component-wise EM on one picture's strokes. A warm start needs few sweeps, each with a smaller σ."""

    def __init__(self, snakes: Snakes, strokes: Strokes, sizes: Floats) -> None:
        self._snakes, self._strokes, self._sizes = snakes, strokes, sizes
        self._scratch = cem.make_scratch(snakes)
        self.pairs = cem.pair_up(snakes, strokes, REACH * sizes)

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
        for sigma in BENDING_SIGMAS:
            np.maximum(sigma * self._sizes, LEAST_SIGMA, out=snakes.sigma)
            cem.sweep(snakes, self._strokes, self.pairs, BENDING_ALIGNMENT, GAINS, self._scratch)
        return unplaced(snakes.points, poses)
