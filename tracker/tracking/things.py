"""Contours round things of unknown size and shape: cars, people from overhead, anyone before the scale is known."""

import cv2
import numpy as np

from tracker._tune import T
from tracker.arrays import Floats, Indices
from tracker.background.subtraction import Foreground
from tracker.blobs import Blobs
from tracker.tracking.claims import Claims
from tracker.tracking.figures import Figures
from tracker.tracking.shapes import cells_of, evenly_spaced, placed, pose_of, size_of

LOOSE_FIT = 0.12
"""A contour starts again from its blob when a side of its box is out by this share of the box."""


def wrap(figures: Figures, k: int, foreground: Foreground, parts: Indices) -> None:
    """Lay contour k round the blobs that make up one thing."""
    blobs = foreground.blobs
    border = np.concatenate([blobs.border(part) for part in parts.tolist()])
    if len(parts) > 1:
        border = cv2.convexHull(border.astype(np.int32))[:, 0].astype(np.int64)
    _take_shape(figures, k, foreground, evenly_spaced(border + 0.5), 0.5)


def follow(figures: Figures, foreground: Foreground, claims: Claims) -> None:
    """A thing that is alone remembers its newest shape, and takes in what has come into view of it."""
    blobs = foreground.blobs
    for k in np.flatnonzero(~figures.is_person & claims.alone).tolist():
        parts = _one_thing(blobs, np.flatnonzero(claims.holds[k] & (blobs.areas > 0)))
        if not len(parts):
            continue
        ring = placed(figures.outline[k : k + 1], figures.state[k : k + 1, :4])[0]
        box = _union(blobs.boxes[parts])
        slack = np.abs(np.concatenate([ring.min(axis=0), ring.max(axis=0)]) - box).reshape(2, 2)
        if (slack > LOOSE_FIT * (box[2:] - box[:2]) + 1).any():
            wrap(figures, k, foreground, parts)
        else:
            _take_shape(figures, k, foreground, evenly_spaced(ring), 0.0)


def _one_thing(blobs: Blobs, held: Indices) -> Indices:
    """The largest blob with those that all but touch it. The rest have parted from it, and get their own contours."""
    if len(held) < 2:
        return held
    boxes = blobs.boxes[held]
    main = boxes[blobs.areas[held].argmax()]
    gaps = np.maximum(boxes[:, :2] - main[2:], main[:2] - boxes[:, 2:])
    size = size_of(main[2] - main[0], main[3] - main[1])
    return held[(gaps < np.array(T.get("gap", (0.0, 0.15))) * size).all(axis=1)]


def _union(boxes: Floats) -> Floats:
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def _take_shape(figures: Figures, k: int, foreground: Foreground, ring: Floats, margin: float) -> None:
    box = np.concatenate([ring.min(axis=0) - margin, ring.max(axis=0) + margin])
    pose = pose_of(box)
    pose[2:] = np.maximum(pose[2:], 1.0)
    figures.state[k, :4] = pose
    figures.shape[k] = figures.outline[k] = (ring - pose[:2]) / (
        pose[2:] - 2 * margin * np.float64(pose[2:].min() > 2)
    )
    left, top, right, bottom = np.maximum(box + 0.5, 0).astype(int).tolist()
    if (patch := foreground.mask[top:bottom, left:right]).size:
        figures.occupancy[k] = cells_of(patch)
