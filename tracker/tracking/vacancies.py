"""Where in the unexplained foreground one more person would fit."""

from typing import NamedTuple

import numpy as np

from tracker._tune import T
from tracker.arrays import Bytes, Floats, Plane
from tracker.kernel import kernel
from tracker.tracking.scale import Scale
from tracker.tracking.shapes import COLUMNS, ROWS

STATURES = (0.86, 1.0, 1.14)
STEP = 0.05
"""Between the places tried, in heights."""


class Vacancy(NamedTuple):
    pose: Floats
    new: float
    """The share of the silhouette that lies on unexplained foreground."""
    empty: float
    """The share that lies on the empty scene."""
    overrun: float
    """How much unexplained foreground goes on above the head and below the feet, from 0 to 2."""

    @property
    def gain(self) -> float:
        return float((self.new - T.get("be", 1.0) * self.empty - T.get("bo", 0.3) * self.overrun) * self.pose[3] ** 2)


def judge(mask: Bytes, cover: Bytes, scale: Scale, pose: Floats) -> Vacancy:
    weights = np.where(scale.occupancy > 0.3, scale.occupancy**2, np.float32(0))
    return Vacancy(pose, *_judge(mask, cover, weights / weights.sum(), *pose))


def best_vacancy(mask: Bytes, cover: Bytes, scale: Scale, box: Floats) -> Vacancy | None:
    """The person who would explain the most pixels in `box`, less those where they should show and don't."""
    best = np.zeros(7)
    weights = np.where(scale.occupancy > 0.3, scale.occupancy**2, np.float32(0))
    _search(
        mask,
        cover,
        weights / weights.sum(),
        scale.plane,
        scale.least_height,
        scale.aspect,
        box,
        best,
        T.get("be", 1.0),
        T.get("bo", 0.3),
    )
    return Vacancy(best[:4], *best[4:].tolist()) if best[3] else None


@kernel
def _search(
    mask: Bytes,
    cover: Bytes,
    weights: Plane,
    plane: Floats,
    least: float,
    aspect: float,
    box: Floats,
    best: Floats,
    be: float,
    bo: float,
) -> None:
    left, top, right, bottom = box[0], box[1], box[2], box[3]
    most = 0.0
    feet = top
    while feet < bottom + 2 * len(mask):
        likely = max(plane[0] * (left + right) / 2 + plane[1] * feet + plane[2], least)
        step = max(STEP * likely, 1.0)
        feet += step
        if feet > bottom + 0.6 * likely:
            break
        if feet - likely < top - 0.6 * likely or likely <= least:
            continue
        for column in range(int((right - left) / step) + 1):
            x = left + column * step
            for stature in STATURES:
                height = stature * max(plane[0] * x + plane[1] * feet + plane[2], least)
                new, empty, overrun = _judge(mask, cover, weights, x, feet, aspect * height, height)
                gain = (new - be * empty - bo * overrun - abs(stature - 1)) * height * likely
                if gain > most:
                    most = gain
                    for index, value in enumerate((x, feet, aspect * height, height, new, empty, overrun)):
                        best[index] = value


@kernel
def _judge(
    mask: Bytes, cover: Bytes, weights: Plane, x: float, feet: float, width: float, height: float
) -> tuple[float, float, float]:
    new = empty = overrun = 0.0
    for row in range(-2, ROWS + 2):
        y = feet + ((row + 0.5) / ROWS - 1) * height
        if not 0 <= y < mask.shape[0]:
            continue
        for column in range(COLUMNS):
            at = x + ((column + 0.5) / COLUMNS - 0.5) * width
            if not 0 <= at < mask.shape[1]:
                continue
            filled, covered = mask[np.uint64(y), np.uint64(at)] > 0, cover[np.uint64(y), np.uint64(at)] > 0
            if 0 <= row < ROWS:
                new += weights[row, column] * (filled and not covered)
                empty += weights[row, column] * (not filled)
            else:
                overrun += (filled and not covered) / (2 * COLUMNS)
        if empty > 0.45:
            return new, empty, overrun
    return new, empty, overrun
