"""Blurring the people of a stored run, erring on the side of covering."""

import cv2
import numpy as np

from pipelines.footage.picture import Picture, planes
from pipelines.formats.reader import Boxes
from pipelines.formats.rows import Row
from tracker.arrays import Floats

MARGIN = 0.2
"""Round each person, as a share of their height."""
HOLD = 1.0
"""Seconds for which a person is covered before their track begins and after it ends."""
PACE = 1.0
"""Heights a second that they may have moved meanwhile."""
CELLS = 5
"""Patches of one colour to a person's height. A head is smaller than one."""


class Blur:
    """Covers each track's box and outline with a margin, and where its owner may be just before and after."""

    def __init__(self, boxes: Boxes, times: Floats) -> None:
        order = np.argsort(boxes.id, kind="stable")
        breaks = (np.diff(boxes.id[order]) != 0) | (np.diff(boxes.frame[order]) != 1)
        firsts, lasts = (
            (order[np.r_[True, breaks]], order[np.r_[breaks, True]]) if len(boxes) else (order, order)
        )
        # The ends of every unbroken run of a track, by time; each is held backwards (−1) or forwards (+1).
        ends = np.concatenate([firsts, lasts])
        by_time = np.argsort(boxes.frame[ends], kind="stable")
        self._times = times[boxes.frame[ends][by_time]]
        self._boxes = boxes.box[ends][by_time].astype(np.float64)
        self._ways = np.repeat([-1, 1], len(firsts))[by_time]

    def apply(self, picture: Picture, row: Row) -> None:
        """Change the pixels of `row`'s picture."""
        regions = []
        for track in row.tracks:
            left, top, width, height = track.box
            points = np.concatenate([[(left, top), (left + width, top + height)], *track.outline])
            regions.append((points.min(axis=0), points.max(axis=0), height, MARGIN))
        for end in range(*np.searchsorted(self._times, [row.time - HOLD, row.time + HOLD])):
            if (seconds := (row.time - self._times[end]) * self._ways[end]) > 0:
                box = self._boxes[end]
                regions.append((box[:2], box[:2] + box[2:], box[3], MARGIN + PACE * seconds))
        if regions:
            picture.pixels.make_writable()
        for low, high, height, margin in regions:
            _smear(picture, low - margin * height, high + margin * height, height / CELLS)


def _smear(picture: Picture, low: Floats, high: Floats, cell: float) -> None:
    """Replace a rectangle by the means of its cells, smoothly joined."""
    left, top = np.floor(np.maximum(low, 0) / 2).astype(int)
    right, bottom = np.ceil(np.maximum(high, 0) / 2).astype(int)
    for plane, scale in zip(planes(picture.pixels), (2, 1, 1), strict=True):
        patch = plane[scale * top : scale * bottom, scale * left : scale * right]
        if patch.size:
            side = max(cell, 4) * scale / 2
            cells = max(int(patch.shape[1] / side), 1), max(int(patch.shape[0] / side), 1)
            coarse = cv2.resize(patch, cells, interpolation=cv2.INTER_AREA)
            cv2.resize(coarse, patch.shape[::-1], patch, interpolation=cv2.INTER_LINEAR)
