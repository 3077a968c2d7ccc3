"""Slow, obvious versions of the tracking kernels. They share no code with them."""

import numpy as np

from tests.naive import encloses


def on_line(times, weights, values, time, sigma, ridge):
    """A ridge regression of the values on time."""
    leads = (times - time) / sigma
    weights = weights * np.exp(-(leads**2) / 2)
    weights /= weights.sum()
    design = np.column_stack([np.ones_like(leads), leads])
    return np.linalg.solve(design.T * weights @ design + np.diag([0, ridge]), design.T * weights @ values)[0]


def predicted(state, covariance, wobble, size, agility, elapsed, settling, scale=None):
    """One contour a step later. With a scale, it is an upright person."""
    transition, drift, pushed = np.eye(6), np.zeros(6), np.array([1.0, 1.0])
    transition[[0, 1], [4, 5]] = elapsed
    if scale is not None:
        height, trust = state[3], scale.trust
        likely = np.clip(scale.plane @ (*state[:2], 1), height / 1.3, height * 1.3)
        kept = np.exp(-elapsed * scale.trust / np.array(settling))
        transition[[2, 3, 5], [2, 3, 5]] = kept
        transition[2:4, 4:] = trust * elapsed * np.outer(state[2:4] / height, scale.plane[:2])
        drift[2:4] = (1 - kept[:2]) * (scale.aspect * height, likely)
        pushed[1] = np.sqrt(1 - trust + trust * np.clip(scale.foreshortening * height, 0.05, 1) ** 2)
    noise = np.diag([*(np.multiply(wobble, size) ** 2 * elapsed), 0, 0])
    white = [[elapsed**3 / 3, elapsed**2 / 2], [elapsed**2 / 2, elapsed]]
    noise[np.ix_([0, 1, 4, 5], [0, 1, 4, 5])] += np.kron(white, np.diag((agility * size * pushed) ** 2))
    return transition @ state + drift, transition @ covariance @ transition.T + noise


def painted(rings, order, counted, shape):
    """The nearest convex ring over each pixel's centre, from 1, and how many of the `counted` are there."""
    centres = np.moveaxis(np.indices(shape)[::-1], 0, 2) + 0.5
    inside = np.array([encloses(rings[k], centres) for k in order])
    return np.where(inside.any(axis=0), order[inside.argmax(axis=0)] + 1, 0), inside[counted[order]].sum(
        axis=0
    )


def cells(pose, shape, rows=range(18)):
    """Each cell of a box that is in the picture, with the pixel at its centre."""
    x, feet, width, height = pose
    for row in rows:
        for column in range(8):
            at = feet - height + (row + 0.5) * height / 18, x - width / 2 + (column + 0.5) * width / 8
            if 0 <= at[0] < shape[0] and 0 <= at[1] < shape[1]:
                yield (row, column), (int(at[0]), int(at[1]))


def colour(view, pixel):
    return np.array([view.luma[pixel], *view.chroma[:, pixel[0] // 2, pixel[1] // 2]], float)


def _weights(occupancy):
    weights = np.where(occupancy >= 0.3, occupancy**2, 0)
    return weights / weights.sum()


def shares(view, occupancy, pose, k, order, is_counted, owners, cover):
    """In the picture, in sight, filled, and its alone."""
    nearer = order[: list(order).index(k)] + 1
    in_sight = ~np.isin(owners, nearer) & ((view.mask == 1) | (view.blind == 0))
    filled = in_sight & (view.mask == 1)
    alone = filled & ((cover == 0) | ((cover == 1) & (owners == k + 1) & is_counted))
    weights = _weights(occupancy)
    return sum(
        weights[cell] * np.array([1, in_sight[pixel], filled[pixel], alone[pixel]])
        for cell, pixel in cells(pose, cover.shape)
    )


def remembered(view, colours, pose, is_owned, cover, elapsed, memory):
    colours = colours.astype(float)
    for cell, pixel in cells(pose, cover.shape):
        if is_owned[pixel] and view.mask[pixel] and elapsed:
            step = elapsed if cover[pixel] <= 1 else elapsed / 5
            age = min(colours[cell][3] + step, memory)
            colours[cell] = *((colours[cell][:3] * (age - step) + colour(view, pixel) * step) / age), age
    return colours


def claims(weights, sources, blobs):
    """From every contour's weight on every stroke: owners, holds and alone."""
    holds = weights @ (sources[:, None] == np.arange(blobs)) > 1.5
    alone = np.array([mine.any() and holds[:, mine].sum() == mine.sum() for mine in holds])
    return np.where(weights.max(axis=0) > 0.5, weights.argmax(axis=0), -1), holds, alone
