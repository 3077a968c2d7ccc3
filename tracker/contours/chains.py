"""Edge points linked into connected strokes, and those cut into the strokes that contours compete for."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from tracker.arrays import Floats, Indices
from tracker.contours.edges import Edges
from tracker.contours.model import Strokes
from tracker.contours.settings import SegmentSettings
from tracker.kernel import kernel

GAP = 3.5
"""Pixels. Canny leaves gaps this wide at corners."""
SHORTEST = 5


class Chains(NamedTuple):
    """The paper's connected strokes. Each runs clockwise round whatever its normals point out of."""

    edges: Edges
    """In order along the chains."""
    starts: Indices
    """Chain j is `edges.points[starts[j]:starts[j + 1]]`."""

    @property
    def lengths(self) -> Indices:
        return np.diff(self.starts)

    def boxes(self) -> tuple[Floats, Floats]:
        """Each chain's top left corner and size."""
        low = np.minimum.reduceat(self.edges.points, self.starts[:-1])
        return low, np.maximum.reduceat(self.edges.points, self.starts[:-1]) - low


def owners(starts: Indices) -> Indices:
    """For each element of runs stored end to end, the number of its run."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def link_edges(edges: Edges) -> Chains:
    """Give each point at most one successor, the smoothest links first. At a junction, one branch goes on."""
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

    order, chain = np.empty((2, len(edges.points)), np.int64)
    _follow_links(tails, heads, np.full((2, len(order)), -1), order, chain)
    lengths = np.bincount(chain)
    starts = np.concatenate([[0], np.cumsum(lengths[lengths >= SHORTEST])])
    return Chains(edges.take(order[lengths[chain] >= SHORTEST]), starts)


def cut_strokes(chains: Chains, settings: SegmentSettings) -> Strokes:
    """The observations y, with the outlier model of eq. 5: log V = −K·N, for a chain of N points."""
    lengths = chains.lengths
    pieces = np.maximum(np.rint(lengths / (settings.stroke_length or np.inf)), 1).astype(np.int64)
    first_piece = np.concatenate([[0], np.cumsum(pieces)])
    chain = owners(first_piece)
    offsets = (np.arange(len(chain)) - first_piece[chain]) * lengths[chain] // pieces[chain]
    starts = np.append(chains.starts[chain] + offsets, chains.starts[-1])
    cost = np.minimum(settings.outlier_constant * lengths[chain], settings.outlier_limit or np.inf)
    return Strokes(chains.edges.points, chains.edges.normals, starts, -cost * np.diff(starts))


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
