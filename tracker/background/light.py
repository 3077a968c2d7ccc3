"""How much brighter the scene is than its model: exposure everywhere, clouds and lamps here and there."""

import math
from typing import cast

import cv2
import numpy as np

from tracker.arrays import Bytes, Floats, Plane
from tracker.background.gaussian import GAIN_ROWS, Gaussians
from tracker.kernel import kernel, subkernel
from tracker.picture import Picture

TILES = 8
SAMPLES_ACROSS = 40
BINS_PER_LOG = 100
BINS = 500
"""Gains from a twelfth to twelve times."""
WINDOW = np.bartlett(15)[1:-1]
LIKE_THE_LIGHT = 0.06
"""A pixel whose log gain is further than this from its tile's shows an object, and not the light."""


class Light:
    """A smooth field of gains: the picture's commonest, and on top of it each tile's own gradual change."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.gain = np.ones((math.ceil(shape[0] / GAIN_ROWS), shape[1]), np.float32)
        self._local = np.zeros((TILES, TILES))

    def measure(self, luma: Bytes, mean: Plane, pace: Bytes) -> float:
        """Update `gain` from the pixels that may be learned, and return the commonest."""
        overall = _measure_gains(luma, mean, pace, self._local, np.zeros(BINS), np.zeros((2, TILES, TILES)))
        cv2.resize(np.exp(overall + self._local).astype(np.float32), self.gain.shape[::-1], self.gain)
        return math.exp(overall)


def has_switched_colour(picture: Picture, model: Gaussians) -> bool:
    """Whether the camera has gone from colour to infrared, or back."""
    now, before = picture.chroma[:, ::16, ::16].std(), model.chroma[:, ::16, ::16].std()
    return bool(max(now, before) > 4 * min(now, before) + 2)


def relit(mean: Plane, plane: Bytes, seen: Bytes) -> Plane:
    """The new picture where the scene is `seen`; elsewhere the old mean, changed as the rest has."""
    where = seen[::4, ::4] > 0
    if not where.any():
        return mean
    old, new = mean[::4, ::4][where], plane[::4, ::4][where].astype(np.float32)
    slope = np.mean((old - old.mean()) * (new - new.mean())) / (old.var() + 1)
    guess = (new.mean() + slope * (mean - old.mean())).astype(np.float32)
    # A lamp lights unevenly, so the guess is mended by what it gets wrong nearby.
    weight, reach = (seen > 0).astype(np.float32), (len(mean) // 8 | 1,) * 2
    nearby = cv2.blur((plane - guess) * weight, reach) / (cv2.blur(weight, reach) + 1e-3)
    return cast(Plane, np.where(seen > 0, plane, guess + nearby).astype(np.float32))


@kernel
def _measure_gains(
    luma: Bytes, mean: Plane, pace: Bytes, local: Floats, votes: Floats, sums: Floats
) -> float:
    """Return the log gain of the whole picture, and move each tile's `local` one toward its pixels'."""
    height, width = luma.shape
    step = max(width // SAMPLES_ACROSS, 1)
    samples, count = np.empty(((height // step + 1) * (width // step + 1), 3)), 0
    for y in range(step // 2, height, step):
        row = y * TILES // height
        for x in range(step // 2, width, step):
            now, before = luma[y, x] - 16.0, mean[y, x] - 16.0
            if pace[y, x] == 0 or min(now, before) < 6 or max(now, before) > 215:
                continue
            column = x * TILES // width
            change, weight = math.log(now / before) - local[row, column], min(before / 60, 1.0)
            votes[max(0, min(int(change * BINS_PER_LOG + BINS / 2 + 0.5), BINS - 1))] += weight
            samples[count, 0], samples[count, 1], samples[count, 2] = change, weight, row * TILES + column
            count += 1
    overall = _commonest(votes)
    for sample in range(count):
        change, tile = samples[sample, 0] - overall, int(samples[sample, 2])
        weight = samples[sample, 1] * max(1 - (change / (2 * LIKE_THE_LIGHT)) ** 2, 0.0)
        sums[0, tile // TILES, tile % TILES] += weight * change
        sums[1, tile // TILES, tile % TILES] += weight
    doubt = 0.15 * (height / step) * (width / step) / TILES**2
    for row in range(TILES):
        for column in range(TILES):
            agreeing = sums[1, row, column]
            local[row, column] += (sums[0, row, column] - 0.1 * doubt * local[row, column]) / (
                agreeing + doubt
            )
    return overall


@subkernel
def _commonest(votes: Floats) -> float:
    """The centre of mass of the fullest stretch of the histogram."""
    most, fullest = 10.0, -1
    for start in range(BINS - len(WINDOW) + 1):
        mass = 0.0
        for offset in range(len(WINDOW)):
            mass += votes[start + offset] * WINDOW[offset]
        if mass > most:
            most, fullest = mass, start
    if fullest < 0:
        return 0.0
    centre = 0.0
    for offset in range(len(WINDOW)):
        centre += votes[fullest + offset] * WINDOW[offset] * (fullest + offset) / most
    return (centre - BINS / 2) / BINS_PER_LOG
