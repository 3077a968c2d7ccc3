"""Blobs that can be trusted to tell of people's size and shape, and their mean silhouette."""

from collections.abc import Sequence
from typing import NamedTuple, Self, cast

import cv2
import numpy as np

from tracker.arrays import Bytes, Floats, Plane
from tracker.blobs import Blobs
from tracker.tracking.shapes import cells_of, evenly_spaced

PATCH_ROWS, PATCH_COLUMNS = 72, 60


class Specimen(NamedTuple):
    """A blob that moved and lay wholly in the picture."""

    x: float
    feet: float
    width: float
    height: float
    thickness: float
    """Area over squared height. One person has about 0.23, two abreast 0.45, a car over 0.6."""
    solidity: float
    patch: Bytes
    """Its mask, scaled to a common height and centred on its mass."""

    @classmethod
    def of(cls, blobs: Blobs, blob: int) -> Self:
        left, top, right, bottom = blobs.boxes[blob].tolist()
        height, border = bottom - top, blobs.border(blob)
        moments = cv2.moments(border)
        x = moments["m10"] / max(moments["m00"], 1e-9) + 0.5
        patch = np.zeros((PATCH_ROWS, PATCH_COLUMNS), np.uint8)
        corners = (border - (x - 0.5, top - 0.5)) * (PATCH_ROWS / height) - (0.5 - PATCH_COLUMNS / 2, 0.5)
        cv2.fillPoly(patch, [(corners * 16).astype(np.int32)], 1, shift=4)
        return cls(
            x, bottom, right - left, height, blobs.areas[blob] / height**2, blobs.solidity(blob), patch
        )


def mean_silhouette(specimens: Sequence[Specimen], aspect: float) -> tuple[Floats, Plane]:
    """The mean outline and the occupancy of each cell, in a box of this aspect."""
    mean = np.array([specimen.patch for specimen in specimens]).mean(axis=0).astype(np.float32)
    mean = (mean + mean[:, ::-1]) / 2  # people walk both ways
    # Swinging legs fill no place half the time, so each row keeps its mean width instead of a level.
    spread = (mean > 0.5 * mean.max(axis=1, keepdims=True)).sum(axis=1)
    widths = (mean.sum(axis=1) + spread) / 2
    right = np.column_stack([widths / 2, np.linspace(0.5 - PATCH_ROWS, -0.5, PATCH_ROWS)]) / PATCH_ROWS
    ring = np.concatenate([[[0, -1]], right, right[::-1] * (-1, 1)])
    box = cv2.getRectSubPix(
        mean,
        (max(round(aspect * PATCH_ROWS), 1), PATCH_ROWS),
        (PATCH_COLUMNS / 2 - 0.5, PATCH_ROWS / 2 - 0.5),
    )
    return evenly_spaced(ring[None])[0] / (aspect, 1), cells_of(cast(Plane, box))
