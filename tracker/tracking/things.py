"""Contours round things of any size and shape: cars, people from overhead, anyone before there is a scale."""

import cv2
import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.background.foreground import Foreground
from tracker.blobs import Blobs
from tracker.tracking.claims import Claims
from tracker.tracking.figures import Figures
from tracker.tracking.shapes import boxes_of, cells_of, evenly_spaced, placed, size_of

WIDEST_GAP = 0.15
"""Between the pieces of one thing that lie one above the other, in its size."""
LOOSE_FIT = 0.12
"""A contour starts again from its blob when a side of its box is out by this share of the box."""


def wrap(figures: Figures, k: int, foreground: Foreground, parts: Indices) -> None:
    """Lay contour k round the blobs that make up one thing."""
    blobs = foreground.blobs
    border = np.concatenate([blobs.border(part) for part in parts.tolist()])
    if len(parts) > 1:
        border = np.asarray(cv2.convexHull(border)[:, 0], np.int32)
    # Stretch the ring from the centres of the outermost pixels to their edges.
    low, span = border.min(axis=0), np.ptp(border, axis=0)
    _take_shape(figures, k, foreground, low + (border - low) * (span + 1) / np.maximum(span, 1))


def follow(figures: Figures, foreground: Foreground, claims: Claims) -> Flags:
    """A thing that is alone remembers its newest shape, and takes in what has come into view of it.

    Returns which figures are left: a thing that has hardly been apart from a larger one was a piece of it.
    """
    left = np.ones(len(figures), np.bool_)
    if np.count_nonzero(figures.is_person) == len(figures):
        return left
    blobs, sizes = foreground.blobs, figures.sizes
    for k in np.flatnonzero(~figures.is_person & (figures.shared_for > 0.2 + figures.alone_for)).tolist():
        left[k] = not (sizes[claims.holds[:, claims.holds[k]].any(axis=1)] > sizes[k]).any()
    for k in np.flatnonzero(~figures.is_person & (figures.id == 0)).tolist():
        left[k] &= not _is_scrap(k, figures, sizes)
    for k in np.flatnonzero(~figures.is_person & claims.alone).tolist():
        parts = _one_thing(blobs, np.flatnonzero(claims.holds[k] & (blobs.areas > 0)))
        if not len(parts):
            continue
        ring = placed(figures.outline[k : k + 1], figures.state[k : k + 1, :4].copy())[0]
        box = _union(blobs.boxes[parts])
        slack = np.abs(np.concatenate([ring.min(axis=0), ring.max(axis=0)]) - box).reshape(2, 2)
        if (slack > LOOSE_FIT * (box[2:] - box[:2]) + 1).any():
            wrap(figures, k, foreground, parts)
        else:
            _take_shape(figures, k, foreground, ring)
    return left


def _is_scrap(k: int, figures: Figures, sizes: Floats) -> bool:
    """Whether it lies close by something many times its size, or where a person's reflection would."""
    larger = (sizes > 3 * sizes[k]) | (figures.is_person & (sizes > sizes[k]))
    boxes = boxes_of(figures.state[larger, :4], margin=0.15)
    boxes[:, 3] += 1.2 * (figures.is_person * sizes)[larger]
    return bool(
        ((boxes[:, :2] < figures.state[k, :2]) & (figures.state[k, :2] < boxes[:, 2:])).all(axis=1).any()
    )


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


def _take_shape(figures: Figures, k: int, foreground: Foreground, ring: Floats) -> None:
    ring = evenly_spaced(ring[None])[0]
    (left, top), (right, bottom) = ring.min(axis=0).tolist(), ring.max(axis=0).tolist()
    pose = figures.state[k, :4] = (left + right) / 2, bottom, max(right - left, 1), max(bottom - top, 1)
    figures.shape[k] = figures.outline[k] = (ring - pose[:2]) / pose[2:]
    patch = foreground.mask[
        max(round(top), 0) : max(round(bottom), 0), max(round(left), 0) : max(round(right), 0)
    ]
    if patch.size:
        figures.occupancy[k] = cells_of(patch)
