"""Which blobs have kept their size while going somewhere, as rain, leaves and a clock's digits don't."""

import numpy as np

from tracker.arrays import Flags, Floats

FASTEST = 2.5
"""Heights a second."""
FEWEST_LINKS = 2
SHORTEST_JOURNEY = 0.15
"""In heights."""


class Travellers:
    """Chains each blob to its like in the picture before: far cruder than tracking, but it needs no scale."""

    def __init__(self) -> None:
        self._places = np.empty((0, 2))
        self._sizes = np.empty((0, 2))
        self._origins = np.empty((0, 2))
        self._links = np.empty(0)
        self._time = 0.0

    def among(self, boxes: Floats, areas: Floats, time: float) -> Flags:
        places, heights = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 3] - boxes[:, 1]
        sizes = np.log(np.column_stack([heights, areas]))
        origins, links = places.copy(), np.zeros(len(boxes))
        if len(self._places) and len(places):
            reach = heights[:, None] * (0.1 + FASTEST * min(time - self._time, 0.5))
            steps = np.linalg.norm(places[:, None] - self._places, axis=2) / reach
            unlike = np.maximum(steps, (np.abs(sizes[:, None] - self._sizes) / (0.2, 0.5)).max(axis=2))
            # Among many alike, any chain would be chance.
            chained = (unlike.min(axis=1) < 1) & ((unlike < 1).sum(axis=1) <= 2)
            before = (unlike + steps).argmin(axis=1)[chained]
            origins[chained], links[chained] = self._origins[before], self._links[before] + 1
        self._places, self._sizes, self._origins, self._links, self._time = (
            places,
            sizes,
            origins,
            links,
            time,
        )
        return np.asarray(
            (links >= FEWEST_LINKS) & (np.linalg.norm(places - origins, axis=1) > SHORTEST_JOURNEY * heights)
        )
