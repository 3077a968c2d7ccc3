"""Boxes as rows of left, top, right and bottom."""

import numpy as np

from tracker.arrays import Floats
from tracker.kernel import kernel


def areas(boxes: Floats) -> Floats:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def clipped(boxes: Floats, shape: tuple[int, ...]) -> Floats:
    """The parts that lie in a picture of this shape."""
    return np.minimum(np.maximum(boxes, 0), (shape[1], shape[0]) * 2)


def widened(boxes: Floats, aspect: float) -> Floats:
    """At least `aspect` times as wide as they are tall."""
    widths, heights = (boxes[:, 2:] - boxes[:, :2]).T
    return np.asarray(boxes + np.maximum(aspect * heights - widths, 0)[:, None] * (-0.5, 0, 0.5, 0))


def intersections(some: Floats, others: Floats) -> Floats:
    """The area that each of `some` shares with each of `others`."""
    shared = np.empty((len(some), len(others)))
    _intersect(some, others, shared)
    return shared


def ious(some: Floats, others: Floats) -> Floats:
    shared = intersections(some, others)
    return shared / (areas(some)[:, None] + areas(others) - shared + 1e-9)


def windows_of(boxes: Floats) -> list[tuple[slice, slice]]:
    """The rows and columns of the pixels that each touches."""
    corners = ([max(int(side), 0) for side in box] for box in boxes.tolist())
    return [(slice(top, bottom + 1), slice(left, right + 1)) for left, top, right, bottom in corners]


@kernel
def _intersect(some: Floats, others: Floats, shared: Floats) -> None:
    for a in range(len(some)):
        for b in range(len(others)):
            width = min(some[a, 2], others[b, 2]) - max(some[a, 0], others[b, 0])
            height = min(some[a, 3], others[b, 3]) - max(some[a, 1], others[b, 1])
            shared[a, b] = max(width, 0.0) * max(height, 0.0)
