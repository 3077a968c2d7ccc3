"""The arrays that component-wise EM works on, for still pictures and video alike."""

from typing import NamedTuple, Self

import numpy as np

from tracker.arrays import Flags, Floats, Indices

MOST_POINTS = 1024
"""On one contour."""


class Strokes(NamedTuple):
    """The observations y: N runs of connected edge points, stored end to end."""

    points: Floats
    """(P, 2)."""
    normals: Floats
    """(P, 2) unit vectors that point out of the object, or zeros where that is not known."""
    starts: Indices
    """(N + 1,): stroke j is `points[starts[j]:starts[j + 1]]`."""
    outlier_log_likelihood: Floats
    """(N,): log p(yʲ | outlier), eq. 5."""


class Snakes(NamedTuple):
    """The K contours x, padded to a common length M. The sweeps change `points` and `proportions` in place.

    A closed contour runs clockwise on the screen, so that its normals point outward.
    """

    points: Floats
    """(K, M, 2)."""
    counts: Indices
    """(K,): the points in use."""
    closed: Flags
    """(K,)."""
    hidden: Flags
    """(K, M): points that cannot be seen, and so explain no stroke."""
    remembered: Floats
    """(K, M, 2): the shape against which bending is measured. Zeros leave a plain elastic band."""
    sigma: Floats
    """(K,): σ of eq. 4."""
    spacing: Floats
    """(K,): l₀ of eq. 17."""
    proportions: Floats
    """(K + 1,): the mixing proportions α, the outlier model's last."""

    @classmethod
    def of(cls, points: Floats, sigma: Floats, spacing: Floats) -> Self:
        """Closed, fully visible contours of equal length and equal proportions."""
        contours, length, _ = points.shape
        return cls(
            points=points,
            counts=np.full(contours, length),
            closed=np.ones(contours, np.bool_),
            hidden=np.zeros((contours, length), np.bool_),
            remembered=np.zeros(points.shape),
            sigma=sigma,
            spacing=spacing,
            proportions=np.full(contours + 1, 1 / (contours + 1)),
        )


class Pairs(NamedTuple):
    """Each contour with the strokes within its reach, and the soft assignment between them."""

    starts: Indices
    """(K + 1,): the pairs of contour k are `starts[k]:starts[k + 1]`."""
    contour: Indices
    stroke: Indices
    rival: Indices
    """The next pair with the same stroke; following it leads round to the pair itself."""
    log_likelihood: Floats
    """log p(yʲ | xᵏ), eq. 4."""
    weight: Floats
    """wₖʲ, eq. 12."""


class Gains(NamedTuple):
    """How hard each force of eq. 15 acts, in units of the pull of one edge point."""

    tension: float = 0.0
    """Springs between neighbouring points, eq. 17."""
    stiffness: float = 0.0
    """Resistance to bending away from the remembered shape."""
    memory: float = 0.0
    """Pull of each point back to its remembered place."""
    interaction: float = 0.0
    """Eq. 18: above zero contours repel each other, below zero they attract."""
    interaction_range: float = 1.0
    """σ of eq. 18, in units of the contour's spacing."""
    max_step: float = 2.0
    """Δmax, in units of the contour's spacing."""


class Poses(NamedTuple):
    """Contours that move as a whole: point (u, v) of a shape lies at (x + u·width, y + v·height)."""

    shapes: Floats
    """(K, M, 2)."""
    values: Floats
    """(K, 4): x, y, width, height. Changed in place."""
    prior: Floats
    """(K, 4): where the poses are expected."""
    prior_precision: Floats
    """(K, 4, 4)."""
    edge_precision: Floats
    """(K,): 1 / variance of an edge's distance from the contour."""
    information: Floats
    """(K, 4, 4), written by the sweep: the precision that the strokes add to the prior's."""
