"""Slow, literal versions of the level sets' kernels. They share no code with them.

`psi` is a whole plane, `band` a list of (row, column), and past the edge a plane repeats its last value.
"""

import math

import numpy as np

SIDES = ((0, -1), (0, 1), (-1, 0), (1, 0))


def at(plane, y, x):
    return plane[min(max(y, 0), plane.shape[0] - 1), min(max(x, 0), plane.shape[1] - 1)].astype(float)


def diffuse(picture, steps, contrast):
    """Perona and Malik's four-neighbour scheme on a (channels, height, width) picture."""
    picture = picture.transpose(1, 2, 0).astype(float)
    for _ in range(steps):
        before = picture.copy()
        for y, x in np.ndindex(picture.shape[:2]):
            for dy, dx in SIDES:
                difference = at(before, y + dy, x + dx) - before[y, x]
                picture[y, x] += 0.2 * difference / (1 + (np.linalg.norm(difference) / contrast) ** 2)
    return picture.transpose(2, 0, 1)


def edge_stopping(picture, contrast):
    picture = picture.transpose(1, 2, 0)
    phi = np.empty(picture.shape[:2])
    for y, x in np.ndindex(phi.shape):
        gradient = [
            at(picture, y, x + 1) - at(picture, y, x - 1),
            at(picture, y + 1, x) - at(picture, y - 1, x),
        ]
        phi[y, x] = 1 / (1 + np.linalg.norm(gradient) / 2 / contrast)
    return phi


def reinitialise(levels, half_width):
    """ψ as a distance near the zero level, and the set of the band's pixels."""
    front = {}
    for y, x in np.ndindex(levels.shape):
        here, slopes, crossed = at(levels, y, x), [], False
        for dy, dx in ((0, 1), (1, 0)):
            pair = at(levels, y - dy, x - dx), at(levels, y + dy, x + dx)
            across = [abs(other - here) for other in pair if (other > 0) != (here > 0)]
            slopes.append(max([abs(pair[1] - pair[0]) / 2, *across]))
            crossed = crossed or bool(across)
        if crossed:
            front[y, x] = abs(here) / math.hypot(*slopes)

    distances = dict(front)
    for y, x in np.ndindex(levels.shape):
        left, right, up, down = (front.get((y + dy, x + dx), math.inf) for dy, dx in SIDES)
        a, b = sorted([min(left, right), min(up, down)])
        if (y, x) not in front and a < math.inf:
            distances[y, x] = a + 1 if b - a >= 1 else (a + b + math.sqrt(2 - (a - b) ** 2)) / 2

    psi = np.where(levels > 0, 1.0, -1.0)
    for pixel, distance in distances.items():
        psi[pixel] *= min(distance / half_width, 1)
    return psi, set(distances)


def gradient_term(psi, y, x, phi, v, epsilon):
    """φ·(v + εκ)·|∇ψ| at one pixel, by Sethian's scheme."""

    def near(dy, dx):
        return at(psi, y + dy, x + dx)

    back_x, forth_x = near(0, 0) - near(0, -1), near(0, 1) - near(0, 0)
    back_y, forth_y = near(0, 0) - near(-1, 0), near(1, 0) - near(0, 0)
    plus = math.hypot(max(back_x, 0), min(forth_x, 0), max(back_y, 0), min(forth_y, 0))
    minus = math.hypot(max(forth_x, 0), min(back_x, 0), max(forth_y, 0), min(back_y, 0))

    dx, dy = (back_x + forth_x) / 2, (back_y + forth_y) / 2
    dxx, dyy = forth_x - back_x, forth_y - back_y
    dxy = (near(1, 1) - near(1, -1) - near(-1, 1) + near(-1, -1)) / 4
    if dx == dy == 0:
        bend = (dxx + dyy) / 2
    else:
        bend = (dxx * dy**2 - 2 * dx * dy * dxy + dyy * dx**2) / (dx**2 + dy**2)
    return max(phi * v, 0) * minus + min(phi * v, 0) * plus + phi * epsilon * bend


def geometric_step(psi, band, phi, f, *, time_step, alpha, v, epsilon, gamma, beta):
    """Equation (5)."""
    following = psi.astype(float)
    for y, x in band:
        delta = beta / (math.pi * (psi[y, x] ** 2 + beta**2))
        gradient = gradient_term(psi, y, x, phi[y, x], v, epsilon)
        following[y, x] += time_step * (alpha * gradient + (1 - alpha) * gamma * delta * f[y, x])
    return following.clip(-1, 1)


def bridge_gaps(evidence, reach):
    """A closing by a column, with nothing beyond the edge."""
    closed = evidence
    for choose in (np.max, np.min):
        padded = np.pad(closed, ((reach, reach), (0, 0)))
        closed = np.array([choose(padded[y : y + 2 * reach + 1], axis=0) for y in range(len(evidence))])
    return np.maximum(closed, evidence)


def crossings(inside):
    """The points halfway between a pixel inside and a neighbour that is not."""
    padded = np.pad(inside, 1)
    return {
        (x + (1 + dx) / 2, y + (1 + dy) / 2)
        for y, x in np.argwhere(inside).tolist()
        for dy, dx in SIDES
        if not padded[y + 1 + dy, x + 1 + dx]
    }


def compare_histograms(picture, inside, doubt, bins):
    """The log ratio at each pixel of two Parzen estimates, each summed pixel by pixel."""
    values = picture.reshape(len(picture), -1).T.astype(float)
    widths = np.maximum(values.std(axis=0) * 6, 96) / bins
    cells = np.floor(((values - values.mean(axis=0)) / widths + bins / 2).clip(0, bins - 1))

    def nearness(some, others):
        return np.exp(-0.5 * (((some[:, None] - others) * 20 / bins) ** 2).sum(axis=2))

    everywhere = np.array(list(np.ndindex((bins,) * len(picture))))
    within, without = (
        nearness(cells, cells[side]).sum(axis=1) / nearness(everywhere, cells[side]).sum()
        for side in (inside.ravel(), ~inside.ravel())
    )
    floor = 0.02 * (within + without)
    return np.tanh((np.log((within + floor) / (without + floor)) - doubt) / 3).reshape(inside.shape)


def filter_particles(state, motion, measurement, draws):
    """One pixel's next state: each particle is predicted (7), weighed (§5.2) and averaged (29) in turn."""
    particles, weights = [], []
    for noise in draws:
        particle = min(max(state + motion, -1), 1) + noise
        if -1 <= particle <= 1:
            agrees = (particle > state) == (measurement > 0)
            particles.append(particle)
            weights.append(math.exp(abs(measurement) if agrees else -abs(measurement)))
    return np.average(particles, weights=weights)
