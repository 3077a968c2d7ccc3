"""Component-wise EM: contours compete for strokes (Silveira and Marques, section 3.1).

A sweep gives each contour in turn one E-step and one M-step. `sweep` deforms it under the three forces;
`sweep_poses` moves it as a whole. The kernels call each other, and so share this file.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from tracker.arrays import Floats, Indices, Plane
from tracker.contours.model import MOST_POINTS, Gains, Pairs, Poses, Snakes, Strokes
from tracker.kernel import kernel, subkernel

UNREACHABLE = 1e9
"""An energy so high that the point takes no share of an edge point that any other can have."""
LEAST_PROPORTION = 1e-9
DAMPING = 0.05
RUN = 16
"""Consecutive strokes lie near each other, so one box rules out this many at a time."""


_ROW = MOST_POINTS + 16  # rows a whole page apart would compete for the same place in the cache
_SCRATCH = np.dtype(
    [
        ("contour", np.float32, (5, _ROW)),  # x, y, the normal's x and y, and the energy of being hidden
        ("phi", np.float32, (_ROW,)),
        ("stroke_pull", np.float32, (3, _ROW)),
        ("pull", np.float32, (3, _ROW)),  # Σ wφ(y − x) in x and y, and Σ wφ: the sums of eq. 16
    ]
)

Scratch: TypeAlias = Any
"""Working rows for one contour, a column a point. Single precision and a fixed layout let loops vectorise."""


def make_scratch(snakes: Snakes) -> Scratch:
    if snakes.points.shape[1] > MOST_POINTS:
        raise ValueError(f"a contour may have {MOST_POINTS} points, not {snakes.points.shape[1]}")
    return np.empty(1, _SCRATCH)[0]


def pair_up(snakes: Snakes, strokes: Strokes, reach: Floats) -> Pairs:
    """Pair each contour with the strokes whose boxes come within `reach` (K,) of its own."""
    starts, links = np.zeros(len(reach) + 1, np.int64), np.empty((3, 4 * len(strokes.starts)), np.int64)
    while (count := _link(snakes, strokes, reach, starts, links)) > links.shape[1]:
        links = np.empty((3, count), np.int64)
    weight = np.zeros(count)
    return Pairs(starts, links[0, :count], links[1, :count], links[2, :count], weight - np.inf, weight)


@kernel
def associate(snakes: Snakes, strokes: Strokes, pairs: Pairs, alignment: float, scratch: Scratch) -> None:
    """The E-step for every contour, moving none. Call it before the first sweep, and for final weights.

    `alignment` is the concentration κ of a factor exp(κ(cos θ − 1)) on the angle between normals.
    """
    for k in range(len(snakes.counts)):
        _expect(k, snakes, strokes, pairs, alignment, scratch)
    for pair in range(len(pairs.weight)):
        pairs.weight[pair] = _weight(pair, snakes, strokes, pairs)


@kernel
def sweep(
    snakes: Snakes, strokes: Strokes, pairs: Pairs, alignment: float, gains: Gains, scratch: Scratch
) -> float:
    """Deform each contour in turn. Returns the furthest that any point moved."""
    boxes = np.empty((len(snakes.counts), 4))
    for k in range(len(boxes)):
        _bound(snakes.points[k, : snakes.counts[k]], boxes, k)
    furthest = 0.0
    for k in range(len(snakes.counts)):
        _expect(k, snakes, strokes, pairs, alignment, scratch)
        _update_proportion(k, snakes, strokes, pairs)
        if gains.interaction != 0:
            _add_interaction_force(k, snakes, boxes, gains, scratch.pull)
        furthest = max(furthest, _maximise(k, snakes, gains, scratch))
        _bound(snakes.points[k, : snakes.counts[k]], boxes, k)
    _update_outlier_proportion(snakes)
    return furthest


@kernel
def sweep_poses(
    snakes: Snakes, strokes: Strokes, pairs: Pairs, alignment: float, poses: Poses, scratch: Scratch
) -> None:
    """Move and stretch each contour in turn, keeping its shape."""
    system = np.empty((4, 5))
    for k in range(len(snakes.counts)):
        _expect(k, snakes, strokes, pairs, alignment, scratch)
        _update_proportion(k, snakes, strokes, pairs)
        _maximise_pose(k, snakes, poses, scratch, system)
    _update_outlier_proportion(snakes)


# The E-step


@subkernel
def _expect(
    k: int, snakes: Snakes, strokes: Strokes, pairs: Pairs, alignment: float, scratch: Scratch
) -> None:
    """Weigh the strokes near contour k, and sum their pull on its points into `scratch.pull`."""
    count = snakes.counts[k]
    pull, stroke_pull = scratch.pull, scratch.stroke_pull
    _load(k, snakes, scratch.contour)
    for i in range(count):
        pull[0, i] = pull[1, i] = pull[2, i] = 0
    for pair in range(pairs.starts[k], pairs.starts[k + 1]):
        pairs.log_likelihood[pair] = _stroke_log_likelihood(
            pairs.stroke[pair], strokes, count, snakes.sigma[k], alignment, scratch
        )
        pairs.weight[pair] = _weight(pair, snakes, strokes, pairs)
        weight = np.float32(pairs.weight[pair])
        if weight > 1e-4:
            for row in range(3):
                for i in range(count):
                    pull[row, i] += weight * stroke_pull[row, i]


@subkernel
def _load(k: int, snakes: Snakes, contour: Plane) -> None:
    points = snakes.points
    for i in range(snakes.counts[k]):
        before, after = _neighbours(i, snakes.counts[k], snakes.closed[k])
        along_x = points[k, after, 0] - points[k, before, 0]
        along_y = points[k, after, 1] - points[k, before, 1]
        length = math.sqrt(along_x**2 + along_y**2) + 1e-9
        contour[0, i], contour[1, i] = points[k, i, 0], points[k, i, 1]
        contour[2, i], contour[3, i] = along_y / length, -along_x / length
        contour[4, i] = UNREACHABLE if snakes.hidden[k, i] else 0.0


@subkernel
def _stroke_log_likelihood(
    j: int, strokes: Strokes, count: int, sigma: float, alignment: float, scratch: Scratch
) -> float:
    """Eq. 4, in logs. Leaves the stroke's pull, with φ normalised over the contour, in `stroke_pull`."""
    contour, phi, pull = scratch.contour, scratch.phi, scratch.stroke_pull
    sharpness = np.float32(0.5 / sigma**2)
    for i in range(count):
        pull[0, i] = pull[1, i] = pull[2, i] = 0
    total, product = 0.0, 1.0
    for n in range(strokes.starts[j], strokes.starts[j + 1]):
        x, y = np.float32(strokes.points[n, 0]), np.float32(strokes.points[n, 1])
        normal_x = np.float32(alignment * strokes.normals[n, 0])
        normal_y = np.float32(alignment * strokes.normals[n, 1])
        aligned = np.float32(alignment if normal_x != 0 or normal_y != 0 else 0.0)
        least_bits = np.int32(2**31 - 1)
        for i in range(count):
            dx, dy = x - contour[0, i], y - contour[1, i]
            turn = aligned - normal_x * contour[2, i] - normal_y * contour[3, i]
            phi[i] = energy = abs(sharpness * (dx * dx + dy * dy) + turn + contour[4, i])
            # Positive floats sort as their bits do, and only an integer minimum vectorises.
            least_bits = min(least_bits, np.float32(energy).view(np.int32))
        least = np.int32(least_bits).view(np.float32)
        density = np.float32(0)
        for i in range(count):
            phi[i] = _decay(phi[i] - least)
            density += phi[i]
        share = np.float32(1) / density
        for i in range(count):
            pull[0, i] += share * phi[i] * (x - contour[0, i])
            pull[1, i] += share * phi[i] * (y - contour[1, i])
            pull[2, i] += share * phi[i]
        total, product = total - float(least), product * float(density)
        if product > 1e100:  # a logarithm costs as much as the rest, so take few
            total, product = total + math.log(product), 1.0
    return (
        total
        + math.log(product)
        - float(strokes.starts[j + 1] - strokes.starts[j]) * math.log(2 * math.pi * sigma**2 * count)
    )


