"""Outline what a box holds, from the picture's colours and gradient alone."""

import math
from functools import lru_cache

import cv2
import numpy as np

from tracker.arrays import Flags, Floats, Plane
from tracker.level_set.crop import Crop, window_round
from tracker.level_set.particles import ParticleFilter
from tracker.level_set.region import Histograms
from tracker.level_set.settings import LevelSetSettings
from tracker.level_set.travel import travel
from tracker.picture import Picture

LARGEST = 64
"""A box's girth is the root of its area. The picture round one is reduced until that is no more than this."""
MARGIN = 0.12
"""The surroundings, in girths."""

PRIOR = 0.5
"""The weight of the prior in f, where the colours have 1."""
LIKELY = 0.3
"""The curve starts round the cells that are filled more often than this."""
DOUBTS = 0.5, 0.5, 0.0
"""For each estimate of the colours. The first ones take in ground, so they favour the outside."""
ROUNDS = 2
LEAST_LEFT = 0.1
"""Of the start. With less, nothing in the box stood out, and the prior is the best guess."""
SPECK = 0.03
"""A part with less than this share of the whole is clutter."""

_ACROSS = np.linspace(-1, 1, 12)
ANY_SHAPE = np.clip(1.1 - 0.6 * np.hypot(_ACROSS[:, None], _ACROSS), 0.25, 0.7).astype(np.float32)
"""The prior when there is none: the middle of a box is filled more often than its corners."""


def outline_box(picture: Picture, box: Floats, prior: Plane | None = None, seed: int = 0) -> Flags:
    """The pixels of what a box (left, top, right, bottom) holds, as a mask of the whole picture.

    `prior` is a small grid over the box, of how often each cell is filled. The box may reach outside the
    picture. The mask is empty only if all of it does.
    """
    mask = np.zeros(picture.luma.shape, np.bool_)
    left, top, right, bottom = touched = _touched(box, mask.shape)
    if not (girth := math.sqrt((right - left) * (bottom - top))):
        return mask
    crop = Crop(window_round(touched, MARGIN * girth + 1, mask.shape), LARGEST / girth)
    mask[top:bottom, left:right] = True
    in_box = crop.take(mask.view(np.uint8)) > 0
    chance = _spread(ANY_SHAPE if prior is None else prior, box, crop)

    colours, start = crop.colours(picture), in_box & (chance > LIKELY)
    histograms, inside = Histograms(colours), start
    for doubt in DOUBTS:
        region = np.clip(histograms.compare(inside, doubt) + PRIOR * (chance - 0.5), -1, 1)
        region[~in_box] = -1
        inside = region > 0
    psi = travel(_filter(seed), start.view(np.uint8), colours[0], region, girth * crop.scale, ROUNDS)
    psi[_specks(psi > 0)] = -1

    # A box of a few pixels may be too small for the curve and for the prior, and is then its own outline.
    least = LEAST_LEFT * np.count_nonzero(start) / crop.scale**2
    for levels in (psi, chance - LIKELY):
        found = mask[crop.window] & (crop.enlarge(levels) > 0)
        if np.count_nonzero(found) > least:
            mask[crop.window] = found
            break
    return mask


def _touched(box: Floats, shape: tuple[int, ...]) -> list[int]:
    """The box round the pixels of the picture that a box touches."""
    first = np.floor(box[:2])
    corners = np.array([first, np.maximum(np.ceil(box[2:]), first + 1)])
    return [int(end) for end in corners.clip(0, shape[::-1]).flat]


def _specks(mask: Flags) -> Flags:
    _, labels = cv2.connectedComponents(mask.view(np.uint8))
    parts = np.asarray(labels, np.intp)
    return mask & (np.bincount(parts.ravel()) < SPECK * np.count_nonzero(mask))[parts]


def _spread(grid: Plane, box: Floats, crop: Crop) -> Plane:
    """Lay a grid over the box in the crop."""
    rows, columns = crop.window
    cell = np.maximum(box[2:] - box[:2], 1) / grid.shape[::-1] * crop.scale
    offset = (box[:2] - (columns.start, rows.start)) * crop.scale + cell / 2 - 0.5
    placing = np.column_stack([np.diag(cell), offset])
    return np.asarray(cv2.warpAffine(grid, placing, crop.size, borderMode=cv2.BORDER_REPLICATE), np.float32)


@lru_cache(maxsize=1)
def _filter(seed: int) -> ParticleFilter:
    return ParticleFilter(LevelSetSettings(), 0.0, seed)
