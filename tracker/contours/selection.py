"""How many objects there are: importance sampling, and the elimination of copies (section 3)."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.contours.chains import owners
from tracker.contours.edges import Edges
from tracker.contours.model import Snakes, Strokes
from tracker.contours.proposals import draw_systematically
from tracker.contours.settings import SegmentSettings
from tracker.contours.shapes import in_use, radii
from tracker.kernel import kernel

DOUBT = 4.0
"""Pixels without an edge that every contour is charged, since a short one may fit by luck."""
BORDER = 1.5
FIT_POWER = 2.0
SIZE_POWER = 0.0
SLACK = 0.1
FEEBLE = 0.3
SLOPE_POWER = 0.3
EXCUSE = 0.3
BEHIND = 0.55
LEAST_IN_VIEW = 0.25


def sample_by_importance(snakes: Snakes, count: int, random: np.random.Generator) -> Indices:
    """Draw `count` contours, with the mixing proportions as the importance function."""
    return draw_systematically(snakes.proportions[:-1], count, random)


class Evidence(NamedTuple):
    """What lies under each point of each contour. All are (K, M)."""

    edge: Indices
    """The edge point, or −1."""
    fit: Floats
    """From 0 to 1: how close it is, and how nearly it faces the same way."""
    seen: Flags
    """Whether the contour's point is within the picture."""


class Verdict(NamedTuple):
    """The contours that survive elimination, best first."""

    kept: Indices
    support: Floats
    """For each of those, the share of what is in view that lies on strokes of its own."""
    slope: Floats
    """How steep the edges under it are."""
    owner: Indices
    """(P,): for each edge point, which of them accounts for it, or −1."""


