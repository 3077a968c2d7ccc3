"""Slow, obvious versions of the tracking kernels. They share no code with them."""

from itertools import groupby

import numpy as np

from tests.naive import encloses, normals


def smoothed_box(times, weights, boxes, time, sigma):
    """A ridge regression of the feet on time, and the mean size."""
    leads = (times - time) / sigma
    weights = weights * np.exp(-(leads**2) / 2)
    weights /= weights.sum()
    design = np.column_stack([np.ones_like(leads), leads])
    feet = boxes[:, :2] + boxes[:, 2:] * (0.5, 1)
    line = np.linalg.solve(design.T * weights @ design + np.diag([0, 0.05]), design.T * weights @ feet)
    size = weights @ boxes[:, 2:]
    return (*(line[0] - size * (0.5, 1)), *size)


def predicted(state, covariance, wobble, size, agility, elapsed, scale=None):
    """One figure a step later. With a scale, it is a person."""
    transition, drift, pushed = np.eye(6), np.zeros(6), np.array([1.0, 1.0])
    transition[[0, 1], [4, 5]] = elapsed
    if scale is not None:
        likely = max(scale.plane @ (*state[:2], 1), scale.least_height / 2)
        kept = np.exp(-elapsed / np.array([0.5, 3.0, 3.0]))
        transition[[2, 3, 5], [2, 3, 5]] = kept
        transition[2:4, 4:] = elapsed * np.outer([scale.aspect, 1], scale.plane[:2])
        drift[2:4] = (1 - kept[:2]) * (scale.aspect * state[3], likely)
        pushed[1] = np.clip(scale.foreshortening * likely, 0.05, 1)
    noise = np.diag([*(np.multiply(wobble, size) ** 2 * elapsed), 0, 0])
    white = [[elapsed**3 / 3, elapsed**2 / 2], [elapsed**2 / 2, elapsed]]
    noise[np.ix_([0, 1, 4, 5], [0, 1, 4, 5])] += np.kron(white, np.diag((agility * size * pushed) ** 2))
    return transition @ state + drift, transition @ covariance @ transition.T + noise


def painted(rings, order, shape):
    """The nearest convex ring over each pixel's centre, counted from 1, and how many are there."""
    centres = np.moveaxis(np.indices(shape)[::-1], 0, 2) + 0.5
    inside = np.array([encloses(rings[k], centres) for k in order])
    return np.where(inside.any(axis=0), order[inside.argmax(axis=0)] + 1, 0), inside.sum(axis=0)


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


def shares(view, occupancy, pose, k, order, owners, cover):
    """In the picture, in sight, filled, and its alone."""
    nearer = order[: list(order).index(k)] + 1
    in_sight = ~np.isin(owners, nearer) & ((view.mask == 1) | (view.blind == 0))
    filled = in_sight & (view.mask == 1)
    alone = filled & ((cover == 0) | ((cover == 1) & (owners == k + 1)))
    weights = _weights(occupancy)
    return sum(
        weights[cell] * np.array([1, in_sight[pixel], filled[pixel], alone[pixel]])
        for cell, pixel in cells(pose, cover.shape)
    )


def remembered(view, colours, pose, is_owned, cover, elapsed, memory):
    colours = colours.astype(float)
    for cell, pixel in cells(pose, cover.shape):
        if is_owned[pixel] and view.mask[pixel] and elapsed:
            step = elapsed if cover[pixel] == 1 else elapsed / 5
            age = min(colours[cell][3] + step, memory)
            colours[cell] = *((colours[cell][:3] * (age - step) + colour(view, pixel) * step) / age), age
    return colours


def vacancy(mask, blind, explained, occupancy, pose):
    """New, empty and overrun."""
    new, empty, weights = (mask == 1) & ~explained, (mask == 0) & (blind == 0), _weights(occupancy)
    body = list(cells(pose, mask.shape))
    return (
        sum(weights[cell] for cell, pixel in body if new[pixel]),
        sum(weights[cell] for cell, pixel in body if empty[pixel]),
        sum(new[pixel] for _, pixel in cells(pose, mask.shape, [-2, -1, 18, 19])) / 16,
    )


def inner_edges(ring, hidden, size, view):
    """The strongest edge across each point of a ring that is within foreground, in unbroken threes."""
    stride = max(0.016 * size, 1)

    def edge(point, normal, is_hidden):
        def pixel(step):
            return tuple((point + step * stride * normal).astype(int)[::-1])

        def contrast(step):
            across = abs(colour(view, pixel(step + 1)) - colour(view, pixel(step - 1)))
            return across @ (1, 2, 2) * (1 - 0.02 * step**2)

        room = min(*point, *(view.mask.shape[::-1] - point))
        if is_hidden or room < 5 * stride or not (view.mask[pixel(0)] and view.mask[pixel(5)]):
            return None
        step = max(range(-4, 5), key=contrast)
        return point + step * stride * normal if contrast(step) > 25 else None

    found = map(edge, ring, normals(ring), hidden)
    runs = [list(run) for missing, run in groupby(found, lambda point: point is None) if not missing]
    return [point for run in runs for point in run[: len(run) // 3 * 3]]


def claims(weights, sources, blobs):
    """From every contour's weight on every stroke: owners, unexplained, loose, holds and alone."""
    on_blob = sources[:, None] == np.arange(blobs)
    unexplained, holds = 1 - weights.sum(axis=0), weights @ on_blob > 1.5
    alone = np.array([mine.any() and holds[:, mine].sum() == mine.sum() for mine in holds])
    owners = np.where(weights.max(axis=0) > 0.5, weights.argmax(axis=0), -1)
    return owners, unexplained, unexplained @ on_blob, holds, alone


def verdict(figures, shares, smallest, time):
    """Who is seen, and who survives."""
    in_picture, in_sight, filled, its_own = shares.T
    known, plain = figures.id > 0, (filled > 0.14) & (filled > 0.45 * in_sight)
    seen = np.where(known, plain | ((its_own > 0.15) & (filled > 0.2 * in_sight)), plain & (its_own > 0.25))
    seen &= (figures.state[:, 2:4] >= (0.25 * smallest, 0.7 * smallest)).all(axis=1)
    patience = np.select([~known, in_sight < 0.6 * in_picture], [0.1, 1.5], 0.8)
    return seen, (seen | (time - figures.seen_at <= patience)) & (in_picture > 0.25)
