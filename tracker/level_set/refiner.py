"""The level set as the stream's refinement stage: from each track's contour to what is really seen of it."""

from collections.abc import Sequence

import numpy as np

from tracker.arrays import Bytes, Flags, Ring
from tracker.level_set.band import Curve
from tracker.level_set.diffusion import EDGE_CONTRAST, edge_stopping
from tracker.level_set.evidence import bridge_gaps, track_region
from tracker.level_set.leap import leap
from tracker.level_set.methods import make_flow
from tracker.level_set.settings import LevelSetSettings, Method
from tracker.level_set.territory import Neighbourhood, Territory
from tracker.level_set.zero_level import zero_level

TALLEST_GAP = 0.25
"""The tallest stretch of weak evidence that is bridged, as a share of the contour's height."""


class Refiner:
    """Moves a level set from each track's contour onto the evidence against the background."""

    def __init__(self, settings: LevelSetSettings, method: Method, seed: int) -> None:
        self._settings = settings
        self._flow = make_flow(method, settings, 0.0, seed)

    def refine(self, evidence: Bytes, luma: Bytes, contours: Sequence[Ring]) -> list[tuple[Ring, ...]]:
        """The outline of each track: any number of rings, none of whose pixels another track has.

        `evidence` is 0 on the background, 128 at the foreground's threshold and 255 where it is certain.
        `luma` is the picture. `contours` run from back to front, and may overlap or leave the picture.
        """
        territory = Territory(evidence.shape)
        staked = [territory.stake(ring, place, self._settings.reach) for place, ring in enumerate(contours)]
        outlines: list[tuple[Ring, ...]] = [()] * len(contours)
        for place in reversed(range(len(contours))):
            if near := staked[place]:
                rows, columns = window = near.window
                seen = self._settle(
                    near, evidence[window].copy(), luma[window].copy(), territory.open_to(near)
                )
                territory.occupy(near, seen)
                outlines[place] = zero_level(seen, columns.start, rows.start)
        return outlines

    def _settle(self, near: Neighbourhood, evidence: Bytes, luma: Bytes, is_open: Flags) -> Flags:
        """One track's pixels, among those that are open to it."""
        bridge_gaps(evidence, round(TALLEST_GAP * near.height / 2))
        region = track_region(evidence, luma, near.outside, is_open)
        edges = edge_stopping(luma[None].astype(np.float32), EDGE_CONTRAST)
        curve = Curve(leap(near.outside, region))
        self._flow.evolve(curve, edges, region, self._settings.rounds)
        return curve.inside & is_open
