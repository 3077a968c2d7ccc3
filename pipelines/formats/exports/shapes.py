"""Outlines, made fit for formats that allow no overlaps or only one ring."""

from collections.abc import Sequence

import cv2
import numpy as np

from tracker.arrays import Ring
from tracker.raster import Patch, fill_patch
from tracker.results import Track


def visible_patches(tracks: Sequence[Track], size: tuple[int, int]) -> list[tuple[Track, Patch]]:
    """The pixels that each track has in the label image. Tracks that have none are left out."""
    taken = np.zeros(size[::-1], np.bool_)
    visible = []
    for track in reversed(tracks):
        patch = fill_patch(track.outline, size)
        mask = patch.mask & ~taken[patch.window]
        taken[patch.window] |= mask
        if mask.any():
            visible.append((track, patch._replace(mask=mask)))
    return visible[::-1]


def signed_area(ring: Ring) -> float:
    """Positive for a ring that runs clockwise on the screen."""
    return cv2.contourArea(ring.astype(np.float32), oriented=True)


def join_rings(rings: Sequence[Ring]) -> Ring:
    """One ring that starts like the first and fills like all of them, by way of bridges without width."""
    joined = rings[0]
    for ring in rings[1:]:
        # Long rings are searched at intervals: a bridge needn't be the very shortest.
        our_step, their_step = len(joined) // 256 + 1, len(ring) // 256 + 1
        gaps = np.square(joined[::our_step, None] - ring[::their_step]).sum(axis=2)
        ours, theirs = np.multiply(np.unravel_index(gaps.argmin(), gaps.shape), (our_step, their_step))
        joined = np.concatenate([joined[: ours + 1], ring[theirs:], ring[: theirs + 1], joined[ours:]])
    return joined
