"""Many small, independent Kalman filters, run by filterpy a batch at a time.

Its cost is nearly all per call, so each batch goes in as one filter with block-diagonal matrices.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from tracker.arrays import Floats, Indices

BATCH = 8


def predict(states: Floats, covariances: Floats, transitions: Floats, noises: Floats, drifts: Floats) -> None:
    """Step states (K, n) and their covariances (K, n, n) forward, in place."""
    from filterpy import kalman  # takes half a second, which settings and --help shouldn't wait for

    for batch in _batches(len(states)):
        matrices = _joined(covariances[batch]), _joined(transitions[batch]), _joined(noises[batch])
        state, covariance = kalman.predict(states[batch].ravel(), *matrices, drifts[batch].ravel())
        _split(state, covariance, states[batch], covariances[batch])


def update(states: Floats, covariances: Floats, measurements: Floats, noises: Floats) -> None:
    """Take in measurements (K, m) of the first m entries of each state, in place."""
    from filterpy import kalman

    for batch in _batches(len(states)):
        measured = measurements[batch]
        reading = _reading(*measured.shape, states.shape[1])
        state, covariance = kalman.update(
            states[batch].ravel(),
            _joined(covariances[batch]),
            measured.ravel(),
            _joined(noises[batch]),
            reading,
        )
        _split(state, covariance, states[batch], covariances[batch])


def _batches(count: int) -> Iterator[slice]:
    return (slice(start, start + BATCH) for start in range(0, count, BATCH))


def _joined(blocks: Floats) -> Floats:
    count, rows, columns = blocks.shape
    joined = np.zeros((count * rows, count * columns))
    joined.put(_places(count, rows, columns), blocks)
    return joined


def _split(state: Floats, covariance: Floats, states: Floats, covariances: Floats) -> None:
    states[:] = state.reshape(states.shape)
    covariances[:] = covariance.take(_places(*covariances.shape))


@cache
def _places(count: int, rows: int, columns: int) -> Indices:
    """Where each entry of the blocks lies in the joined matrix, flattened."""
    block, row, column = np.indices((count, rows, columns))
    return np.asarray((block * rows + row) * count * columns + block * columns + column)


@cache
def _reading(count: int, measured: int, entries: int) -> Floats:
    return _joined(np.tile(np.eye(measured, entries), (count, 1, 1)))
