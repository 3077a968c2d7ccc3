"""Where contours start: circles in the strokes' boxes, and spares sent to strokes that nobody explains."""

import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.contours.chains import Chains, owners
from tracker.contours.model import MOST_POINTS, Snakes
from tracker.contours.settings import SegmentSettings
from tracker.contours.shapes import make_circles, make_snakes, respace, room_for

LEAST_RADIUS = 2.0
ARC_TRIES = 8
"""Arcs looked at for each one that gets a circle."""


def draw_systematically(weights: Floats, count: int, random: np.random.Generator) -> Indices:
    """Indices in proportion to the weights. One with a share of 1 / count or more is never missed."""
    total = np.cumsum(weights)
    marks: Floats = (np.arange(count) + random.random()) / max(count, 1) * total[-1]
    return np.searchsorted(total, marks)


def circles_in_boxes(
    chains: Chains, weights: Floats, count: int, settings: SegmentSettings, random: np.random.Generator
) -> Snakes:
    """Circles at random in the chains' boxes, sized by those boxes or by the user (section 3)."""
    chosen = draw_systematically(weights, count, random)
    corners, sizes = (array[chosen] for array in chains.boxes())
    centres = corners + sizes * random.uniform(0.35, 0.65, (count, 2))
    radii = np.full(count, settings.radius) if settings.radius else sizes.mean(axis=1) / 2
    radii = np.maximum(radii, LEAST_RADIUS)
    if settings.polarity == "any":
        _, bends, _ = _fit_arcs(chains, chains.starts[chosen], chains.starts[chosen + 1])
        radii = np.copysign(radii, bends)
    return make_circles(centres, radii, settings.closed)


def circles_on_arcs(
    chains: Chains, explained: Flags, count: int, settings: SegmentSettings, random: np.random.Generator
) -> Snakes:
    """At most `count` circles that continue random stretches of the chains, mostly unexplained ones."""
    middles = draw_systematically(np.where(explained, 0.02, 1.0), ARC_TRIES * count, random)
    chain = owners(chains.starts)[middles]
    half = (4 * np.maximum(chains.lengths[chain] / 4, 1) ** random.random(len(middles))).astype(np.int64)
    starts = np.maximum(middles - half, chains.starts[chain])
    ends = np.minimum(middles + half, chains.starts[chain + 1])
    centres, radii, misfit = _fit_arcs(chains, starts, ends)
    sizes = np.abs(radii) if settings.polarity == "any" else radii
    turn = (ends - starts) / np.maximum(sizes, LEAST_RADIUS)
    usable = np.flatnonzero((sizes >= LEAST_RADIUS) & (turn > 0.7) & (misfit < 0.6))
    usable = usable[np.argsort(misfit[usable] - 0.15 * np.minimum(turn[usable], 4), kind="stable")]
    # Of circles that are much alike, the best stands for all.
    octave = np.rint(2 * np.log2(sizes[usable]))
    cells = np.column_stack([centres[usable] // 2 ** (octave[:, None] / 2 - 0.5), octave, radii[usable] > 0])
    chosen = usable[np.sort(np.unique(cells, axis=0, return_index=True)[1])[:count]]
    return make_circles(centres[chosen], radii[chosen], settings.closed)


def contours_along_chains(chains: Chains, explained: Flags, count: int, settings: SegmentSettings) -> Snakes:
    """Contours laid along the longest chains that are mostly unexplained. No circle becomes a horseshoe."""
    points, starts = chains.edges.points, chains.starts
    can_close = np.hypot(*np.subtract(*chains.ends()).T) < 0.95 * chains.lengths
    wanting = np.add.reduceat(explained, starts[:-1], dtype=np.int64) < 0.3 * chains.lengths
    chosen = np.flatnonzero(wanting & (can_close | (not settings.closed)))
    chosen = chosen[np.argsort(-chains.lengths[chosen], kind="stable")[:count]]
    samples = room_for(len(chosen), chains.lengths[chosen].max(initial=0))
    steps = np.linspace(starts[chosen], starts[chosen + 1] - 1, samples, axis=1)
    snakes = make_snakes(points[np.rint(steps).astype(np.int64)], settings.closed)
    respace(snakes, settings.spacing, MOST_POINTS)
    return snakes


def _fit_arcs(chains: Chains, starts: Indices, ends: Indices) -> tuple[Floats, Floats, Floats]:
    """Least squares on point = centre + radius × normal: centres, signed radii, and the share unexplained."""
    sums = chains.running_sums
    means = (sums[ends] - sums[starts]) / (ends - starts)[:, None]
    point, normal = means[:, :2], means[:, 2:4]
    covariance = means[:, 4] - (point * normal).sum(axis=1)
    spread = np.maximum(means[:, 5] - (point**2).sum(axis=1), 1e-6)
    radii = covariance / np.maximum(1 - (normal**2).sum(axis=1), 1e-6)
    misfit = np.sqrt(np.maximum(1 - radii * covariance / spread, 0))
    return point - radii[:, None] * normal, radii, misfit