@subkernel
def _decay(energy: np.float32) -> np.float32:
    """exp(−energy) as (1 − energy/64)⁶⁴, within 0.005. Unlike exp it vectorises."""
    value = np.float32(1) - min(energy, np.float32(24)) * np.float32(1 / 64)
    for _ in range(6):
        value *= value
    return value


@subkernel
def _weight(pair: int, snakes: Snakes, strokes: Strokes, pairs: Pairs) -> float:
    """Eq. 12, divided through by its numerator so that nothing underflows."""
    own = pairs.log_likelihood[pair]
    alpha = snakes.proportions
    outlier = strokes.outlier_log_likelihood[pairs.stroke[pair]]
    total = alpha[pairs.contour[pair]] + alpha[-1] * math.exp(min(outlier - own, 200.0))
    rival = pairs.rival[pair]
    while rival != pair:
        total += alpha[pairs.contour[rival]] * math.exp(min(pairs.log_likelihood[rival] - own, 200.0))
        rival = pairs.rival[rival]
    return float(alpha[pairs.contour[pair]] / total)


@subkernel
def _update_proportion(k: int, snakes: Snakes, strokes: Strokes, pairs: Pairs) -> None:
    """Eq. 13."""
    total = 0.0
    for pair in range(pairs.starts[k], pairs.starts[k + 1]):
        total += pairs.weight[pair]
    snakes.proportions[k] = max(total / max(len(strokes.starts) - 1, 1), LEAST_PROPORTION)


