"""When the sources are asked, and about which blobs."""

import math

import numpy as np

from tracker.arrays import Flags
from tracker.background.foreground import Foreground
from tracker.boxes import intersections
from tracker.proposals.finder import Finder
from tracker.proposals.model import Proposals, Source
from tracker.proposals.motion import Motion

LOOK_EVERY = 0.27
"""Seconds."""


class Proposer:
    def __init__(self, smallest: float) -> None:
        self._sources: list[Source] = [Finder(), Motion(smallest)]
        self._looked_at = -math.inf

    def is_due(self, time: float) -> bool:
        return time - self._looked_at >= LOOK_EVERY

    def propose(self, foreground: Foreground, wanted: Flags, time: float) -> Proposals:
        """For the `wanted` blobs."""
        self._looked_at = time
        blobs = np.flatnonzero(wanted & (foreground.blobs.areas > 0))
        return about(
            Proposals.joined([source.propose(foreground, blobs) for source in self._sources]),
            foreground,
            wanted,
        )


def about(proposals: Proposals, foreground: Foreground, wanted: Flags) -> Proposals:
    """Of any other blob, a source has had only a glimpse."""
    shared = intersections(proposals.boxes, foreground.blobs.boxes)
    return proposals.take(shared @ np.where(wanted, 1.0, -1.0) > 0)
