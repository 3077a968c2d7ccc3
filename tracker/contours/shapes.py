"""Sets of contours: making, choosing and joining them, and keeping their points evenly spaced.

A contour that runs anticlockwise has inward normals. It fits objects of the opposite polarity.
"""

import math
from collections.abc import Sequence

import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.contours.model import MOST_POINTS, Snakes
from tracker.kernel import kernel

FEWEST_POINTS = 12
ELLIPSE_POINTS = 32
ALL_POINTS = 150_000
"""Contours are padded to one length, so the more of them there are, the shorter that must be."""


def room_for(contours: int, length: float) -> int:
    """How many points to leave room for, when the longest of so many contours has this length in pixels."""
    return int(np.clip(min(length / 2, ALL_POINTS / max(contours, 1)), 2 * ELLIPSE_POINTS, MOST_POINTS))


def make_snakes(points: Floats, closed: bool) -> Snakes:
    """Contours of equal proportions, with room to grow. σ is set when they are annealed."""
    contours, count, _ = points.shape
    lengths = np.hypot(*np.diff(points, axis=1).T).sum(axis=0)
    padded = _widen(points, room_for(contours, lengths.max(initial=0)))
    snakes = Snakes.of(padded, np.ones(contours), lengths / (count - 1))
    snakes.counts[:], snakes.closed[:] = count, closed
    return snakes


def make_circles(centres: Floats, radii: Floats, closed: bool) -> Snakes:
    """A negative radius gives an anticlockwise circle."""
    angles = np.sign(radii)[:, None] * np.linspace(0, 2 * np.pi, ELLIPSE_POINTS, endpoint=False)
    offsets = np.abs(radii)[:, None, None] * np.stack([np.cos(angles), np.sin(angles)], axis=2)
    return make_snakes(centres[:, None] + offsets, closed)


def take(snakes: Snakes, chosen: Indices | Flags) -> Snakes:
    """Copies of some of the contours."""
    *rows, proportions = snakes
    return Snakes._make(
        [*(row[chosen] for row in rows), np.append(proportions[:-1][chosen], proportions[-1])]
    )


def join(groups: Sequence[Snakes]) -> Snakes:
    """All the contours, with equal proportions."""
    room = max(group.points.shape[1] for group in groups)
    *fields, _ = zip(*groups, strict=True)
    rows = [np.concatenate([_widen(array, room) for array in arrays]) for arrays in fields]
    return Snakes._make([*rows, np.full(len(rows[0]) + 1, 1 / (len(rows[0]) + 1))])


def _widen(array: np.ndarray, room: int) -> np.ndarray:
    """Pad an array that has a column for each point."""
    if array.ndim == 1 or array.shape[1] >= room:
        return array
    padded = np.zeros((len(array), room, *array.shape[2:]), array.dtype)
    padded[:, : array.shape[1]] = array
    return padded


@kernel
def boxes_and_areas(snakes: Snakes) -> tuple[Floats, Floats, Floats]:
    """Each contour's top left and bottom right corners, and its area, which is negative if anticlockwise."""
    points, contours = snakes.points, len(snakes.counts)
    low, high, areas = np.empty((contours, 2)), np.empty((contours, 2)), np.empty(contours)
    for k in range(contours):
        left = right = x = points[k, snakes.counts[k] - 1, 0]
        top = bottom = y = points[k, snakes.counts[k] - 1, 1]
        area = 0.0
        for i in range(snakes.counts[k]):
            area += (x * points[k, i, 1] - y * points[k, i, 0]) / 2
            x, y = points[k, i, 0], points[k, i, 1]
            left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
        low[k, 0], low[k, 1], high[k, 0], high[k, 1], areas[k] = left, top, right, bottom, area
    return low, high, areas


def outlines(snakes: Snakes) -> list[Floats]:
    return [points[:count].copy() for points, count in zip(snakes.points, snakes.counts, strict=True)]


def radii(snakes: Snakes) -> Floats:
    """The radius of a circle as long as each contour, once its points are evenly spaced."""
    return np.asarray(snakes.counts * snakes.spacing / (2 * np.pi))


