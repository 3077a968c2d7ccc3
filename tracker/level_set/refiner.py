"""The level set as the stream's refinement stage: from each track's contour to what is really seen of it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Bytes, Flags, Plane, Ring
from tracker.kernel import kernel
from tracker.level_set.crop import Crop
from tracker.level_set.evidence import against_scene
from tracker.level_set.methods import make_flow
from tracker.level_set.region import Histograms
from tracker.level_set.settings import LevelSetSettings, Method
from tracker.level_set.territory import Neighbourhood, Territory
from tracker.level_set.travel import travel
from tracker.level_set.zero_level import zero_level
from tracker.picture import Picture

LARGEST = 56
"""The picture round a contour is halved until the contour's girth is no more than this many pixels."""

UNSEEN, SEEN = 0.25, 0.45
"""Between these strengths of the evidence in a contour, it takes over from the contour's own shape."""

# f is a sum of log odds, cut to [−1, 1].
WITHIN = 1.0
"""Within a contour that has no evidence. Outside, as much is taken off."""
DEEP = 1.75
"""A fifth of its girth deep in one that has."""
FAR = -3.0
"""For each girth beyond a contour."""
COLOURS = 3.5
"""A colour that only the track has."""

COLOUR_BINS = 10
DOUBTS = 0.75, -1.0
"""Without evidence and with it: a contour alone takes in some ground, while evidence misses some clothes."""


class _Frame(NamedTuple):
    picture: Picture
    scene: Plane
    evidence: Bytes


class Refiner:
    """Moves a level set from each track's contour onto what has its colours and differs from the scene."""

    def __init__(self, settings: LevelSetSettings, method: Method, seed: int) -> None:
        self._settings = settings
        self._flow = make_flow(method, settings, 0.0, seed)

    def refine(
        self, picture: Picture, scene: Plane, evidence: Bytes, contours: Sequence[Ring]
    ) -> list[tuple[Ring, ...]]:
        """The outline of each track: any number of rings, none of whose pixels another track has.

        `scene` is the luma of the empty scene. `evidence` is 0 on the background, 128 at the foreground's
        threshold and 255 where it is certain. `contours` run from back to front, and may overlap or leave the
        picture.
        """
        frame, territory = _Frame(picture, scene, evidence), Territory(evidence.shape)
        staked = [territory.stake(ring, place, self._settings.reach) for place, ring in enumerate(contours)]
        outlines: list[tuple[Ring, ...]] = [()] * len(contours)
        for place in reversed(range(len(contours))):
            if near := staked[place]:
                rows, columns = near.window
                seen = self._settle(frame, near, territory.open_to(near))
                territory.occupy(near, seen)
                outlines[place] = zero_level(seen, columns.start, rows.start)
        return outlines

    def _settle(self, frame: _Frame, near: Neighbourhood, is_open: Flags) -> Flags:
        """One track's pixels, among those that are open to it."""
        crop = Crop(near.window, 2 ** math.floor(math.log2(LARGEST / near.girth)))
        colours, inside = crop.colours(frame.picture), crop.reduce(1 - near.outside)
        evidence, scale = crop.take(frame.evidence), crop.scale

        strength = cv2.mean(evidence, inside)[0] / 255
        trust = min(max((strength - UNSEEN) / (SEEN - UNSEEN), 0.0), 1.0)
        feet, height = near.feet * scale, near.height * scale
        odds = against_scene(evidence, colours[0], crop.take(frame.scene), strength, feet, height)
        depths = np.asarray(cv2.distanceTransform(inside, cv2.DIST_L2, 3), np.float32)
        claims, opened = crop.reduce(near.claim), crop.reduce(is_open.view(np.uint8))
        _add_shape(odds, trust, depths, near.girth * scale, claims, near.margin / near.girth, opened)

        doubt = (1 - trust) * DOUBTS[0] + trust * DOUBTS[1]
        odds += COLOURS * Histograms(colours, COLOUR_BINS).compare(odds > 0, doubt)
        region = odds.clip(-1, 1)
        psi = travel(self._flow, inside, colours[0], region, near.margin * scale, self._settings.rounds)
        return (crop.enlarge(psi) > 0) & is_open


@kernel
def _add_shape(
    odds: Plane, trust: float, depths: Plane, girth: float, claims: Plane, reach: float, is_open: Bytes
) -> None:
    """Weigh the scene's odds by `trust`, and add the contour's. Its `reach` is in girths."""
    weight, step = np.float32(trust), np.float32(WITHIN * (1 - trust))
    slope, deepest, far = np.float32(5 * DEEP / girth), np.float32(DEEP), np.float32(FAR * reach)
    for y in range(len(odds)):
        for x in range(odds.shape[1]):
            seen = weight * (odds[y, x] + min(slope * depths[y, x], deepest))
            shape = step if depths[y, x] else -step - far * min(claims[y, x], np.float32(0))
            odds[y, x] = seen + shape if is_open[y, x] else np.float32(-np.inf)
