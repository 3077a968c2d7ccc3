"""Slow, obvious versions of the kernels for borders, strokes and contours. They share no code with them.

Equation numbers are Silveira and Marques's. The other stages are in the `naive_*` files beside this one.
"""

from itertools import groupby

import numpy as np


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def normals(line, closed=True, span=1):
    """To the left of the way from the point `span` before to the one `span` after."""
    padded = np.pad(line, ((span, span), (0, 0)), "wrap" if closed else "edge")
    return unit(padded[2 * span :] - padded[: -2 * span])[:, ::-1] * (1, -1)


def area(ring):
    x, y = ring.T
    return np.sum(x * np.roll(y, -1) - np.roll(x, -1) * y) / 2


def resampled(line, shares):
    """The points at these shares of the way along an open line."""
    along = np.append(0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum())
    return np.column_stack([np.interp(shares * along[-1], along, axis) for axis in line.T])


def border_strokes(pixels, outward, spacing, shape):
    """Evenly chosen points of one border, in fours, broken wherever they are on the picture's edge."""
    count = int(len(pixels) / spacing)
    chosen = np.arange(count) * len(pixels) // count
    inner = np.pad(np.ones(np.subtract(shape, 2), bool), 1)
    runs = [list(run) for kept, run in groupby(chosen, lambda n: inner[*pixels[n, ::-1]]) if kept]
    points = pixels + 0.5 + outward / 2
    return [points[run[first : first + 4]] for run in runs for first in range(0, len(run), 4)]


def chains(tails, heads, count):
    """Each link is made if its ends are free. The open chains, then the loops."""
    following = {}
    for tail, head in zip(tails, heads, strict=True):
        if tail not in following and head not in following.values():
            following[tail] = head
    found = []
    for item in sorted(range(count), key=lambda item: item in following.values()):
        if not any(item in chain for chain in found):
            found.append([item])
            while following.get(found[-1][-1], item) != item:
                found[-1].append(following[found[-1][-1]])
    return found


def edge_fits(line, closed, edges, slack, facing):
    """How well every edge point fits every point of a contour."""
    near = 1 - ((line[:, None] - edges.points) ** 2).sum(axis=2) / slack**2
    cosine, least = normals(line, closed) @ edges.normals.T, np.cos(np.radians(35))
    return near.clip(0) * (((cosine if facing else abs(cosine)) - least) / (1 - least)).clip(0)


def encloses(ring, points):
    """By the angle through which the ring turns round each point."""
    rays = (ring - np.asarray(points)[..., None, :]) @ (1, 1j)
    return abs(np.angle(np.roll(rays, -1, axis=-1) / rays).sum(axis=-1)) > np.pi


