"""Edge points linked into connected strokes, and those cut into the strokes that contours compete for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from tracker.arrays import Floats, Indices
from tracker.contours.edges import Edges
from tracker.contours.model import Strokes
from tracker.contours.settings import SegmentSettings
from tracker.kernel import kernel

GAP = 3.5
"""Pixels between points that may follow each other."""
CORNER_GAP = 7.0
"""Canny leaves gaps this wide at sharp corners."""
SHORTEST = 5


@dataclass(frozen=True)
class Chains:
    """The paper's connected strokes. Each runs clockwise round whatever its normals point out of."""

    edges: Edges
    """In order along the chains."""
    starts: Indices
    """Chain j is `edges.points[starts[j]:starts[j + 1]]`."""

    @property
    def lengths(self) -> Indices:
        return np.diff(self.starts)

    @cached_property
    def running_sums(self) -> Floats:
        """(P + 1, 6): of point, normal, point·normal and point², from which any stretch's arc is fitted."""
        (x, y), (normal_x, normal_y) = self.edges.points.T, self.edges.normals.T
        terms = np.column_stack([x, y, normal_x, normal_y, x * normal_x + y * normal_y, x * x + y * y])
        return np.vstack([np.zeros(6), np.cumsum(terms, axis=0)])

    def ends(self) -> tuple[Floats, Floats]:
        """Each chain's first and last point."""
        return self.edges.points[self.starts[:-1]], self.edges.points[self.starts[1:] - 1]

    def boxes(self) -> tuple[Floats, Floats]:
        """Each chain's top left corner and size."""
        low = np.minimum.reduceat(self.edges.points, self.starts[:-1])
        return low, np.maximum.reduceat(self.edges.points, self.starts[:-1]) - low


def owners(starts: Indices) -> Indices:
    """For each element of runs stored end to end, the number of its run."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def link_edges(edges: Edges) -> Chains:
    """Put edge points in order. At a junction, the smoothest branch goes on and the others end."""
    return _bridge_corners(_link_points(edges))


def _link_points(edges: Edges) -> Chains:
    first, second = KDTree(edges.points).query_pairs(GAP, output_type="ndarray").T
    step = edges.points[second] - edges.points[first]
    normal = (edges.normals[first] + edges.normals[second]) / 2
    along = normal[:, 0] * step[:, 1] - normal[:, 1] * step[:, 0]
    aside = np.abs(np.einsum("ij,ij->i", normal, step))
    agreement = np.einsum("ij,ij->i", normal, normal)
    cost = np.hypot(*step.T) + 2 * aside + 2 * (1 - agreement)
    usable = np.flatnonzero((agreement > 0.15) & (aside < 0.5 + np.abs(along)))
    usable = usable[np.argsort(cost[usable], kind="stable")]
    tails, heads = np.where(along > 0, first, second)[usable], np.where(along > 0, second, first)[usable]

    order, chain = _runs(tails, heads, len(edges.points))
    lengths = np.bincount(chain)
    starts = np.concatenate([[0], np.cumsum(lengths[lengths >= SHORTEST])])
    return Chains(edges.take(order[lengths[chain] >= SHORTEST]), starts)


def _bridge_corners(chains: Chains) -> Chains:
    """Join the end of one chain to the nearest start of another as steep, whichever way that turns."""
    points, lengths = chains.edges.points, chains.lengths
    slopes = np.bincount(owners(chains.starts), chains.edges.slopes) / lengths
    beginnings, ends = map(KDTree, chains.ends())
    gaps = np.sort(ends.sparse_distance_matrix(beginnings, CORNER_GAP, output_type="ndarray"), order="v")
    gaps = gaps[np.abs(np.log(slopes[gaps["i"]] / slopes[gaps["j"]])) < 0.4]
    order, joined = _runs(gaps["i"].astype(np.int64), gaps["j"].astype(np.int64), len(lengths))
    moved = np.concatenate([[0], np.cumsum(lengths[order])])
    edges = chains.edges.take(np.arange(len(points)) + (chains.starts[order] - moved[:-1])[owners(moved)])
    return Chains(edges, moved[np.flatnonzero(np.diff(joined, prepend=-1, append=-2))])


def cut_strokes(chains: Chains, settings: SegmentSettings) -> Strokes:
    """The observations y, with the outlier model of eq. 5: log V = −K·N, for a chain of N points."""
    lengths = chains.lengths
    pieces = np.maximum(np.rint(lengths / (settings.stroke_length or np.inf)), 1).astype(np.int64)
    starts = np.append(_spread(chains.starts, pieces), chains.starts[-1])
    cost = np.minimum(
        settings.outlier_constant * np.repeat(lengths, pieces), settings.outlier_limit or np.inf
    )
    return Strokes(chains.edges.points, chains.edges.normals, starts, -cost * np.diff(starts))


def thin_strokes(strokes: Strokes, counts: Indices) -> Strokes:
    """The same strokes, each with only so many of its points, evenly chosen."""
    lengths, starts = np.diff(strokes.starts), np.concatenate([[0], np.cumsum(counts)])
    chosen = _spread(strokes.starts, counts)
    return Strokes(
        strokes.points[chosen],
        strokes.normals[chosen],
        starts,
        strokes.outlier_log_likelihood * counts / lengths,
    )


def _spread(starts: Indices, counts: Indices) -> Indices:
    """So many evenly spaced places in each run, beginning with its first."""
    firsts = np.concatenate([[0], np.cumsum(counts)])
    run = owners(firsts)
    return np.asarray(starts[run] + (np.arange(len(run)) - firsts[run]) * np.diff(starts)[run] // counts[run])


def _runs(tails: Indices, heads: Indices, count: int) -> tuple[Indices, Indices]:
    """Make each link in turn whose ends are still free. Returns the items in order, and the run of each."""
    order, run = np.empty((2, count), np.int64)
    _follow_links(tails, heads, np.full((2, count), -1), order, run)
    return order, run


@kernel
def _follow_links(tails: Indices, heads: Indices, links: Indices, order: Indices, chain: Indices) -> None:
    after, before = links[0], links[1]
    for link in range(len(tails)):
        if after[tails[link]] < 0 and before[heads[link]] < 0:
            after[tails[link]], before[heads[link]] = heads[link], tails[link]
    visited = -2
    filled = chains = 0
    for loops in range(2):  # what no open chain reaches is a loop, and may start anywhere
        for start in range(len(order)):
            if before[start] == visited or (before[start] >= 0 and not loops):
                continue
            point = start
            while point >= 0 and before[point] != visited:
                order[filled], chain[filled], before[point] = point, chains, visited
                filled += 1
                point = after[point]
            chains += 1
