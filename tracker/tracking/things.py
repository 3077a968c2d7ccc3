"""Contours round things of any size and shape: cars, people from overhead, anyone before there is a scale."""

import cv2
import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.background.foreground import Foreground
from tracker.blobs import Blobs
from tracker.tracking.claims import Claims
from tracker.tracking.figures import Figures
from tracker.tracking.shapes import boxes_of, cells_of, evenly_spaced, placed, size_of, unplaced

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
    ring = low + (border - low) * (span + 1) / np.maximum(span, 1)
    _take_shapes(figures, np.array([k]), foreground, ring[None])


def follow(figures: Figures, foreground: Foreground, claims: Claims) -> Flags:
    """A thing that is alone remembers its newest shape, and takes in what has come into view of it.

    Returns which figures are left: a thing that has hardly been apart from a larger one was a piece of it.
    """
    left = np.ones(len(figures), np.bool_)
    if np.count_nonzero(figures.is_person) == len(figures):
        return left
    sizes, is_thing = figures.sizes, ~figures.is_person
    for k in (is_thing & (figures.shared_for > 0.2 + figures.alone_for)).nonzero()[0].tolist():
        left[k] = not (sizes[claims.holds[:, claims.holds[k]].any(axis=1)] > sizes[k]).any()
    if len(unnamed := (is_thing & (figures.id == 0)).nonzero()[0]):
        left[unnamed] &= ~_are_scraps(unnamed, figures, sizes)
    held = claims.holds & (foreground.blobs.areas > 0)
    if len(alone := (is_thing & claims.alone & held.any(axis=1)).nonzero()[0]):
        _reshape(figures, alone, foreground, held)
    return left


def _reshape(figures: Figures, alone: Indices, foreground: Foreground, held: Flags) -> None:
    blobs = foreground.blobs
    parts = [_one_thing(blobs, held[k].nonzero()[0]) for k in alone.tolist()]
    boxes = np.array(
        [blobs.boxes[some[0]] if len(some) == 1 else _union(blobs.boxes[some]) for some in parts]
    )
    rings = placed(figures.outline[alone], figures.state[alone, :4].copy())
    slack = np.abs(_bounds(rings) - boxes).reshape(-1, 2, 2)
    is_loose = (slack > LOOSE_FIT * (boxes[:, None, 2:] - boxes[:, None, :2]) + 1).any(axis=(1, 2))
    _take_shapes(figures, alone[~is_loose], foreground, rings[~is_loose])
    for n in is_loose.nonzero()[0].tolist():
        wrap(figures, alone[n], foreground, parts[n])


def _are_scraps(some: Indices, figures: Figures, sizes: Floats) -> Flags:
    """Whether each lies close by something many times its size, or where a person's reflection would."""
    own, places = sizes[some, None], figures.state[some, None, :2]
    larger = (sizes > 3 * own) | (figures.is_person & (sizes > own))
    boxes = boxes_of(figures.poses, margin=0.15)
    boxes[:, 3] += 1.2 * figures.is_person * sizes
    return np.asarray((larger & ((boxes[:, :2] < places) & (places < boxes[:, 2:])).all(axis=2)).any(axis=1))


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


def _take_shapes(figures: Figures, some: Indices, foreground: Foreground, rings: Floats) -> None:
    rings, poses = evenly_spaced(rings), np.empty((len(some), 4))
    for n, (left, top, right, bottom) in enumerate(_bounds(rings).tolist()):
        poses[n] = (left + right) / 2, bottom, max(right - left, 1), max(bottom - top, 1)
        rows = slice(max(round(top), 0), max(round(bottom), 0))
        patch = foreground.mask[rows, max(round(left), 0) : max(round(right), 0)]
        if patch.size:
            figures.occupancy[some[n]] = cells_of(patch)
    figures.state[some, :4] = poses
    figures.shape[some] = figures.outline[some] = unplaced(rings, poses)
