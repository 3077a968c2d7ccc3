"""The level set as the stream's refinement stage: from each track's contour to what is really seen of it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Bytes, Flags, Plane, Ring
from tracker.level_set.band import HALF_WIDTH, Curve, resample
from tracker.level_set.diffusion import edge_stopping
from tracker.level_set.evidence import bridged, track_region
from tracker.level_set.methods import make_flow
from tracker.level_set.settings import LevelSetSettings, Method
from tracker.raster import trace

LONGEST_RUN = 10.0
"""A curve that may have further to go, in pixels, starts on a copy of half the size."""


class Neighbourhood(NamedTuple):
    """The part of the picture that one track's outline can reach."""

    window: tuple[slice, slice]
    inside: Bytes
    """1 within the contour."""
    claim: Plane
    """Within the contour, its place from the back. Outside, less than 0, and −1 at the limit of its reach."""
    size: float
    """The contour's longer side."""


class Refiner:
    """Moves a level set from each track's contour onto the evidence against the background."""

    def __init__(self, settings: LevelSetSettings, method: Method, seed: int) -> None:
        self._settings = settings
        self._flow = make_flow(method, settings, 0.0, seed)

    def refine(self, evidence: Bytes, luma: Bytes, contours: Sequence[Ring]) -> list[tuple[Ring, ...]]:
        """The outline of each track: any number of rings, none of whose pixels another track has.

        `evidence` is 0 on the background, 128 at the foreground's threshold and 255 where it is certain.
        `luma` is the picture. `contours` run from back to front, and may overlap or leave the picture.
        """
        found = {
            place: neighbourhood
            for place, contour in enumerate(contours)
            if (neighbourhood := self._surround(contour, place, evidence.shape))
        }
        # A pixel is open to the foremost contour that covers it, or else to the nearest.
        strongest = np.empty(evidence.shape, np.float32)
        for near in found.values():
            strongest[near.window] = -1
        for near in found.values():
            np.maximum(strongest[near.window], near.claim, out=strongest[near.window])

        outlines: list[tuple[Ring, ...]] = [()] * len(contours)
        for place, near in reversed(found.items()):
            rows, columns = window = near.window
            seen = self._settle(near, evidence[window], luma[window].copy(), strongest[window].copy())
            strongest[window][seen] = np.inf
            outlines[place] = trace(seen, (columns.start, rows.start))
        return outlines

    def _surround(self, contour: Ring, place: int, shape: tuple[int, ...]) -> Neighbourhood | None:
        """The neighbourhood of a contour, unless it is outside the picture."""
        left, top, width, height = cv2.boundingRect(contour.astype(np.float32))
        size = max(width, height)
        reach = self._reach(size)
        rows = slice(max(top - reach, 0), min(top + height + reach, shape[0]))
        columns = slice(max(left - reach, 0), min(left + width + reach, shape[1]))
        if rows.start >= rows.stop or columns.start >= columns.stop:
            return None
        inside = np.zeros((rows.stop - rows.start, columns.stop - columns.start), np.uint8)
        # Half a pixel too many, which a start can afford, for a tenth of the time that `raster.fill` takes.
        sixteenths = (contour - (columns.start + 0.5, rows.start + 0.5)) * 16
        cv2.fillPoly(inside, [sixteenths.astype(np.int32)], 1, shift=4)
        if not cv2.countNonZero(inside):
            return None
        claim = np.asarray(cv2.distanceTransform(1 - inside, cv2.DIST_L2, 3) / -reach, np.float32)
        claim[inside.view(np.bool_)] = place
        return Neighbourhood((rows, columns), inside, claim, size)

    def _reach(self, size: float) -> int:
        return math.ceil(self._settings.reach * size)

    def _settle(self, near: Neighbourhood, evidence: Bytes, luma: Bytes, rival: Plane) -> Flags:
        """One track's pixels."""
        settings = self._settings
        evidence = bridged(evidence, settings.bridge * near.size)
        usual = cv2.mean(evidence, near.inside)[0]
        region = track_region(evidence, luma, near.claim, rival, usual, float(settings.reluctance))
        edges = edge_stopping(luma[None].astype(np.float32), float(settings.edge_contrast))
        start = _carve(near.inside, region)
        return self._evolve(start, edges, region, self._reach(near.size)).inside & (near.claim >= rival)

    def _evolve(self, start: Plane, edges: Plane, region: Plane, distance: float) -> Curve:
        """The curve from the zero level of `start`, given the time to go this far."""
        if distance > LONGEST_RUN and min(start.shape) >= 8:
            height, width = start.shape
            half = width // 2, height // 2
            coarse = self._evolve(
                resample(start, half), resample(edges, half), resample(region, half), distance / 2
            )
            start, distance = resample(coarse.psi, (width, height)), HALF_WIDTH
        curve = Curve(start)
        self._flow.evolve(curve, edges, region, max(round(distance / HALF_WIDTH), 1))
        return curve


def _carve(inside: Bytes, region: Plane) -> Plane:
    """Levels round the contour, less the plain ground that is open to the outside.

    The curve would cross that at full speed anyway, and the gap between two legs is a long way.
    """
    borders, _ = cv2.findContours(inside & (region > -1), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    levels = np.full(inside.shape, -0.5, np.float32)
    cv2.fillPoly(levels, borders, 0.5)
    return levels
