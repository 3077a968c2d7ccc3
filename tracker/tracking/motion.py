"""A Kalman filter for each contour's pose: steady walking, at the size that perspective suggests."""

import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.kernel import kernel
from tracker.proposals.model import Proposals
from tracker.scale.prior import Scale
from tracker.shapes import TO_BOX
from tracker.tracking import kalman
from tracker.tracking.state import Contours

X, FEET, WIDTH, HEIGHT, SPEED_X, SPEED_Y = range(6)
SMALLEST_SIDE = 2.0

# Deviations of the state in units of a contour's size: at birth, and as they grow over a second.
NEW_PERSON, NEW_THING = (0.05, 0.05, 0.04, 0.07, 0.9, 0.3), (0.1, 0.1, 0.1, 0.1, 1.5, 1.5)
PERSON_WOBBLE, THING_WOBBLE = (0.03, 0.02, 0.02, 0.02), (0.15, 0.15, 0.3, 0.3)
# Time constants, in seconds, under a scale that is fully trusted.
WIDTH_SETTLES, HEIGHT_SETTLES, APPROACH_FADES = 1.0, 12.0, 4.0
FURTHEST_PULL = 1.3
"""A child is drawn toward at most this many times their height."""
FLATTEST = 0.05
"""The least that a step in depth moves the feet, against a step sideways."""
PROPOSAL_DOUBT, CONTACT_DOUBT = 0.57, 1.7
"""Times the deviations that a proposal states: always, and on top of that for a contour in full contact."""


def start(contours: Contours) -> None:
    """Give newborn contours their uncertainty: the place is roughly known, the speed not at all."""
    deviations = np.where(contours.is_upright[:, None], NEW_PERSON, NEW_THING) * contours.sizes[:, None]
    contours.covariance = deviations[:, :, None] ** 2 * np.eye(6)


def predict(contours: Contours, scale: Scale, agility: float, elapsed: float) -> None:
    state, covariance, is_upright = contours.state, contours.covariance, contours.is_upright
    transition, noise, drift = np.zeros(covariance.shape), np.zeros(covariance.shape), np.zeros(state.shape)
    wobble = np.where((is_upright | contours.is_camouflaged)[:, None], PERSON_WOBBLE, THING_WOBBLE)
    _walk(wobble, contours.sizes, agility, elapsed, transition, noise)
    settling = elapsed * scale.trust / np.array([WIDTH_SETTLES, HEIGHT_SETTLES, APPROACH_FADES])
    _keep_in_perspective(
        state,
        is_upright & ~contours.is_camouflaged,
        scale,
        scale.trust,
        elapsed,
        np.exp(-settling),
        transition,
        noise,
        drift,
    )
    kalman.predict(state, covariance, transition, noise, drift)
    _keep_sizeable(state)


def correct(contours: Contours, fitted: Floats, precision: Floats, information: Floats) -> None:
    """Take in poses that were `fitted` under the predicted `precision` plus the picture's `information`."""
    kalman.condition(
        contours.state, contours.covariance, fitted, precision, 1.00001 * precision + information
    )
    _keep_sizeable(contours.state)


def correct_by_proposals(
    contours: Contours, matched: Indices, proposals: Proposals, clearness: Floats
) -> None:
    """A doubtful proposal counts as a vague one. So does one in a huddle, where the contours know better."""
    deviations = proposals.deviations * (PROPOSAL_DOUBT + CONTACT_DOUBT * (1 - clearness))[:, None]
    state, covariance = contours.state[matched], contours.covariance[matched]
    weighted = TO_BOX * (proposals.chances[:, None] / deviations**2)[:, None]
    errors = (proposals.boxes - state[:, :4] @ TO_BOX)[:, :, None]
    prior = np.asarray(np.linalg.inv(covariance[:, :4, :4]), np.float64)
    posterior = prior + weighted @ TO_BOX.T
    poses = state[:, :4] + np.linalg.solve(posterior, weighted @ errors)[:, :, 0]
    kalman.condition(state, covariance, poses, prior, posterior)
    _keep_sizeable(state)
    contours.state[matched], contours.covariance[matched] = state, covariance


@kernel
def _keep_sizeable(state: Floats) -> None:
    for k in range(len(state)):
        for side in (WIDTH, HEIGHT):
            state[k, side] = max(state[k, side], SMALLEST_SIDE)


@kernel
def _walk(
    wobble: Floats, sizes: Floats, agility: float, elapsed: float, transition: Floats, noise: Floats
) -> None:
    """Constant velocity with random acceleration, and a box that wobbles."""
    for k in range(len(sizes)):
        for side in range(4):
            transition[k, side, side] = 1
            noise[k, side, side] = (wobble[k, side] * sizes[k]) ** 2 * elapsed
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
    is_upright: Flags,
    scale: Scale,
    trust: float,
    elapsed: float,
    kept: Floats,
    transition: Floats,
    noise: Floats,
    drift: Floats,
) -> None:
    """A person's size follows their feet and drifts to the likely one. Steps in depth are foreshortened."""
    plane = scale.plane
    for k in range(len(state)):
        if not is_upright[k]:
            continue
        height = state[k, HEIGHT]
        likely = plane[0] * state[k, X] + plane[1] * state[k, FEET] + plane[2]
        likely = max(height / FURTHEST_PULL, min(likely, FURTHEST_PULL * height))
        for side, usual in ((WIDTH, scale.aspect * height), (HEIGHT, likely)):
            transition[k, side, side] = kept[side - WIDTH]
            drift[k, side] = (1 - kept[side - WIDTH]) * usual
            for axis in range(2):
                transition[k, side, SPEED_X + axis] = trust * elapsed * plane[axis] * state[k, side] / height
        transition[k, SPEED_Y, SPEED_Y] = kept[2]
        lost = trust * (1 - max(FLATTEST, min(scale.foreshortening * height, 1.0)) ** 2)
        noise[k, FEET, FEET] -= lost * noise[k, SPEED_Y, SPEED_Y] * elapsed**2 / 3
        for row, column in ((FEET, SPEED_Y), (SPEED_Y, FEET), (SPEED_Y, SPEED_Y)):
            noise[k, row, column] *= 1 - lost
