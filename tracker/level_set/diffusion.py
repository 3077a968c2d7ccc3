"""Preparing a picture for the curve. Pictures are (channels, height, width), in grey levels."""

import numpy as np

from tracker.arrays import Plane
from tracker.kernel import kernel, subkernel

EDGE_CONTRAST = 10.0
"""The gradient, in grey levels a pixel, at which φ is a half."""


def diffuse(picture: Plane, steps: int, contrast: float) -> Plane:
    """Perona and Malik's anisotropic diffusion: smooth differences below `contrast`, and keep larger ones.

    All channels share one conductance, 1 / (1 + (‖ΔI‖ / contrast)²), so that their edges stay together.
    """
    current = np.array(picture, np.float32, order="C")
    following = np.empty_like(current)
    for _ in range(steps):
        _diffusion_step(current, contrast, following)
        current, following = following, current
    return current


def typical_difference(picture: Plane) -> float:
    """The median ‖ΔI‖ between neighbours, which measures the noise: edges are too few to move it."""
    rows = picture[:, :: max(picture.shape[1] // 32, 1)]
    differences = np.linalg.norm(np.diff(rows), axis=0)
    return float(np.median(differences)) if differences.size else 0.0


@kernel
def edge_stopping(picture: Plane, contrast: float) -> Plane:
    """φ = 1 / (1 + ‖∇I‖) of (4), with the gradient in units of `contrast`."""
    channels, height, width = picture.shape
    edges = np.zeros((height, width), np.float32)
    scale = np.float32(0.5 / contrast)
    for y in range(height):
        row = edges[y]
        for channel in range(channels):
            here = picture[channel, y]
            above, below = picture[channel, max(y - 1, 0)], picture[channel, min(y + 1, height - 1)]
            for x in range(width):
                row[x] += (below[x] - above[x]) ** 2
            for x in range(width - 2):
                row[x + 1] += (here[x + 2] - here[x]) ** 2
            row[0] += (here[min(1, width - 1)] - here[0]) ** 2
            row[-1] += (here[-1] - here[max(width - 2, 0)]) ** 2
        for x in range(width):
            row[x] = np.float32(1) / (np.float32(1) + scale * np.sqrt(row[x]))
    return edges


@kernel
def _diffusion_step(picture: Plane, contrast: float, result: Plane) -> None:
    channels, height, width = picture.shape
    conductance = np.empty(width, np.float32)
    for channel in range(channels):
        for y in range(height):
            for x in range(width):
                result[channel, y, x] = picture[channel, y, x]
    for y in range(height):
        _exchange(picture, y, 0, 1, contrast, conductance, result)
        if y + 1 < height:
            _exchange(picture, y, 1, 0, contrast, conductance, result)


@subkernel
def _exchange(
    picture: Plane, y: int, down: int, right: int, contrast: float, conductance: Plane, result: Plane
) -> None:
    """Let each pixel of a row trade with its neighbour in one direction."""
    channels, _, width = picture.shape
    count, scale = width - right, np.float32(1 / contrast**2)
    for x in range(count):
        conductance[x] = 1
    for channel in range(channels):
        here, there = picture[channel, y], picture[channel, y + down, right:]
        for x in range(count):
            conductance[x] += scale * (there[x] - here[x]) ** 2
    for x in range(count):
        conductance[x] = np.float32(0.2) / conductance[x]
    for channel in range(channels):
        here, there = picture[channel, y], picture[channel, y + down, right:]
        gains, loses = result[channel, y], result[channel, y + down, right:]
        for x in range(count):
            gains[x] += conductance[x] * (there[x] - here[x])
        for x in range(count):
            loses[x] -= conductance[x] * (there[x] - here[x])