@subkernel
def _update_outlier_proportion(snakes: Snakes) -> None:
    """The outlier model has what the contours leave, but never so little that it cannot come back."""
    left = 1.0
    for k in range(len(snakes.counts)):
        left -= snakes.proportions[k]
    snakes.proportions[-1] = max(left, 0.01)


# The M-step


@subkernel
def _maximise(k: int, snakes: Snakes, gains: Gains, scratch: Scratch) -> float:
    """Eq. 15. Each point has a capped step, and its own gain: one over the strength of what acts on it."""
    count, pull = snakes.counts[k], scratch.pull
    restraint = 4 * gains.tension + 1.5 * gains.stiffness + gains.memory + DAMPING
    for i in range(count):
        force_x, force_y = _internal_force(k, i, snakes, gains)
        pull[0, i] += force_x
        pull[1, i] += force_y
    limit = gains.max_step * snakes.spacing[k]
    furthest = 0.0
    for i in range(count):
        gain = 1 / (pull[2, i] + restraint)
        step = gain * math.sqrt(pull[0, i] ** 2 + pull[1, i] ** 2)
        if step > limit:
            gain, step = gain * limit / step, limit
        snakes.points[k, i, 0] += gain * pull[0, i]
        snakes.points[k, i, 1] += gain * pull[1, i]
        furthest = max(furthest, step)
    return furthest


@subkernel
def _internal_force(k: int, i: int, snakes: Snakes, gains: Gains) -> tuple[float, float]:
    """The springs of eq. 17, and the resistance to leaving the remembered shape."""
    points, remembered = snakes.points, snakes.remembered
    force_x = gains.memory * (remembered[k, i, 0] - points[k, i, 0])
    force_y = gains.memory * (remembered[k, i, 1] - points[k, i, 1])
    before, after = _neighbours(i, snakes.counts[k], snakes.closed[k])
    bending = gains.stiffness / 2 if before != i and after != i else 0.0
    for other in (before, after):
        dx, dy = points[k, other, 0] - points[k, i, 0], points[k, other, 1] - points[k, i, 1]
        length = math.sqrt(dx * dx + dy * dy) + 1e-9
        spring = 2 * gains.tension * (length - snakes.spacing[k]) / length
        force_x += spring * dx + bending * (dx - remembered[k, other, 0] + remembered[k, i, 0])
        force_y += spring * dy + bending * (dy - remembered[k, other, 1] + remembered[k, i, 1])
    return force_x, force_y


@subkernel
def _add_interaction_force(k: int, snakes: Snakes, boxes: Floats, gains: Gains, pull: Plane) -> None:
    """Eq. 18, between points less than three of its σ apart."""
    points = snakes.points
    sigma = gains.interaction_range * snakes.spacing[k]
    reach = 3 * sigma
    for other in range(len(snakes.counts)):
        if other == k or not _boxes_meet(boxes, k, boxes, other, reach):
            continue
        for i in range(snakes.counts[k]):
            x, y = points[k, i, 0], points[k, i, 1]
            away = max(boxes[other, 0] - x, x - boxes[other, 2], boxes[other, 1] - y, y - boxes[other, 3])
            if away > reach or snakes.hidden[k, i]:
                continue
            for m in range(snakes.counts[other]):
                dx, dy = x - points[other, m, 0], y - points[other, m, 1]
                if dx * dx + dy * dy < reach**2 and not snakes.hidden[other, m]:
                    push = gains.interaction * math.exp(-(dx * dx + dy * dy) / (2 * sigma**2))
                    pull[0, i] += push * dx
                    pull[1, i] += push * dy


