"""What background subtraction hands on."""

from dataclasses import dataclass

import cv2

from tracker.arrays import Bytes, Flags
from tracker.background.gaussian import Gaussians
from tracker.blobs import Blobs
from tracker.picture import Picture

STILL = 4
"""A blob whose luma changes by less than this in a moment is not moving."""


@dataclass(frozen=True, slots=True)
class Foreground:
    """What differs from the empty scene in one picture."""

    picture: Picture
    """With any shake taken out."""
    evidence: Bytes
    mask: Bytes
    """1 where the smoothed evidence reaches `FOREGROUND`."""
    blobs: Blobs
    solid: Flags
    """For each blob, whether it has an edge of its own, as ghosts and patches of light have not."""
    ghosts: Flags
    previous: Bytes
    """The luma of a moment ago."""
    blind: Bytes
    """1 where people are known not to show."""
    scene: Gaussians

    def is_moving(self, blob: int) -> bool:
        window = self.blobs.window(blob)
        change = cv2.absdiff(self.picture.luma[window], self.previous[window])
        return cv2.mean(change, self.mask[window])[0] > STILL
