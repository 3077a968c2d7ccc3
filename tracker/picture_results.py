"""What is found in one picture. Coordinates are pixels of the picture as it was given."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracker.arrays import Flags, Floats, Ring


@dataclass(frozen=True)
class Contour:
    id: int
    """From 1, largest first. Its value in the labels."""
    outline: tuple[Ring, ...]
    """The outer ring, then any holes. For an open contour, its one line."""
    closed: bool = True
    parent: int | None = None
    """The id of the contour that it lies in."""
    proportion: float | None = None
    """Its mixing proportion α, eq. 13. Level sets have none."""
    support: float | None = None
    """The share of it that lies on edges. Level sets have none."""


@dataclass(frozen=True)
class Stroke:
    points: Floats
    weights: dict[int, float]
    """By contour id, the probability that the stroke is that contour's: eq. 12."""
    outlier: float
    """The probability that it is nobody's."""


@dataclass(frozen=True)
class Segmentation:
    labels: NDArray[np.int32]
    """Each pixel's contour id, or 0. Inner objects cover outer ones."""
    contours: tuple[Contour, ...] = ()
    strokes: tuple[Stroke, ...] = ()

    @property
    def mask(self) -> Flags:
        """The pixels of any object."""
        return self.labels > 0