class Mixture:
    """Component-wise EM with every stroke weighed against every contour, in double precision."""

    def __init__(self, snakes, strokes, alignment):
        self.snakes, self.alignment = snakes._make(array.copy() for array in snakes), alignment
        self.lines = [line[:count] for line, count in zip(self.snakes.points, snakes.counts, strict=True)]
        self.strokes = [
            (strokes.points[first:end], strokes.normals[first:end])
            for first, end in zip(strokes.starts, strokes.starts[1:], strict=False)
        ]
        self.outlier = np.exp(strokes.outlier_log_likelihood)
        self.likelihoods = np.array([self.likelihood(k) for k in range(len(self.lines))])

    def densities(self, k, points, outward):
        """N(y; x, σ²I) for each edge point and contour point, less where their normals differ."""
        line, variance = self.lines[k], self.snakes.sigma[k] ** 2
        gauss = np.exp(-((points[:, None] - line) ** 2).sum(axis=2) / (2 * variance)) / (2 * np.pi * variance)
        if outward.any():
            gauss *= np.exp(self.alignment * (outward @ normals(line, self.snakes.closed[k]).T - 1))
        return gauss * ~self.snakes.hidden[k, : len(line)]

    def likelihood(self, k):
        """Eq. 4."""
        return [self.densities(k, *stroke).mean(axis=1).prod() for stroke in self.strokes]

    def weights(self):
        """Eq. 12."""
        joint = self.snakes.proportions[:, None] * np.vstack([self.likelihoods, self.outlier])
        return (joint / joint.sum(axis=0))[:-1]

    def expect(self, k):
        """Eq. 13, then the external force of eq. 16 and the mass of the edge points behind it."""
        self.likelihoods[k] = self.likelihood(k)
        weights = self.weights()[k]
        self.snakes.proportions[k] = weights.mean()
        force, mass = np.zeros_like(self.lines[k]), np.zeros(len(self.lines[k]))
        for weight, (points, outward) in zip(weights, self.strokes, strict=True):
            for point, density in zip(points, self.densities(k, points, outward), strict=True):
                phi = density / density.sum()
                force += weight * phi[:, None] * (point - self.lines[k])
                mass += weight * phi
        return force, mass

    def internal_force(self, k, gains):
        """Eq. 17 and the remembered shape, as the numerical slope of their energy."""
        line, closed = self.lines[k], self.snakes.closed[k]

        def sides(points):
            return np.diff(np.vstack([points, points[:1]]) if closed else points, axis=0)

        def energies(points):
            strain = points - self.snakes.remembered[k, : len(line)]
            stretch = np.linalg.norm(sides(points), axis=1) - self.snakes.spacing[k]
            springs = gains.tension * np.sum(stretch**2) + gains.memory * np.sum(strain**2) / 2
            return np.array([springs, gains.stiffness * np.sum(sides(strain) ** 2) / 4])

        force = np.zeros_like(line)
        for i, axis in np.ndindex(line.shape):
            nudge = np.zeros_like(line)
            nudge[i, axis] = 1e-4
            springs, bending = (energies(line - nudge) - energies(line + nudge)) / 2e-4
            force[i, axis] = springs + bending * (closed or 0 < i < len(line) - 1)
        return force

    def interaction_force(self, k, gains):
        """Eq. 18, cut off at three σ."""
        seen = [~hidden[: len(line)] for hidden, line in zip(self.snakes.hidden, self.lines, strict=True)]
        others = np.vstack([line[seen[m]] for m, line in enumerate(self.lines) if m != k])
        offsets = self.lines[k][:, None] - others
        distances = np.linalg.norm(offsets, axis=2) / (gains.interaction_range * self.snakes.spacing[k])
        phi = np.exp(-(distances**2) / 2) * (distances < 3) * seen[k][:, None]
        return gains.interaction * (phi[..., None] * offsets).sum(axis=1)

    def sweep(self, gains):
        """Eq. 15 for each contour in turn."""
        for k, line in enumerate(self.lines):
            force, mass = self.expect(k)
            force += self.internal_force(k, gains) + self.interaction_force(k, gains)
            step = force / (mass[:, None] + 4 * gains.tension + 1.5 * gains.stiffness + gains.memory + 0.05)
            limit = gains.max_step * self.snakes.spacing[k]
            line += step * limit / np.linalg.norm(step, axis=1, keepdims=True).clip(limit)
        self.snakes.proportions[-1] = max(1 - self.snakes.proportions[:-1].sum(), 0.01)

    def sweep_poses(self, poses):
        """Weighted least squares on the distances along the normals: each pose, and its information."""
        for k, line in enumerate(self.lines):
            force, mass = self.expect(k)
            outward, shape = normals(line, self.snakes.closed[k]), poses.shapes[k, : len(line)]
            slopes = np.hstack([outward, outward * shape])
            weighted = slopes.T * poses.edge_precision[k] / mass.clip(1)
            information, prior = weighted * mass @ slopes, poses.prior_precision[k]
            pull = weighted @ (outward * force).sum(axis=1) + prior @ (poses.prior[k] - poses.values[k])
            pose = poses.values[k] + np.linalg.solve(information + prior, pull)
            line[:] = pose[:2] + shape * pose[2:]
            yield pose, information