@kernel
def respace(snakes: Snakes, spacing: float, most: int) -> None:
    """Insert and delete points to keep them `spacing` apart (section 2), and note the spacing reached."""
    points = snakes.points
    old = np.empty((points.shape[1] + 1, 3))  # x, y and the distance along the contour
    for k in range(len(snakes.counts)):
        is_open = 0 if snakes.closed[k] else 1
        sides = snakes.counts[k] - is_open
        length = 0.0
        for i in range(sides + 1):
            old[i, 0], old[i, 1] = points[k, i % snakes.counts[k], 0], points[k, i % snakes.counts[k], 1]
            if i > 0:
                length += math.hypot(old[i, 0] - old[i - 1, 0], old[i, 1] - old[i - 1, 1]) + 1e-6
            old[i, 2] = length
        count = min(max(int(length / spacing + 0.5) + is_open, FEWEST_POINTS), most, points.shape[1])
        snakes.counts[k], snakes.spacing[k] = count, length / (count - is_open)
        side = 0
        for i in range(count):
            while side < sides - 1 and old[side + 1, 2] < i * snakes.spacing[k]:
                side += 1
            share = (i * snakes.spacing[k] - old[side, 2]) / (old[side + 1, 2] - old[side, 2])
            for axis in range(2):
                points[k, i, axis] = old[side, axis] + share * (old[side + 1, axis] - old[side, axis])


def untangle(snakes: Snakes, beneath: Indices, starts: Indices) -> None:
    """Put the points of each contour that lies on one chain in that chain's order.

    Without normals an elastic net ties knots, as between a pair of legs. `beneath` is the edge point under
    each point, or −1, and `starts` where each chain begins.
    """
    for k, edges in enumerate(beneath):
        anchored = np.flatnonzero(edges >= 0)
        chain = np.searchsorted(starts, edges[anchored], side="right")
        on_it = anchored[chain == np.bincount(chain, minlength=1).argmax()]
        if len(on_it) >= max(0.9 * len(anchored), FEWEST_POINTS):
            snakes.points[k, : len(on_it)] = snakes.points[k, on_it[np.argsort(edges[on_it], kind="stable")]]
            snakes.counts[k] = len(on_it)


@kernel
def remember_ellipses(snakes: Snakes, roundness: float) -> None:
    """Set each remembered shape to the ellipse with the contour's moments, made rounder by a share."""
    points = snakes.points
    for k in range(len(snakes.counts)):
        count = snakes.counts[k]
        area = mean_x = mean_y = xx = xy = yy = 0.0
        for i in range(count):
            ax, ay = points[k, i - 1 if i else count - 1, 0], points[k, i - 1 if i else count - 1, 1]
            bx, by = points[k, i, 0], points[k, i, 1]
            cross = ax * by - bx * ay
            area += cross / 2
            mean_x += cross * (ax + bx) / 6
            mean_y += cross * (ay + by) / 6
            xx += cross * (ax * ax + ax * bx + bx * bx) / 12
            yy += cross * (ay * ay + ay * by + by * by) / 12
            xy += cross * (2 * ax * ay + ax * by + bx * ay + 2 * bx * by) / 24
        if abs(area) < 1:
            area, mean_x, mean_y = 1.0, points[k, 0, 0], points[k, 0, 1]
        mean_x, mean_y = mean_x / area, mean_y / area
        xx, yy, xy = xx / area - mean_x**2, yy / area - mean_y**2, xy / area - mean_x * mean_y
        if abs(area) <= 1 or xx <= 0 or xx * yy <= xy * xy:  # collapsed, or crossing itself
            xx, yy, xy = 1.0, 1.0, 0.0
        xx, yy, xy = xx + roundness * (yy - xx) / 2, yy + roundness * (xx - yy) / 2, (1 - roundness) * xy
        # The polygon through the ellipse's points must keep the area, or each fit would shrink it.
        size = abs(area) / (count / 2 * math.sin(2 * math.pi / count)) * math.sqrt(xx * yy - xy * xy)
        for i in range(count):
            dx, dy = points[k, i, 0] - mean_x, points[k, i, 1] - mean_y
            scale = math.sqrt(size / (yy * dx * dx - 2 * xy * dx * dy + xx * dy * dy + 1e-9))
            snakes.remembered[k, i, 0], snakes.remembered[k, i, 1] = mean_x + scale * dx, mean_y + scale * dy
