"""Outline what a box holds, from the picture's colours and gradient alone."""

import cv2
import numpy as np

from tracker.arrays import Flags, Floats, Plane
from tracker.level_set.band import Curve
from tracker.level_set.diffusion import EDGE_CONTRAST, edge_stopping
from tracker.level_set.particles import ParticleFilter
from tracker.level_set.region import Histograms
from tracker.level_set.settings import LevelSetSettings
from tracker.picture import Picture

AREA = 2500
"""The most pixels that the box has on the copy on which the curve moves."""
MARGIN = 0.2
"""The surroundings, as a share of the box's size."""
TURNS = 4

_ACROSS = np.linspace(-1, 1, 12)
ANY_SHAPE = np.clip(1.5 - np.hypot(_ACROSS[:, None], _ACROSS), 0.2, 0.8).astype(np.float32)


def outline_box(picture: Picture, box: Floats, prior: Plane | None = None, seed: int = 0) -> Flags:
    """The pixels of what `box` (left, top, right, bottom) holds. `prior` is how often each cell is filled."""
    mask = np.zeros(picture.luma.shape, np.bool_)
    corner, size = box[:2], np.maximum(box[2:] - box[:2], 1)
    margin = MARGIN * np.sqrt(size.prod()) + 1
    left, top = np.clip(corner - margin, 0, mask.shape[::-1]).astype(int) // 2
    right, bottom = np.ceil(np.clip(corner + size + margin, 0, mask.shape[::-1]) / 2).astype(int)
    if right <= left or bottom <= top:
        return mask
    window = slice(2 * top, 2 * bottom), slice(2 * left, 2 * right)
    whole = 2 * np.array([right - left, bottom - top])
    small = np.ceil(whole * min(np.sqrt(AREA / size.prod()), 1)).astype(int)
    planes = picture.luma[window], *picture.chroma[:, top:bottom, left:right]
    colours = np.array([cv2.resize(p, small, interpolation=cv2.INTER_AREA) for p in planes], np.float32)
    colours[1:] *= 2
    grid = ANY_SHAPE if prior is None else prior
    cell = size / grid.shape[::-1] * small / whole
    offset = (corner - (2 * left, 2 * top)) * small / whole + cell / 2 - 0.5
    chance = cv2.warpAffine(grid, np.column_stack([np.diag(cell), offset]), small)
    start = Curve.around(chance > 0.5 * chance.max())
    curve = Curve.around(start.inside)
    flow, histograms = ParticleFilter(LevelSetSettings(), 0, seed), Histograms(colours)
    edges = edge_stopping(colours, EDGE_CONTRAST)
    for _ in range(TURNS):
        if len(curve.band):
            region = np.clip(histograms.compare(curve.inside, 0) + 1.2 * (chance - 0.5), -1, 1)
            flow.evolve(curve, edges, np.where(chance > 0, region, -1).astype(np.float32), rounds=2)
            curve.reinitialise()
    kept = curve if curve.inside.sum() > 0.3 * start.inside.sum() else start
    mask[window] = cv2.resize(kept.psi, whole) > 0
    if (
        not mask.any()
        and ((middle := (box[:2] + box[2:]) / 2) >= 0).all()
        and (middle < mask.shape[::-1]).all()
    ):
        mask[int(middle[1]), int(middle[0])] = True
    return mask
