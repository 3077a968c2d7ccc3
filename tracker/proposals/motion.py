"""Motion as a source of proposals, so that the tracker is never silent about what it can't name."""

import numpy as np

from tracker.arrays import Indices
from tracker.background.foreground import Foreground
from tracker.proposals.model import Proposals

PRIOR = -0.5, -0.5, 0.0
"""Of the labels: so slight that one look by another source overturns it."""


class Motion:
    """Proposes each blob that has an edge of its own. Only one that nothing else explains gets a contour."""

    def __init__(self, smallest: float) -> None:
        self._smallest = smallest

    def propose(self, foreground: Foreground, blobs: Indices) -> Proposals:
        widths, heights = foreground.blobs.widths[blobs], foreground.blobs.heights[blobs]
        # Slivers are tape in the wind or the rim of a shadow, however long they are.
        is_sizeable = (widths >= self._smallest / 4) & (heights >= 0.7 * self._smallest)
        is_sizeable &= foreground.blobs.areas[blobs] > 0.2 * self._smallest**2
        boxes = foreground.blobs.boxes[blobs[is_sizeable & foreground.solid[blobs]]]
        odds = np.tile(PRIOR, (len(boxes), 1))
        return Proposals(
            boxes, np.ones(boxes.shape), np.zeros(len(boxes)), odds, np.zeros(len(boxes), np.bool_)
        )
