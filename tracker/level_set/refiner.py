"""The level set as the stream's refinement stage: from each track's contour to what is really seen of it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Bytes, Flags, Plane, Ring
from tracker.level_set.band import HALF_WIDTH, Curve, resample
from tracker.level_set.diffusion import edge_stopping
from tracker.level_set.methods import make_flow
from tracker.level_set.settings import LevelSetSettings, Method
from tracker.raster import fill_patch, trace

FOREGROUND = 128
"""The evidence at which a pixel is as likely foreground as not."""

LONGEST_RUN = 10.0
"""A curve that may have further to go, in pixels, starts on a copy of half the size."""


class Neighbourhood(NamedTuple):
    """The part of the picture that one track's outline can reach."""

    window: tuple[slice, slice]
    depth: Plane
    """Each pixel's distance to the contour in reaches, positive inside."""
    reach: float
    """In pixels."""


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
        size = evidence.shape[1], evidence.shape[0]
        found = {
            order: neighbourhood
            for order, contour in enumerate(contours)
            if (neighbourhood := _surround(contour, size, self._settings.reach))
        }
        # A pixel is open to the foremost contour that covers it, or else to the nearest.
        claims = {
            order: np.where(near.depth > 0, np.float32(order), near.depth) for order, near in found.items()
        }
        strongest = np.empty(evidence.shape, np.float32)
        for near in found.values():
            strongest[near.window] = -1
        for order, near in found.items():
            np.maximum(strongest[near.window], claims[order], out=strongest[near.window])

        outlines: list[tuple[Ring, ...]] = [()] * len(contours)
        for order, near in reversed(found.items()):
            rows, columns = window = near.window
            seen = self._settle(near, evidence[window], luma[window], claims[order] >= strongest[window])
            strongest[window][seen] = np.inf
            outlines[order] = trace(seen, (columns.start, rows.start))
        return outlines

    def _settle(self, near: Neighbourhood, evidence: Bytes, luma: Bytes, territory: Flags) -> Flags:
        """One track's pixels. The contour tips the balance only where the evidence is weak."""
        measured = np.minimum((evidence.astype(np.float32) - FOREGROUND) / (FOREGROUND / 2), 1)
        region = np.clip(measured + self._settings.shape_weight * np.clip(2 * near.depth, -1, 2), -1, 1)
        region[~territory] = -1
        edges = edge_stopping(luma[None].astype(np.float32), self._settings.edge_contrast)
        return self._evolve(near.depth, edges, region, near.reach).inside & territory

    def _evolve(self, start: Plane, edges: Plane, region: Plane, reach: float) -> Curve:
        if reach > LONGEST_RUN and min(start.shape) >= 8:
            height, width = start.shape
            halves = (resample(plane, (width // 2, height // 2)) for plane in (start, edges, region))
            start = resample(self._evolve(*halves, reach / 2).psi, (width, height))
            reach = 2 * HALF_WIDTH
        curve = Curve(start)
        self._flow.evolve(curve, edges, region, math.ceil(reach / HALF_WIDTH))
        return curve


def _surround(contour: Ring, size: tuple[int, int], share: float) -> Neighbourhood | None:
    """The neighbourhood of a contour, unless it covers no pixel."""
    patch = fill_patch([contour], size)
    if not patch.mask.any():
        return None
    reach = max(share * max(patch.mask.shape), HALF_WIDTH)
    margin = math.ceil(reach)
    rows, columns = patch.window
    above, below = min(margin, rows.start), min(margin, size[1] - rows.stop)
    before, after = min(margin, columns.start), min(margin, size[0] - columns.stop)
    inside = cv2.copyMakeBorder(patch.mask.astype(np.uint8), above, below, before, after, cv2.BORDER_CONSTANT)
    depth = cv2.distanceTransform(inside, cv2.DIST_L2, 3) - cv2.distanceTransform(1 - inside, cv2.DIST_L2, 3)
    window = slice(rows.start - above, rows.stop + below), slice(columns.start - before, columns.stop + after)
    return Neighbourhood(window, np.asarray(np.minimum(depth, reach) / np.float32(reach)), reach)
