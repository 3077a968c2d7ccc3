"""The remembered shapes. A person starts as the silhouette; anything else takes the shape of its blob."""

import cv2
import numpy as np
from numpy.typing import NDArray

from tracker.arrays import Flags, Floats, Indices
from tracker.background.foreground import Foreground
from tracker.blobs import Blobs
from tracker.boxes import ious
from tracker.scale.silhouette import OCCUPANCY, SILHOUETTE
from tracker.shapes import cells_of, evenly_spaced, placed, poses_of, size_of, unplaced
from tracker.tracking.claims import Claims
from tracker.tracking.state import Contours

WIDEST_GAP = 0.15
"""Between the pieces of one thing that lie one above the other, in its size."""
ASPECT_RATE = 0.3
LOOSE_FIT = 0.12
"""A contour starts again from its blob when a side of its box is out by this share of the box."""


def set_silhouettes(contours: Contours, chosen: Flags) -> None:
    chosen = chosen & ~contours.is_camouflaged
    contours.shape[chosen] = contours.outline[chosen] = SILHOUETTE
    contours.occupancy[chosen] = OCCUPANCY


def add_aspects(contours: Contours, matched: Indices, boxes: Floats) -> None:
    *_, widths, heights = poses_of(boxes).T
    contours.aspect[matched] += ASPECT_RATE * (widths / heights - contours.aspect[matched])


def set_from_boxes(contours: Contours, chosen: Flags, foreground: Foreground) -> None:
    """Give each the shape that the foreground has in its box, if it has any."""
    for k in chosen.nonzero()[0].tolist():
        box, blobs = contours.boxes[k], foreground.blobs
        if (overlaps := ious(box[None], blobs.boxes)[0] * (blobs.areas > 0)).any():
            ring = np.clip(_ring_round(blobs, overlaps.argmax()[None]), box[:2], box[2:])
            _set_shapes(contours, np.array([k]), foreground, ring[None])


def set_from_blobs(contours: Contours, chosen: Flags, foreground: Foreground, claims: Claims) -> None:
    """Each has its blobs to itself. It remembers its newest shape, and takes in what has come into view."""
    if not chosen.any():
        return
    blobs = foreground.blobs
    held = claims.holds & (blobs.areas > 0)
    alone = (chosen & held.any(axis=1)).nonzero()[0]
    if not len(alone):
        return
    parts = [_one_thing(blobs, held[k].nonzero()[0]) for k in alone.tolist()]
    boxes = np.array(
        [blobs.boxes[some[0]] if len(some) == 1 else _union(blobs.boxes[some]) for some in parts]
    )
    rings = placed(contours.outline[alone], contours.poses[alone])
    slack = np.abs(_bounds(rings) - boxes).reshape(-1, 2, 2)
    is_loose = (slack > LOOSE_FIT * (boxes[:, None, 2:] - boxes[:, None, :2]) + 1).any(axis=(1, 2))
    for n in is_loose.nonzero()[0].tolist():
        rings[n] = evenly_spaced(_ring_round(blobs, parts[n])[None])[0]
    _set_shapes(contours, alone, foreground, rings)


def _ring_round(blobs: Blobs, parts: Indices) -> Floats:
    border = np.concatenate([blobs.border(part) for part in parts.tolist()])
    if len(parts) > 1:
        border = np.asarray(cv2.convexHull(border)[:, 0], np.int32)
    return round_pixels(border)


def round_pixels(border: NDArray[np.int32]) -> Floats:
    """A border as a ring, stretched from the centres of the outermost pixels to their edges."""
    low, span = border.min(axis=0), np.ptp(border, axis=0)
    return np.asarray(low + (border - low) * (span + 1) / np.maximum(span, 1))


def _one_thing(blobs: Blobs, held: Indices) -> Indices:
    """The largest blob, with those that all but touch it. The rest have parted, and get new contours."""
    if len(held) < 2:
        return held
    boxes = blobs.boxes[held]
    main = boxes[blobs.areas[held].argmax()]
    gaps = np.maximum(boxes[:, :2] - main[2:], main[:2] - boxes[:, 2:])
    size = size_of(main[2] - main[0], main[3] - main[1])
    touching: Flags = (gaps[:, 0] < 0) & (gaps[:, 1] < WIDEST_GAP * size)
    return held[touching]


def _union(boxes: Floats) -> Floats:
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def _bounds(rings: Floats) -> Floats:
    along = np.ascontiguousarray(rings.swapaxes(1, 2))  # numpy is slow over an axis of two
    return np.concatenate([along.min(axis=2), along.max(axis=2)], axis=1)


def _set_shapes(contours: Contours, some: Indices, foreground: Foreground, rings: Floats) -> None:
    rings, poses = evenly_spaced(rings), np.empty((len(some), 4))
    for n, (left, top, right, bottom) in enumerate(_bounds(rings).tolist()):
        poses[n] = (left + right) / 2, bottom, max(right - left, 1), max(bottom - top, 1)
        rows = slice(max(round(top), 0), max(round(bottom), 0))
        patch = foreground.mask[rows, max(round(left), 0) : max(round(right), 0)]
        if patch.size:
            contours.occupancy[some[n]] = cells_of(patch)
    contours.state[some, :4] = poses
    contours.shape[some] = contours.outline[some] = unplaced(rings, poses)
