"""Which edge points lie under a contour."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracker.arrays import Flags, Floats, Indices
from tracker.contours.edges import Edges
from tracker.contours.model import Snakes
from tracker.contours.settings import SegmentSettings
from tracker.contours.shapes import radii
from tracker.kernel import kernel

BORDER = 1.5
"""Pixels. No edge is expected nearer than this to the picture's border."""
LEAST_COSINE = math.cos(math.radians(35))


class Evidence(NamedTuple):
    """What lies under each point of each contour. All are (K, M)."""

    edge: Indices
    """The edge point, or −1."""
    fit: Floats
    """From 0 to 1: how close it is, and how nearly it faces the same way."""
    seen: Flags
    """Whether the contour's point is within the picture."""


class EdgeMap:
    """The edge points of a picture of `size`, found by their pixels."""

    def __init__(self, edges: Edges, size: tuple[int, int]) -> None:
        self.edges, self.size = edges, np.array(size)
        self._edge_at = np.full(size[::-1], -1, np.int32)
        columns, rows = np.clip(edges.points.astype(np.int64), 0, self.size - 1).T
        self._edge_at[rows, columns] = np.arange(len(rows))

    def under(self, snakes: Snakes, settings: SegmentSettings) -> Evidence:
        shape = len(snakes.counts), snakes.counts.max(initial=1)
        evidence = Evidence(np.full(shape, -1), np.zeros(shape), np.zeros(shape, np.bool_))
        slack = np.clip(0.1 * radii(snakes), 1.25 * settings.sigma, 4 * settings.sigma)
        _match(snakes, self.edges, self._edge_at, slack, settings.alignment > 0, evidence)
        return evidence


@kernel
def _match(
    snakes: Snakes, edges: Edges, edge_at: NDArray[np.int32], slack: Floats, facing: bool, found: Evidence
) -> None:
    """Find the edge point that best fits each contour point, within `slack` pixels."""
    points, (height, width) = snakes.points, edge_at.shape
    for k in range(len(snakes.counts)):
        count, reach = snakes.counts[k], int(slack[k]) + 1
        for i in range(count):
            x, y = points[k, i, 0], points[k, i, 1]
            if not (BORDER < x < width - BORDER and BORDER < y < height - BORDER):
                continue
            found.seen[k, i] = True
            before, after = (i + count - 1) % count, (i + 1) % count
            if not snakes.closed[k]:
                before, after = max(i - 1, 0), min(i + 1, count - 1)
            along_x, along_y = (
                points[k, after, 0] - points[k, before, 0],
                points[k, after, 1] - points[k, before, 1],
            )
            length = math.hypot(along_x, along_y) + 1e-9
            for row in range(max(int(y) - reach, 0), min(int(y) + reach + 1, height)):
                for column in range(max(int(x) - reach, 0), min(int(x) + reach + 1, width)):
                    n = edge_at[np.uint64(row), np.uint64(column)]
                    if n < 0:
                        continue
                    near = 1 - ((edges.points[n, 0] - x) ** 2 + (edges.points[n, 1] - y) ** 2) / slack[k] ** 2
                    cosine = (edges.normals[n, 0] * along_y - edges.normals[n, 1] * along_x) / length
                    aligned = ((cosine if facing else abs(cosine)) - LEAST_COSINE) / (1 - LEAST_COSINE)
                    if near > 0 and near * aligned > found.fit[k, i]:
                        found.edge[k, i], found.fit[k, i] = n, near * aligned
