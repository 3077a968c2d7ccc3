"""The size at which a picture is worked on."""

from collections.abc import Iterator

import cv2
import msgspec
import numpy as np

from tracker.arrays import Bytes
from tracker.contours.chains import Chains, link_edges
from tracker.contours.edges import find_edges
from tracker.contours.settings import SegmentSettings

CLEAN, CLEANER = 0.55, 0.7
"""The share of edges that must close for the picture to be used as it is, and for a smaller copy to be."""
SMALLEST_COPY = 56


def chains_to_work_on(picture: Bytes, settings: SegmentSettings) -> tuple[Chains, tuple[int, int]]:
    """The connected strokes, and the size of the copy that they come from.

    Texture and print break an outline into edges that lead nowhere. On a smaller copy they melt into it.
    """
    copies = _copies(picture, settings)
    finest = next(copies)
    if (
        not (settings.coarsen and settings.closed and len(finest[0].lengths))
        or _closed_share(*finest) >= CLEAN
    ):
        return finest
    return next((copy for copy in copies if _closed_share(*copy) >= CLEANER), finest)


def _copies(picture: Bytes, settings: SegmentSettings) -> Iterator[tuple[Chains, tuple[int, int]]]:
    longest = min(settings.work_size, max(picture.shape[:2]))
    while True:
        height, width = (max(round(side * longest / max(picture.shape[:2])), 1) for side in picture.shape[:2])
        picture = np.asarray(cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA))
        yield link_edges(find_edges(picture, settings)), (width, height)
        longest //= 2
        if longest < SMALLEST_COPY:
            return
        settings = msgspec.structs.replace(settings, despeckle=2)


def _closed_share(chains: Chains, size: tuple[int, int]) -> float:
    """How much of the edges' slope is in chains that end where they began, or run from border to border."""
    first, last = chains.ends()
    at_border = [((end < 3) | (end + 3 > size)).any(axis=1) for end in (first, last)]
    closed = (np.hypot(*(first - last).T) < 0.15 * chains.lengths) | (at_border[0] & at_border[1])
    return float(
        chains.edges.slopes[np.repeat(closed, chains.lengths)].sum() / (chains.edges.slopes.sum() or 1)
    )
