"""Filters run in batches give what they would one by one."""

import numpy as np
import pytest
from filterpy.kalman import KalmanFilter

from tracker.tracking import kalman


def update(states, covariances, measurements, errors):
    """As the tracker does: first the measured entries, by their precisions, then the rest."""
    prior, evidence = np.linalg.inv(covariances[:, :4, :4]), np.linalg.inv(errors)
    known = np.linalg.solve(
        prior + evidence, prior @ states[:, :4, None] + evidence @ measurements[..., None]
    )
    kalman.condition(states, covariances, known[..., 0], prior, prior + evidence)


def test_rounding_does_not_build_up_over_a_long_life():
    single, states, covariances = KalmanFilter(6, 4), np.zeros((1, 6)), np.eye(6)[None]
    single.F[[0, 1, 2, 3], [4, 5, 5, 5]], single.Q, single.H = 0.04, 0.01 * np.eye(6), np.eye(4, 6)
    for measurement in np.random.default_rng(0).normal(size=(3000, 4)):
        single.predict()
        single.update(measurement)
        kalman.predict(states, covariances, single.F[None], single.Q[None], np.zeros((1, 6)))
        update(states, covariances, measurement[None], single.R[None])
    assert covariances[0] == pytest.approx(single.P, abs=1e-9)
    assert states[0] == pytest.approx(single.x[:, 0], abs=1e-9)


@pytest.mark.parametrize("count", [1, kalman.BATCH, 2 * kalman.BATCH + 3])
def test_a_batch_is_so_many_separate_filters(count):
    random = np.random.default_rng(count)
    states, drifts = random.normal(size=(2, count, 6))
    transitions, roots = random.normal(size=(count, 6, 6)), random.normal(size=(3, count, 6, 6))
    covariances, noises, errors = roots @ roots.swapaxes(2, 3) + np.eye(6)
    measurements, errors = random.normal(size=(count, 4)), errors[:, :4, :4]
    filters = [KalmanFilter(6, 4) for _ in range(count)]
    for k, single in enumerate(filters):
        single.x, single.P = states[k].copy(), covariances[k].copy()
        single.predict(drifts[k], np.eye(6), transitions[k], noises[k])
        single.update(measurements[k], errors[k], np.eye(4, 6))

    kalman.predict(states, covariances, transitions, noises, drifts)
    update(states, covariances, measurements, errors)
    assert states == pytest.approx(np.array([single.x for single in filters]))
    assert covariances == pytest.approx(np.array([single.P for single in filters]))
