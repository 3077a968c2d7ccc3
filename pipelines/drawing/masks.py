"""The masks of what is to be blurred: those of the tracks, and margins round the rest."""

import math
from typing import cast

import cv2
import numpy as np

from pipelines.formats.reader import Boxes
from pipelines.formats.rows import Row
from tracker.arrays import Bytes, Floats

MARGIN = 0.2
"""Round each track or difference, as a share of its height: a head may match the wall behind it."""
MOST_MARGIN = 0.1
"""Round a difference, as a share of the picture's side."""
PACE = 1.0
"""Heights a second that someone may move while they have no track."""


class TrackMasks:
    """Each track's box and outline with a margin, whatever its label, in a picture reduced by `factor`."""

    def __init__(self, boxes: Boxes, times: Floats, factor: int) -> None:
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
        self._factor = factor

    def mask(self, row: Row, shape: tuple[int, ...], hold: float = 0) -> Bytes:
        """With where someone may be for `hold` seconds before their track begins and after it ends."""
        regions: list[tuple[Floats, Floats, float]] = []
        for track in row.tracks:
            left, top, width, height = track.box
            points = np.concatenate([[(left, top), (left + width, top + height)], *track.outline])
            regions.append((points.min(axis=0), points.max(axis=0), MARGIN * height))
        for end in range(*np.searchsorted(self._times, [row.time - hold, row.time + hold])):
            if (seconds := (row.time - self._times[end]) * self._ways[end]) > 0:
                box = self._boxes[end]
                regions.append((box[:2], box[:2] + box[2:], (MARGIN + PACE * seconds) * box[3]))
        mask = np.zeros(shape, np.uint8)
        for low, high, margin in regions:
            left, top = np.floor(np.maximum(low - margin, 0) / self._factor).astype(int)
            right, bottom = np.ceil(np.maximum(high + margin, 0) / self._factor).astype(int)
            mask[top:bottom, left:right] = 255
        return mask


def filled(mask: Bytes) -> Bytes:
    """Without holes, such as a still face within a stirring outline."""
    borders, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cast(Bytes, cv2.fillPoly(mask.copy(), borders, 255)) if borders else mask


def widened(mask: Bytes, least: float) -> Bytes:
    """Give each part a margin in proportion to its height, and of `least` of the picture's side."""
    side = math.sqrt(mask.size)
    result = np.zeros_like(mask)
    for border in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        margin = min(max(MARGIN * cv2.boundingRect(border)[3], least * side), MOST_MARGIN * side)
        corners = cv2.approxPolyDP(border, margin / 6, closed=True)
        cv2.fillPoly(result, [corners], 255)
        cv2.polylines(result, [corners], True, 255, 2 * math.ceil(margin))
    return result
