"""What background subtraction hands on."""

from dataclasses import dataclass

import cv2
import numpy as np

from tracker.arrays import Bytes, Flags, Floats
from tracker.background.gaussian import Gaussians
from tracker.blobs import Blobs
from tracker.picture import Picture

FEWEST_LIT_PIXELS = 150
"""Anything smaller is too blurred to have more than one shade."""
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

    def is_only_light(self, box: Floats) -> bool:
        """Whether the foreground in a box is the scene itself, evenly shaded or lit, in its own colours."""
        [window] = windows_of(box[None])
        where = self.mask[window].view(np.bool_)
        if np.count_nonzero(where) < FEWEST_LIT_PIXELS:
            return False
        gains = (self.picture.luma[window][where] + 1.0) / (self.scene.luma[window][where] + 1)
        low, gain, high = np.quantile(gains, (0.15, 0.5, 0.85))
        if low <= 0.45 or high >= 1.3 * low:
            return False
        rows, columns = np.nonzero(where)
        half = np.s_[:, (rows + window[0].start) // 2, (columns + window[1].start) // 2]
        tints = np.abs(self.picture.chroma[half] - 128.0 - gain * (self.scene.chroma[half] - 128))
        return bool(np.quantile(tints, 0.85) < 9)

    def is_moving(self, blob: int) -> bool:
        window = self.blobs.window(blob)
        change = cv2.absdiff(self.picture.luma[window], self.previous[window])
        return cv2.mean(change, self.mask[window])[0] > STILL


def windows_of(boxes: Floats) -> list[tuple[slice, slice]]:
    corners = ([max(int(side), 0) for side in box] for box in boxes.tolist())
    return [(slice(top, bottom + 1), slice(left, right + 1)) for left, top, right, bottom in corners]
