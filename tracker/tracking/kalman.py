"""Many small, independent Kalman filters."""

from functools import lru_cache

import numpy as np
from filterpy import kalman

from tracker.arrays import Floats, Indices

BATCH = 6
"""filterpy's cost is nearly all per call, so this many go in as one filter with block-diagonal matrices."""


def predict(states: Floats, covariances: Floats, transitions: Floats, noises: Floats, drifts: Floats) -> None:
    """Step states (K, n) and their covariances (K, n, n) forward, in place."""
    count, entries = states.shape
    batches, places = -(-count // BATCH), _places(count, entries)
    joined = np.zeros((3, batches, BATCH * entries, BATCH * entries))
    for matrices, blocks in zip(joined.reshape(3, -1), (covariances, transitions, noises), strict=True):
        matrices[places] = blocks
    vectors = np.zeros((2, batches * BATCH, entries))
    vectors[0, :count], vectors[1, :count] = states, drifts
    x, u = vectors.reshape(2, batches, BATCH * entries)
    p, f, q = joined[0], joined[1], joined[2]
    for batch in range(batches):
        x[batch], p[batch] = kalman.predict(x[batch], p[batch], f[batch], q[batch], u[batch])
    states[:], covariances[:] = vectors[0, :count], p.take(places)


def condition(states: Floats, covariances: Floats, known: Floats, prior: Floats, posterior: Floats) -> None:
    """Finish, in place, an update that has been done for the first m entries of each state.

    They have become `known` (K, m), and their precision (K, m, m) has gone from `prior` to `posterior`.
    The other entries follow as far as they were correlated with those.
    """
    m = known.shape[1]
    gain = covariances[:, :, :m] @ prior
    states += (gain @ (known - states[:, :m])[:, :, None])[:, :, 0]
    covariances -= gain @ (covariances[:, :m, :m] - np.linalg.inv(posterior)) @ gain.swapaxes(1, 2)


@lru_cache(maxsize=64)
def _places(count: int, entries: int) -> Indices:
    """Where each entry of the blocks lies in the joined matrices, flattened."""
    block, row, column = np.indices((count, entries, entries))
    return np.asarray(((block * entries + row) * BATCH + block % BATCH) * entries + column)
