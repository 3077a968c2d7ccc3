"""Filters run in batches give what they would one by one."""

import numpy as np
import pytest
from filterpy.kalman import KalmanFilter

from tracker.tracking import kalman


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
    kalman.update(states, covariances, measurements, errors)
    assert states == pytest.approx(np.array([single.x for single in filters]))
    assert covariances == pytest.approx(np.array([single.P for single in filters]))
