"""A Kalman filter for each contour's pose: steady walking, at the size that perspective dictates."""

import math

import numpy as np

from tracker.arrays import Flags, Floats
from tracker.kernel import kernel
from tracker.tracking import kalman
from tracker.tracking.figures import Figures
from tracker.tracking.scale import Scale

X, FEET, WIDTH, HEIGHT, SPEED_X, SPEED_Y = range(6)
SMALLEST_SIDE = 2.0

# Deviations of the state in units of a figure's size: at birth, and as they grow over a second.
NEW_PERSON, NEW_THING = (0.05, 0.05, 0.04, 0.07, 0.9, 0.3), (0.1, 0.1, 0.1, 0.1, 1.5, 1.5)
PERSON_WOBBLE, THING_WOBBLE = (0.02, 0.015, 0.035, 0.03), (0.15, 0.15, 0.3, 0.3)
# Time constants, in seconds.
WIDTH_SETTLES, HEIGHT_SETTLES, APPROACH_FADES = 0.5, 3.0, 3.0


def start(figures: Figures) -> None:
    """Give newborn contours their uncertainty: the place is roughly known, the speed not at all."""
    deviations = np.where(figures.is_person[:, None], NEW_PERSON, NEW_THING) * figures.sizes[:, None]
    figures.covariance = deviations[:, :, None] ** 2 * np.eye(6)


def predict(figures: Figures, scale: Scale | None, agility: float, elapsed: float) -> None:
    state, covariance = figures.state, figures.covariance
    transition, noise, drift = np.zeros(covariance.shape), np.zeros(covariance.shape), np.zeros(state.shape)
    _walk(figures.is_person, figures.sizes, agility, elapsed, transition, noise)
    if scale is not None:
        _keep_in_perspective(state, figures.is_person, scale, elapsed, transition, noise, drift)
    kalman.predict(state, covariance, transition, noise, drift)
    _keep_sizeable(state)


def correct(figures: Figures, fitted: Floats, precision: Floats, information: Floats) -> None:
    """Take in poses that were `fitted` under the predicted `precision` plus the picture's `information`."""
    kalman.condition(figures.state, figures.covariance, fitted, precision, 1.00001 * precision + information)
    _keep_sizeable(figures.state)


@kernel
def _keep_sizeable(state: Floats) -> None:
    for k in range(len(state)):
        for side in (WIDTH, HEIGHT):
            state[k, side] = max(state[k, side], SMALLEST_SIDE)


@kernel
def _walk(
    is_person: Flags, sizes: Floats, agility: float, elapsed: float, transition: Floats, noise: Floats
) -> None:
    """Constant velocity with random acceleration, and a box that wobbles."""
    for k in range(len(sizes)):
        wobble = PERSON_WOBBLE if is_person[k] else THING_WOBBLE
        for side in range(4):
            transition[k, side, side] = 1
            noise[k, side, side] = (wobble[side] * sizes[k]) ** 2 * elapsed
        acceleration = (agility * sizes[k]) ** 2
        for place in (X, FEET):
            speed = place + SPEED_X
            transition[k, speed, speed], transition[k, place, speed] = 1, elapsed
            noise[k, place, place] += acceleration * elapsed**3 / 3
            noise[k, place, speed] = noise[k, speed, place] = acceleration * elapsed**2 / 2
            noise[k, speed, speed] = acceleration * elapsed


@kernel
def _keep_in_perspective(
    state: Floats,
    is_person: Flags,
    scale: Scale,
    elapsed: float,
    transition: Floats,
    noise: Floats,
    drift: Floats,
) -> None:
    """A person's size follows their feet and drifts to the likely one. Steps in depth are foreshortened."""
    plane = scale.plane
    for k in range(len(state)):
        if not is_person[k]:
            continue
        likely = max(plane[0] * state[k, X] + plane[1] * state[k, FEET] + plane[2], scale.least_height / 2)
        for side, usual, seconds in (
            (WIDTH, scale.aspect * state[k, HEIGHT], WIDTH_SETTLES),
            (HEIGHT, likely, HEIGHT_SETTLES),
        ):
            transition[k, side, side] = math.exp(-elapsed / seconds)
            drift[k, side] = (1 - transition[k, side, side]) * usual
            for axis in range(2):
                transition[k, side, SPEED_X + axis] = (
                    elapsed * plane[axis] * (scale.aspect if side == WIDTH else 1.0)
                )
        transition[k, SPEED_Y, SPEED_Y] = math.exp(-elapsed / APPROACH_FADES)
        lost = 1 - max(0.05, min(scale.foreshortening * likely, 1.0)) ** 2
        noise[k, FEET, FEET] -= lost * noise[k, SPEED_Y, SPEED_Y] * elapsed**2 / 3
        for row, column in ((FEET, SPEED_Y), (SPEED_Y, FEET), (SPEED_Y, SPEED_Y)):
            noise[k, row, column] *= 1 - lost
