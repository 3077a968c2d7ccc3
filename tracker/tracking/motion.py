"""A Kalman filter for each contour's pose: steady walking on the ground, at a size that perspective dictates."""

import numpy as np
from filterpy import kalman

from tracker._tune import T
from tracker.arrays import Floats
from tracker.tracking.figures import Figures
from tracker.tracking.scale import Scale

X, FEET, WIDTH, HEIGHT, SPEED_X, SPEED_Y = range(6)
POSE = np.eye(4, 6)
SMALLEST_SIDE = 2.0


def start(figures: Figures) -> None:
    """Give newborn contours their uncertainty: the place is roughly known, the speed not at all."""
    person, thing = (0.05, 0.05, 0.04, 0.07, 0.9, 0.35), (0.1, 0.1, 0.1, 0.1, 1.5, 1.5)
    deviations = np.where(figures.is_person[:, None], person, thing) * figures.sizes[:, None]
    figures.covariance = deviations[:, :, None] ** 2 * np.eye(6)


def predict(figures: Figures, scale: Scale | None, agility: float, elapsed: float) -> None:
    count, state, people = len(figures), figures.state, figures.is_person
    transition = np.tile(np.eye(6), (count, 1, 1))
    transition[:, X, SPEED_X] = transition[:, FEET, SPEED_Y] = elapsed
    settling = np.zeros((count, 6))
    if scale is not None:
        # Height follows the feet, and drifts toward the likely one; so does the width.
        likely = scale.height_at(state[:, X], state[:, FEET])
        growth = elapsed * people * (likely > scale.least_height / 2)
        transition[:, HEIGHT, SPEED_X:] = growth[:, None] * scale.plane[:2]
        transition[:, WIDTH, SPEED_X:] = scale.aspect * transition[:, HEIGHT, SPEED_X:]
        for side, usual, seconds in (
            (WIDTH, scale.aspect * state[:, HEIGHT], T.get("tw", 0.5)),
            (HEIGHT, likely, T.get("th", 2.0)),
        ):
            share = people * -np.expm1(-elapsed / seconds)
            transition[:, side, side] -= share
            settling[:, side] = share * usual

    # Seen from the side, steps toward the camera are foreshortened.
    person = (
        T.get("qx", 0.03),
        T.get("qy", 0.02),
        T.get("qw", 0.04),
        T.get("qh", 0.04),
        agility,
        T.get("fore", 0.35) * agility,
    )
    thing = (0.15, 0.15, 0.3, 0.3, agility, agility)
    diffusion = (np.where(people[:, None], person, thing) * figures.sizes[:, None]) ** 2
    if scale is not None and T.get("geo", 1):
        diffusion[people, SPEED_Y] = diffusion[people, SPEED_X] * np.clip(T.get("geo", 1) * likely[people] / (scale.plane[1] * scale.picture_width + 1e-9), 0.05, 1) ** 2
    transition[:, SPEED_Y, SPEED_Y] = np.where(people, np.exp(-elapsed / T.get("tvy", 3.0)), 1)
    transition[:, SPEED_X, SPEED_X] = np.where(people, np.exp(-elapsed / T.get("tvx", 30.0)), 1)
    noise = diffusion[:, :, None] * np.eye(6) * elapsed
    for place, speed in ((X, SPEED_X), (FEET, SPEED_Y)):
        noise[:, place, place] += diffusion[:, speed] * elapsed**3 / 3
        noise[:, place, speed] = noise[:, speed, place] = diffusion[:, speed] * elapsed**2 / 2
    for k in range(count):
        state[k], figures.covariance[k] = kalman.predict(
            state[k], figures.covariance[k], transition[k], noise[k]
        )
    state += settling
    np.maximum(state[:, WIDTH:SPEED_X], SMALLEST_SIDE, out=state[:, WIDTH:SPEED_X])


def correct(figures: Figures, fitted: Floats, information: Floats) -> None:
    """Take in poses that were `fitted` under the predicted prior, with the `information` that the picture added.

    The prior must not count twice, so the filter is given the measurement that would lead to the fitted pose.
    """
    state, covariance = figures.state, figures.covariance
    noise = np.linalg.inv(information + np.eye(4) * (1e-2 / figures.sizes**2)[:, None, None])
    step = np.linalg.solve(covariance[:, :4, :4], (fitted - state[:, :4])[:, :, None])
    measured = fitted + (noise @ step)[:, :, 0]
    for k in range(len(figures)):
        state[k], covariance[k] = kalman.update(state[k], covariance[k], measured[k], noise[k], POSE)
    np.maximum(state[:, WIDTH:SPEED_X], SMALLEST_SIDE, out=state[:, WIDTH:SPEED_X])