class Judge:
    """Holds contours against the edges of one picture."""

    def __init__(
        self, edges: Edges, strokes: Strokes, shape: tuple[int, ...], settings: SegmentSettings
    ) -> None:
        self._edges, self._settings = edges, settings
        self._stroke_of = owners(strokes.starts)
        self._size = np.array([shape[1], shape[0]])
        self._edge_at = np.full(shape[:2], -1)
        columns, rows = np.clip(edges.points.astype(np.int64), 0, self._size - 1).T
        self._edge_at[rows, columns] = np.arange(len(rows))

    def eliminate(self, snakes: Snakes, most: int) -> Verdict:
        """Let contours claim strokes, best first. One left with too few is a copy, or outlines nothing."""
        edge, fit, seen = self._evidence(snakes)
        in_view = seen.sum(axis=1)
        extent = in_view + DOUBT / snakes.spacing
        slopes = np.where(edge >= 0, self._edges.slopes[edge], 0)
        # Texture lends any contour a few edges, far fainter than those that it really rests on.
        leading = (slopes**2).sum(axis=1) / np.maximum(slopes.sum(axis=1), 1e-9)
        firm = slopes > FEEBLE * leading[:, None]
        merit = (
            (fit**FIT_POWER * firm).sum(axis=1) / extent * leading**SLOPE_POWER * radii(snakes) ** SIZE_POWER
        )
        hopeful = np.flatnonzero(
            self._plausible(snakes, in_view)
            & (firm.sum(axis=1) >= (1 - EXCUSE) * self._settings.support * extent)
        )
        owner = np.full(self._stroke_of[-1] + 1, -1)
        covered = np.zeros(self._edge_at.shape, np.uint8)
        kept, support = [], []
        for k in hopeful[np.argsort(-merit[hopeful], kind="stable")]:
            own = firm[k] & (owner[self._stroke_of[edge[k]]] < 0)
            count = np.count_nonzero(own)
            if count < (1 - EXCUSE) * self._settings.support * extent[k]:
                continue
            columns, rows = snakes.points[k, : seen.shape[1]][seen[k]].astype(np.int64).T
            behind = covered[rows, columns] > 0
            excused = np.count_nonzero(behind & ~own[seen[k]]) if behind.mean() < BEHIND else 0
            if (
                count >= self._settings.support * (extent[k] - min(excused, EXCUSE * extent[k]))
                and len(kept) < most
            ):
                owner[self._stroke_of[edge[k][own]]] = len(kept)
                ring = snakes.points[k, : snakes.counts[k]].astype(np.int32)
                cv2.fillPoly(covered, [ring], 1)
                cv2.polylines(covered, [ring], True, 1, 3)
                kept.append(k)
                support.append(count / in_view[k])
        return Verdict(np.array(kept, np.int64), np.array(support), leading[kept], owner[self._stroke_of])

    def _plausible(self, snakes: Snakes, in_view: Indices) -> Flags:
        """Whether each contour is enough in view, not too large, and round something rather than flat on it."""
        longest = snakes.counts.max(initial=1)
        points = np.where(in_use(snakes)[:, :longest, None], snakes.points[:, :longest], snakes.points[:, :1])
        plausible = in_view >= LEAST_IN_VIEW * snakes.counts
        widths = np.ptp(points.clip(0, self._size), axis=1).max(axis=1) / self._size.max()
        plausible &= (self._settings.min_width <= widths) & (widths <= self._settings.max_width)
        if self._settings.closed:
            following = np.roll(points, -1, axis=1)
            area = (points[..., 0] * following[..., 1] - points[..., 1] * following[..., 0]).sum(axis=1) / 2
            area = np.abs(area) if self._settings.polarity == "any" or not self._settings.alignment else area
            plausible &= area > 0.9 * snakes.counts * snakes.spacing
        return np.asarray(plausible)

    def _evidence(self, snakes: Snakes) -> Evidence:
        inside = (snakes.points > BORDER) & (snakes.points < self._size - BORDER)
        seen = in_use(snakes) & inside[..., 0] & inside[..., 1]
        seen = seen[:, : snakes.counts.max(initial=1)].copy()
        evidence = Evidence(np.full(seen.shape, -1), np.zeros(seen.shape), seen)
        slack = np.clip(SLACK * radii(snakes), 1.25 * self._settings.sigma, 4 * self._settings.sigma)
        _match(snakes, self._edges, self._edge_at, slack, self._settings.alignment > 0, evidence)
        return evidence


@kernel
def _match(
    snakes: Snakes, edges: Edges, edge_at: Indices, slack: Floats, facing: bool, found: Evidence
) -> None:
    """Find the edge point that best fits each contour point, within `slack` pixels and 35 degrees."""
    points = snakes.points
    for k in range(len(snakes.counts)):
        count, reach = snakes.counts[k], int(slack[k]) + 1
        for i in range(count):
            if not found.seen[k, i]:
                continue
            x, y = points[k, i, 0], points[k, i, 1]
            before, after = (i + count - 1) % count, (i + 1) % count
            if not snakes.closed[k]:
                before, after = max(i - 1, 0), min(i + 1, count - 1)
            along_x, along_y = (
                points[k, after, 0] - points[k, before, 0],
                points[k, after, 1] - points[k, before, 1],
            )
            length = math.hypot(along_x, along_y) + 1e-9
            for row in range(max(int(y) - reach, 0), min(int(y) + reach + 1, edge_at.shape[0])):
                for column in range(max(int(x) - reach, 0), min(int(x) + reach + 1, edge_at.shape[1])):
                    n = edge_at[row, column]
                    if n < 0:
                        continue
                    near = 1 - ((edges.points[n, 0] - x) ** 2 + (edges.points[n, 1] - y) ** 2) / slack[k] ** 2
                    cosine = (edges.normals[n, 0] * along_y - edges.normals[n, 1] * along_x) / length
                    aligned = ((cosine if facing else abs(cosine)) - 0.82) / 0.18
                    if near > 0 and near * aligned > found.fit[k, i]:
                        found.edge[k, i], found.fit[k, i] = n, near * aligned
