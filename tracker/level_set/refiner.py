"""The level set as the stream's refinement stage: from each track's contour to what is really seen of it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Bytes, Flags, Plane, Ring
from tracker.level_set.band import Curve
from tracker.level_set.diffusion import edge_stopping
from tracker.level_set.evidence import bridged, track_region
from tracker.level_set.leap import leap
from tracker.level_set.methods import make_flow
from tracker.level_set.settings import LevelSetSettings, Method
from tracker.raster import trace


class Neighbourhood(NamedTuple):
    """The part of the picture that one track's outline can reach."""

    window: tuple[slice, slice]
    inside: Bytes
    """1 within the contour."""
    claim: Plane
    """Within the contour, its place from the back. Outside, less than 0, and −1 at the limit of its reach."""
    height: int
    """Of the contour."""


class Refiner:
    """Moves a level set from each track's contour onto the evidence against the background."""

    def __init__(self, settings: LevelSetSettings, method: Method, seed: int) -> None:
        self._settings = settings
        self._flow = make_flow(method, settings, 0.0, seed)
        self._strongest: Plane = np.empty((0, 0), np.float32)
        """The strongest claim to each pixel. Kept, as fresh memory for every frame is slow."""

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
        if self._strongest.shape != evidence.shape:
            self._strongest = np.empty(evidence.shape, np.float32)
        strongest = self._strongest
        for near in found.values():
            strongest[near.window] = -1
        for near in found.values():
            np.maximum(strongest[near.window], near.claim, out=strongest[near.window])

        outlines: list[tuple[Ring, ...]] = [()] * len(contours)
        for place, near in reversed(found.items()):
            rows, columns = window = near.window
            seen = self._settle(near, evidence[window], luma[window].copy(), strongest[window].copy())
            strongest[window][seen] = np.inf
            left, top, width, height = cv2.boundingRect(seen.view(np.uint8))
            outlines[place] = trace(
                seen[top : top + height, left : left + width], (columns.start + left, rows.start + top)
            )
        return outlines

    def _surround(self, contour: Ring, place: int, shape: tuple[int, ...]) -> Neighbourhood | None:
        """The neighbourhood of a contour, unless it is outside the picture."""
        left, top, width, height = cv2.boundingRect(contour.astype(np.float32))
        reach = math.ceil(self._settings.reach * max(width, height))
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
        return Neighbourhood((rows, columns), inside, claim, height)

    def _settle(self, near: Neighbourhood, evidence: Bytes, luma: Bytes, rival: Plane) -> Flags:
        """One track's pixels."""
        settings = self._settings
        evidence = bridged(evidence, settings.bridge * near.height)
        usual = cv2.mean(evidence, near.inside)[0]
        region = track_region(evidence, luma, near.claim, rival, usual)
        edges = edge_stopping(luma[None].astype(np.float32), float(settings.edge_contrast))
        curve = Curve(leap(near.inside, region))
        self._flow.evolve(curve, edges, region, settings.rounds)
        return curve.inside & (near.claim >= rival)
