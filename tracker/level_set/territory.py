"""Which pixels each track's outline may take: those of the foremost contour over them, or of the nearest."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Bytes, Flags, Plane, Ring
from tracker.kernel import kernel
from tracker.level_set.crop import Window, window_round

SUBPIXEL_BITS = 4


class Neighbourhood(NamedTuple):
    """The part of the picture that one track's outline can reach."""

    window: Window
    outside: Bytes
    """0 within the contour, and 1 elsewhere."""
    claim: Plane
    """Within the contour, its place from the back. Outside, less than 0, and −1 at the limit of its reach."""
    feet: int
    """The row of the window at which the contour ends."""
    height: int
    girth: float
    """The root of the contour's area in the picture."""
    margin: int
    """Its reach, in pixels."""


class Territory:
    """The strongest claim to each pixel of a picture."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._strongest = np.full(shape, -1, np.float32)

    def stake(self, contour: Ring, place: int, reach: float) -> Neighbourhood | None:
        """Claim what is within `reach` of a contour, as a share of its size, unless it is out of view."""
        vertices = contour.astype(np.float32)
        left, top, width, height = cv2.boundingRect(vertices)
        margin = math.ceil(reach * max(width, height))
        rows, columns = window_round((left, top, left + width, top + height), margin, self._strongest.shape)
        outside = np.empty(self._strongest[rows, columns].shape, np.uint8)
        if not outside.size:
            return None
        # Half a pixel too many, which a start can afford, for a tenth of the time that `raster.fill` takes.
        outside.fill(1)
        unit = 1 << SUBPIXEL_BITS
        offset = -unit * columns.start - unit // 2, -unit * rows.start - unit // 2
        cv2.fillPoly(outside, [(vertices * unit).astype(np.int32)], 0, shift=SUBPIXEL_BITS, offset=offset)
        if not (area := outside.size - cv2.countNonZero(outside)):
            return None
        claim = np.asarray(cv2.distanceTransform(outside, cv2.DIST_L2, 3), np.float32)
        _stake(claim, place, margin, self._strongest, rows.start, columns.start)
        feet = top + height - rows.start
        return Neighbourhood((rows, columns), outside, claim, feet, height, math.sqrt(area), margin)

    def open_to(self, near: Neighbourhood) -> Flags:
        return near.claim >= self._strongest[near.window]

    def occupy(self, near: Neighbourhood, pixels: Flags) -> None:
        """Close these pixels to everyone else, however equal their claim."""
        self._strongest[near.window][pixels] = np.inf


@kernel
def _stake(distances: Plane, place: int, margin: int, strongest: Plane, top: int, left: int) -> None:
    """Turn the distances from a contour into its claims, and raise `strongest` to them."""
    within, slope = np.float32(place), np.float32(-1 / margin)
    for y in range(len(distances)):
        claims, rivals = distances[y], strongest[top + y, left:]
        for x in range(len(claims)):
            claims[x] = claims[x] * slope if claims[x] else within
        for x in range(len(claims)):
            rivals[x] = max(rivals[x], claims[x])
