"""Where in the unexplained foreground one more person would fit."""

from typing import NamedTuple

import numpy as np

from tracker.arrays import Bytes, Floats, Plane
from tracker.background.foreground import Foreground
from tracker.kernel import kernel
from tracker.tracking.fitting import Fit
from tracker.tracking.regions import FILLED, Owners
from tracker.tracking.scale import Scale
from tracker.tracking.shapes import COLUMNS, ROWS

STATURES = (0.86, 1.0, 1.14)
STEP = 0.06
"""Between the places tried, in heights."""
OVERRUN_COST = 0.3
LEAST_NEW = 0.4
MOST_EMPTY_PER_NEW = 0.7
MOST_OVERRUN = 0.6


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
        """The pixels that it would explain, less those where it should show and doesn't, up to a factor."""
        return float((self.new - self.empty - OVERRUN_COST * self.overrun) * self.pose[3] ** 2)


class Ground(NamedTuple):
    """The foreground, and who explains it apart from one contour that is set aside."""

    mask: Bytes
    blind: Bytes
    cover: Bytes
    owners: Owners
    set_aside: int
    weights: Plane


def best_vacancy(
    foreground: Foreground, fit: Fit, scale: Scale, box: Floats, set_aside: int = -2
) -> Vacancy | None:
    """The person who would gain most in `box`, if one has a head, feet and enough of their own there."""
    best = np.zeros(7)
    _search(_ground(foreground, fit, scale, set_aside), scale, box, best)
    new, empty, overrun = best[4:].tolist()
    is_person = new >= LEAST_NEW and empty <= MOST_EMPTY_PER_NEW * new and overrun < MOST_OVERRUN
    return Vacancy(best[:4], new, empty, overrun) if is_person else None


def judge(foreground: Foreground, fit: Fit, scale: Scale, pose: Floats, set_aside: int) -> Vacancy:
    return Vacancy(pose, *_judge(_ground(foreground, fit, scale, set_aside), *pose.tolist()))


def _ground(foreground: Foreground, fit: Fit, scale: Scale, set_aside: int) -> Ground:
    weights = scale.occupancy**2 * (scale.occupancy >= FILLED)
    return Ground(
        foreground.mask,
        foreground.blind,
        fit.cover,
        fit.owners,
        set_aside + 1,
        weights / (weights.sum() + np.float32(1e-6)),
    )


@kernel
def _search(ground: Ground, scale: Scale, box: Floats, best: Floats) -> None:
    left, top, right, bottom, plane = box[0], box[1], box[2], box[3], scale.plane
    most, feet = 0.0, top
    while feet < bottom + 2 * len(ground.mask):
        likely = plane[0] * (left + right) / 2 + plane[1] * feet + plane[2]
        step = max(STEP * max(likely, scale.least_height), 1.0)
        if feet > bottom + 0.6 * likely:
            break
        for column in range(
            int((right - left) / step) + 1 if likely > scale.least_height and feet > top + 0.4 * likely else 0
        ):
            x = left + column * step
            for stature in STATURES:
                height = stature * max(plane[0] * x + plane[1] * feet + plane[2], scale.least_height)
                new, empty, overrun = _judge(ground, x, feet, scale.aspect * height, height)
                gain = (new - empty - OVERRUN_COST * overrun - abs(stature - 1)) * height * likely
                if gain > most:
                    most = gain
                    best[0], best[1], best[2], best[3] = x, feet, scale.aspect * height, height
                    best[4], best[5], best[6] = new, empty, overrun
                if new < 0.2:
                    break
        feet += step


@kernel
def _judge(ground: Ground, x: float, feet: float, width: float, height: float) -> tuple[float, float, float]:
    mask, blind, cover, owners, set_aside, weights = ground
    new = empty = overrun = 0.0
    for row in range(-2, ROWS + 2):
        y = feet + ((row + 0.5) / ROWS - 1) * height
        if not 0 <= y < mask.shape[0]:
            continue
        for column in range(COLUMNS):
            at = x + ((column + 0.5) / COLUMNS - 0.5) * width
            if not 0 <= at < mask.shape[1]:
                continue
            pixel = np.uint32(np.int32(y)), np.uint32(np.int32(at))
            is_new = (mask[pixel] > 0) & (cover[pixel] <= (owners[pixel] == set_aside))
            if 0 <= row < ROWS:
                new += weights[row, column] * is_new
                empty += weights[row, column] * ((mask[pixel] | blind[pixel]) == 0)
            else:
                overrun += is_new / (2 * COLUMNS)
        if empty > 0.45:
            break
    return new, empty, overrun
