"""People whom subtraction doesn't show, because they are in the background or look like it.

The level set gives such a contour its shape, and it lives on its own colours until foreground fills it again.
"""

import cv2
import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.background.foreground import Foreground
from tracker.boxes import windows_of
from tracker.level_set.from_box import outline_box
from tracker.scale.silhouette import OCCUPANCY
from tracker.shapes import cells_of, evenly_spaced, unplaced
from tracker.tracking import reshaping
from tracker.tracking.state import Contours

BARE = 0.2
"""The share of a person's box that is foreground, below which they don't show."""
UNFILLED, SHOWING = 0.45, 0.6
"""Likewise of their contour; and the share from which they show again."""


def are_bare(boxes: Floats, foreground: Foreground) -> Flags:
    return np.array([cv2.mean(foreground.mask[window])[0] for window in windows_of(boxes)]) < BARE


def take_up(contours: Contours, chosen: Indices, foreground: Foreground) -> None:
    """Make these contours camouflaged, each with the shape that the picture has in its box."""
    contours.is_camouflaged[chosen] = True
    for k in chosen.tolist():
        box, pose = contours.boxes[k], contours.poses[k]
        mask = outline_box(foreground.picture, box, OCCUPANCY if contours.is_upright[k] else None).view(
            np.uint8
        )
        if borders := cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
            ring = reshaping.round_pixels(np.asarray(max(borders, key=len)[::-1, 0], np.int32))
            contours.shape[k] = contours.outline[k] = unplaced(evenly_spaced(ring[None]), pose[None])[0]
            size, middle = np.ceil(pose[2:]).astype(int), (box[:2] + box[2:] - 1) / 2
            contours.occupancy[k] = cells_of(
                np.asarray(cv2.getRectSubPix(mask, size.tolist(), middle.tolist()), np.uint8)
            )


def drop(contours: Contours, showing: Floats) -> None:
    """End the camouflage of those of which enough is `showing` as foreground."""
    if (is_revealed := contours.is_camouflaged & (showing > SHOWING)).any():
        contours.is_camouflaged &= ~is_revealed
        reshaping.set_silhouettes(contours, is_revealed & contours.is_upright)
