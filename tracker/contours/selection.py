"""How many objects there are: importance sampling, and the elimination of copies (section 3)."""

from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Bytes, Flags, Floats, Indices
from tracker.contours.chains import owners
from tracker.contours.evidence import EdgeMap
from tracker.contours.model import Snakes, Strokes
from tracker.contours.proposals import draw_systematically
from tracker.contours.settings import SegmentSettings
from tracker.contours.shapes import boxes_and_areas, radii

DOUBT = 4.0
"""Pixels without an edge that every contour is charged, since a short one may fit by luck."""
FEEBLE = 0.3
"""Edges with less than this share of a contour's slope are texture that it happens to cross."""
SLOPE_POWER = 0.3
"""How much a steep edge puts a contour ahead of one that fits as well."""
EXCUSE = 0.3
"""The most of an ellipse that needs no edge for lying behind a neighbour."""
MOSTLY = 0.55
"""A contour with more than this share behind others is inside them, and has no excuse."""
LEAST_IN_VIEW = 0.25
LEAST_THICKNESS = 0.9
"""Area over length, in pixels. A closed contour with less lies flat on a line."""


def sample_by_importance(snakes: Snakes, count: int, cut: bool, random: np.random.Generator) -> Indices:
    """Draw `count` contours, with the mixing proportions as the importance function.

    Where strokes are `cut`, a long contour has more of them for its length alone, which is divided out.
    """
    return draw_systematically(snakes.proportions[:-1] / (radii(snakes) if cut else 1), count, random)


class Verdict(NamedTuple):
    """The contours that survive elimination, best first."""

    kept: Indices
    support: Floats
    """For each of those, the share of what is in view that lies on strokes of its own."""
    slope: Floats
    """How steep the edges under it are."""
    owner: Indices
    """(P,): for each edge point, which of them accounts for it, or −1."""

    @property
    def explained(self) -> Flags:
        return self.owner >= 0


class Judge:
    """Holds contours against the edges of one picture."""

    def __init__(self, edge_map: EdgeMap, strokes: Strokes, settings: SegmentSettings) -> None:
        self._map, self._settings = edge_map, settings
        self._stroke_of = owners(strokes.starts)
        self._excuse = 0.0 if settings.is_free else EXCUSE

    def promising(self, snakes: Snakes, share: float) -> Flags:
        """Which contours lie on edges for this share of the stretch that `eliminate` will ask of them."""
        edge, _, seen = self._map.under(snakes, self._settings)
        asked = (1 - self._excuse) * self._settings.support * seen.sum(axis=1)
        return np.asarray((edge >= 0).sum(axis=1) >= share * asked)

    def eliminate(self, snakes: Snakes, most: int) -> Verdict:
        """Let contours claim strokes, best first. One left with too few is a copy, or outlines nothing."""
        edge, fit, seen = self._map.under(snakes, self._settings)
        slopes = np.where(edge >= 0, self._map.edges.slopes[edge], 0)
        slope = (slopes**2).sum(axis=1) / np.maximum(slopes.sum(axis=1), 1e-9)
        firm = slopes > FEEBLE * slope[:, None]
        in_view = seen.sum(axis=1)
        extent = in_view + DOUBT / snakes.spacing
        merit = (firm * fit**2).sum(axis=1) / extent * slope**SLOPE_POWER
        needed = np.maximum(self._settings.support * extent, 1)
        excuse = self._excuse
        hopeful = np.flatnonzero(
            self._plausible(snakes, in_view) & (firm.sum(axis=1) >= (1 - excuse) * needed)
        )

        stroke = self._stroke_of[edge]
        owner = np.full(self._stroke_of[-1] + 1, -1)
        covered = np.zeros(self._map.size[::-1], np.uint8)
        kept: list[int] = []
        support = []
        for k in hopeful[np.argsort(-merit[hopeful], kind="stable")]:
            own = firm[k] & (owner[stroke[k]] < 0)
            count = np.count_nonzero(own)
            shortfall = 1 - count / needed[k]
            if shortfall > excuse or len(kept) == most:
                continue
            ring = snakes.points[k, : snakes.counts[k]].astype(np.int32)
            if (
                shortfall > 0
                and shortfall > _hidden(ring[np.flatnonzero(seen[k])], own[seen[k]], covered) / extent[k]
            ):
                continue
            owner[stroke[k][own]] = len(kept)
            kept.append(k)
            support.append(count / in_view[k])
            if excuse:
                cv2.polylines(cv2.fillPoly(covered, [ring], 1), [ring], True, 1, thickness=3)
        return Verdict(np.array(kept, np.int64), np.array(support), slope[kept], owner[self._stroke_of])

    def _plausible(self, snakes: Snakes, in_view: Indices) -> Flags:
        """Whether each contour is enough in view, of a wanted width, and round something of its polarity."""
        settings, size = self._settings, self._map.size
        low, high, area = boxes_and_areas(snakes)
        widths = (high.clip(0, size) - low.clip(0, size)).max(axis=1) / size.max()
        plausible: Flags = in_view >= LEAST_IN_VIEW * snakes.counts
        plausible &= (settings.min_width <= widths) & (widths <= settings.max_width)
        if settings.closed:
            area = np.abs(area) if settings.polarity == "any" or not settings.alignment else area
            plausible &= area > LEAST_THICKNESS * snakes.counts * snakes.spacing
        return plausible


def _hidden(pixels: np.ndarray, on_edge: Flags, covered: Bytes) -> int:
    """How many of a contour's points have no edge because a better contour lies over them."""
    behind = covered[pixels[:, 1], pixels[:, 0]] > 0
    return int(np.count_nonzero(behind & ~on_edge)) if behind.mean() < MOSTLY else 0
