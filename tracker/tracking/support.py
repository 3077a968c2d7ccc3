"""What one picture says for each contour: whether it shows, what only it explains, and its travel."""

import math
from typing import NamedTuple, Self

import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.kernel import kernel, subkernel
from tracker.proposals.model import OTHER, PERSON
from tracker.tracking.fit import Fit
from tracker.tracking.state import Contours

STEP = 0.15
"""How far, in its own size, a contour goes to be in a new place."""
VOUCHED_FOR, VOUCHED_SHARE = 0.35, 0.65
"""Seconds for which a detection stands for support, and for how much: enough to last."""
BELIEVED = 4.5
"""The existence below which the colours of a camouflaged contour are no support: it may be on the ground."""
GLIMPSED = 0.1
"""The share of a detected contour that is filled when it counts as seen."""


class Limits(NamedTuple):
    least_seen: float = 0.14
    """The share of a contour that is foreground when it counts as seen."""
    plainly_seen: float = 0.36
    """Likewise of the part in sight. Half of this will do for foreground that is its own."""
    least_size: float = 1.6
    """In the smallest size to follow, of which a speck may have as much."""
    full_support: float = 0.25
    """The share of its area and border that only it explains, beyond which more says nothing."""
    well_filled: float = 0.7
    """The share of the part in sight below which its support is cut in proportion."""
    part: float = 0.5
    """With less than this share of the area of a box that it lies in, it may be only an arm or a bag."""
    beside: float = 0.35
    in_line: float = 0.6
    """How far outside a box, in its length, its shadow may lie; and its loose head or its reflection."""


LIMITS = Limits()


class Support(NamedTuple):
    seen: Flags
    share: Floats
    """From 0 to 1: the geometric mean of the foreground that is its alone, and its stroke support."""
    has_moved: Flags
    """Whether it is a step or more from its anchor."""
    steps: Floats
    """If so, how many steps further that has taken it from its origin. Swaying gets nowhere."""

    @classmethod
    def of(cls, contours: Contours, fit: Fit, smallest: float, time: float) -> Self:
        count, boxes, sizes = len(contours), contours.boxes, contours.sizes
        support = cls(np.empty(count, np.bool_), np.empty(count), np.empty(count, np.bool_), np.empty(count))
        strokes = np.where(contours.is_camouflaged, 1.0, fit.stroke_support)
        _judge(fit.shares, strokes, boxes, sizes / smallest, contours.labels, LIMITS, support)
        support.share[contours.is_camouflaged & (contours.existence < BELIEVED)] = 0
        if (is_vouched := time - contours.detected_at < VOUCHED_FOR).any():
            np.maximum(support.share, VOUCHED_SHARE * is_vouched, out=support.share)
            support.seen[is_vouched & (fit.filled > GLIMPSED)] = True
        _measure_steps(
            contours.origin, contours.anchor, boxes, np.maximum(STEP * sizes, smallest / 3), support
        )
        return support


@kernel
def _judge(
    shares: Floats,
    strokes: Floats,
    boxes: Floats,
    sizes: Floats,
    labels: Indices,
    limits: Limits,
    support: Support,
) -> None:
    for k in range(len(boxes)):
        in_sight, filled, its_own = shares[k, 1], shares[k, 2], shares[k, 3]
        needed = limits.plainly_seen * in_sight / (2 if its_own > limits.least_seen else 1)
        support.seen[k] = filled > max(limits.least_seen, needed) and sizes[k] > limits.least_size
        share = min(math.sqrt(its_own * max(strokes[k], 0.0)) / limits.full_support, 1.0)
        share *= min(filled / (limits.well_filled * in_sight + 1e-9), 1.0)
        support.share[k] = share * (1 - _within_larger(boxes, labels, k, limits))


@subkernel
def _within_larger(boxes: Floats, labels: Indices, k: int, limits: Limits) -> float:
    """The greatest share of box k that lies in a much larger one."""
    area, most = (boxes[k, 2] - boxes[k, 0]) * (boxes[k, 3] - boxes[k, 1]), 0.0
    for other in range(len(boxes)):
        left, top, right, bottom = boxes[other, 0], boxes[other, 1], boxes[other, 2], boxes[other, 3]
        if area < limits.part * (right - left) * (bottom - top):
            may_be_loose = labels[k] == OTHER or (labels[k] != PERSON and labels[other] == PERSON)
            reach = max(bottom - top, right - left) * may_be_loose
            width = min(boxes[k, 2], right + limits.beside * reach) - max(
                boxes[k, 0], left - limits.beside * reach
            )
            height = min(boxes[k, 3], bottom + limits.in_line * reach) - max(
                boxes[k, 1], top - limits.in_line * reach
            )
            most = max(most, max(width, 0.0) * max(height, 0.0))
    return float(most / area)


@kernel
def _measure_steps(
    origins: Floats, anchors: Floats, boxes: Floats, lengths: Floats, support: Support
) -> None:
    for k in range(len(boxes)):
        support.has_moved[k] = support.seen[k] and _distance(anchors[k], boxes[k]) > lengths[k]
        further = _distance(origins[k], boxes[k]) - _distance(origins[k], anchors[k])
        support.steps[k] = support.has_moved[k] * min(further / lengths[k], 2.0)


@subkernel
def _distance(a: Floats, b: Floats) -> float:
    """Opposite sides must go the same way: a patch that only grows has not moved."""
    squares = 0.0
    for axis in range(2):
        near, far = b[axis] - a[axis], b[axis + 2] - a[axis + 2]
        squares += min(near * near, far * far) * (near * far > 0)
    return math.sqrt(squares)