@subkernel
def _maximise_pose(k: int, snakes: Snakes, poses: Poses, scratch: Scratch, system: Floats) -> None:
    """One Gauss-Newton step on the external force along the normals, under the pose's Gaussian prior."""
    contour, pull, shapes, values = scratch.contour, scratch.pull, poses.shapes, poses.values
    for row in range(4):
        for column in range(5):
            system[row, column] = 0.0
    for i in range(snakes.counts[k]):
        normal_x, normal_y = np.float64(contour[2, i]), np.float64(contour[3, i])
        precision = poses.edge_precision[k] / max(pull[2, i], 1.0)
        slope = (normal_x, normal_y, normal_x * shapes[k, i, 0], normal_y * shapes[k, i, 1])
        for row in range(4):
            for column in range(4):
                system[row, column] += precision * pull[2, i] * slope[row] * slope[column]
            system[row, 4] += precision * slope[row] * (normal_x * pull[0, i] + normal_y * pull[1, i])
    for row in range(4):
        for column in range(4):
            poses.information[k, row, column] = system[row, column]
            system[row, column] += poses.prior_precision[k, row, column]
            system[row, 4] += poses.prior_precision[k, row, column] * (
                poses.prior[k, column] - values[k, column]
            )
    _eliminate(system)
    for row in range(4):
        values[k, row] += system[row, 4] / system[row, row]
    values[k, 2], values[k, 3] = max(values[k, 2], 1.0), max(values[k, 3], 1.0)
    for i in range(snakes.counts[k]):
        snakes.points[k, i, 0] = values[k, 0] + shapes[k, i, 0] * values[k, 2]
        snakes.points[k, i, 1] = values[k, 1] + shapes[k, i, 1] * values[k, 3]


@subkernel
def _eliminate(system: Floats) -> None:
    """Gauss-Jordan on a positive definite system; `np.linalg.solve` would take seconds to compile."""
    for pivot in range(len(system)):
        for row in range(len(system)):
            if row != pivot:
                factor = system[row, pivot] / system[pivot, pivot]
                for column in range(pivot, len(system) + 1):
                    system[row, column] -= factor * system[pivot, column]


# Who is near whom


@subkernel
def _neighbours(i: int, count: int, closed: bool) -> tuple[int, int]:
    """The points before and after i. The end of an open contour is its own neighbour."""
    before = i - 1 if i > 0 else (count - 1 if closed else i)
    after = i + 1 if i < count - 1 else (0 if closed else i)
    return before, after


@subkernel
def _bound(points: Floats, boxes: Floats, row: int) -> None:
    left = top = np.inf
    right = bottom = -np.inf
    for i in range(len(points)):
        left, right = min(left, points[i, 0]), max(right, points[i, 0])
        top, bottom = min(top, points[i, 1]), max(bottom, points[i, 1])
    boxes[row, 0], boxes[row, 1], boxes[row, 2], boxes[row, 3] = left, top, right, bottom


@subkernel
def _boxes_meet(boxes: Floats, a: int, others: Floats, b: int, margin: float) -> bool:
    return bool(
        (boxes[a, 0] - margin <= others[b, 2])
        & (others[b, 0] <= boxes[a, 2] + margin)
        & (boxes[a, 1] - margin <= others[b, 3])
        & (others[b, 1] <= boxes[a, 3] + margin)
    )


@kernel
def _link(snakes: Snakes, strokes: Strokes, reach: Floats, starts: Indices, links: Indices) -> int:
    """Count the pairs of boxes that meet and, where `links` has room, note contour, stroke and rival."""
    edges, total = strokes.starts, len(strokes.starts) - 1
    contours, boxes, runs = np.empty((len(reach), 4)), np.empty((total, 4)), np.empty((total, 4))
    last_pair = np.empty(total, np.int64)
    for j in range(total):
        _bound(strokes.points[edges[j] : edges[j + 1]], boxes, j)
        last_pair[j] = -1
    for first in range(0, total, RUN):
        _bound(strokes.points[edges[first] : edges[min(first + RUN, total)]], runs, first)
    count = 0
    for k in range(len(reach)):
        _bound(snakes.points[k, : snakes.counts[k]], contours, k)
        for first in range(0, total, RUN):
            if not _boxes_meet(contours, k, runs, first, reach[k]):
                continue
            for j in range(first, min(first + RUN, total)):
                if not _boxes_meet(contours, k, boxes, j, reach[k]):
                    continue
                if count < links.shape[1]:
                    links[0, count], links[1, count], links[2, count] = k, j, count
                    if last_pair[j] >= 0:
                        links[2, count], links[2, last_pair[j]] = links[2, last_pair[j]], count
                    last_pair[j] = count
                count += 1
        starts[k + 1] = count
    return count
