"""When and where a detector looks: often while something moves, and closely where people are small."""

import math
from itertools import product

import numpy as np

from tracker.arrays import Floats
from tracker.boxes import areas, clipped, intersections
from tracker.detections import Window
from tracker.picture import Canvas
from tracker.proposals.model import VEHICLE
from tracker.scale.prior import Scale
from tracker.tracking.contour_tracker import Estimate
from tracker.tracking.lifecycle import CERTAIN

# Seconds.
EVERY, IDLE_EVERY = 0.3, 2.1
QUIET_AFTER = 1.0
SWEEP_EVERY, IDLE_SWEEP_EVERY = 4.5, 20.0
"""For a tile in which someone small could be keeping still."""

DUE = 0.9
"""Of the urgency, which is 1 when a full interval has passed."""

ZOOM = 2
SMALLEST_TILE = 320
"""In the frame's pixels. Enlarging less than this shows a detector nothing new."""
SMALL = 0.08
"""The height, as a share of the frame's longer side, below which detectors begin to miss people."""


class LookPlanner:
    """Looks at the whole frame alternate with looks at a tile of it."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._tiles = _tiles(canvas.size)
        self._small = SMALL * max(canvas.width, canvas.height)
        self._whole_at = self._turn = -math.inf
        self._tile_at = np.full(len(self._tiles), -math.inf)

    def plan(self, time: float, estimate: Estimate | None, scale: Scale) -> Window | None:
        turn = math.floor(2 * time / EVERY)
        if turn == self._turn:
            return None
        self._turn = turn
        is_busy = estimate is None or _is_busy(estimate, time)
        if turn // 2 - self._whole_at >= (1 if is_busy else IDLE_EVERY / EVERY):
            self._whole_at = turn // 2
            return (0, 0, *self._canvas.size)
        if estimate is None or turn % 2 == 0 or not len(self._tiles):
            return None
        return self._tile(time, estimate, scale, is_busy)

    def _tile(self, time: float, estimate: Estimate, scale: Scale, is_busy: bool) -> Window | None:
        """The one whose small people have waited longest, if that is long enough."""
        contours, tiles = estimate.contours, self._tiles / self._canvas.factor
        is_small = (contours.sizes < self._small) & (contours.labels != VEHICLE)
        boxes = clipped(contours.boxes[is_small], estimate.step.foreground.mask.shape)
        holds = intersections(tiles, boxes) > 0.99 * areas(boxes)
        waited = np.minimum(time - self._tile_at, IDLE_SWEEP_EVERY)
        # Overlapping tiles share the people in them.
        waiting = np.where(holds, waited[:, None], np.inf).min(axis=0)
        urgency = np.where(holds, waiting, 0).sum(axis=1) / (EVERY if is_busy else IDLE_EVERY)
        is_far = (tiles[:, :2] + tiles[:, 2:]) / 2 @ scale.plane[:2] + scale.plane[2] < self._small
        urgency += is_far * waited / (SWEEP_EVERY if is_busy else IDLE_SWEEP_EVERY)
        if urgency[best := urgency.argmax()] < DUE:
            return None
        self._tile_at[best] = time
        left, top, right, bottom = self._tiles[best].astype(int).tolist()
        return left, top, right, bottom


def _is_busy(estimate: Estimate, time: float) -> bool:
    contours = estimate.contours
    is_in_doubt = (contours.id == 0) | (contours.is_camouflaged & (contours.existence < CERTAIN))
    return bool((is_in_doubt | (time - contours.moved_at < QUIET_AFTER)).any())


def _tiles(size: tuple[int, int]) -> Floats:
    """Squares that overlap by about half, so that anyone small is whole in one."""
    side = max(size) // ZOOM
    if side < SMALLEST_TILE:
        return np.empty((0, 4))
    starts = [
        np.linspace(0, max(length - side, 0), max(math.ceil(2 * length / side - 1.01), 1)) for length in size
    ]
    corners = np.array(list(product(*starts))) // 2 * 2
    return np.hstack([corners, np.minimum(corners + side, size)])
