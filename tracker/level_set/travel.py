"""A curve's whole way, from a rough shape to rest, under a region term that stays as it is."""

import math

import numpy as np

from tracker.arrays import Bytes, Plane
from tracker.level_set.band import Curve
from tracker.level_set.crop import resized
from tracker.level_set.diffusion import edge_stopping
from tracker.level_set.flow import Flow

EDGE_CONTRAST = 25.0
"""The gradient at which φ is a half. It is higher than for a still, which is diffused first."""

STRIDE = 1.3
"""The pixels that a round on the smaller copy covers, at the least, over textured ground."""

DETAIL = 2
"""Rounds in which the curve takes in what the smaller copy lacked."""


def travel(flow: Flow, start: Bytes, luma: Plane, region: Plane, distance: float, rounds: int) -> Plane:
    """ψ, once a curve round the ones of `start` has gone up to `distance` pixels, and settled for `rounds`.

    It travels on a copy of half the size, where it is half as long and each step counts double.
    """
    edges = edge_stopping(luma[None], EDGE_CONTRAST)
    height, width = region.shape
    half = math.ceil(width / 2), math.ceil(height / 2)
    levels = resized(start - np.float32(0.5), half)
    # The curve starts clear of the picture's edge: the gap between two legs may be open only there.
    levels[0] = levels[-1] = levels[:, 0] = levels[:, -1] = -0.5
    curve = Curve(levels)
    flow.approach(curve, resized(edges, half), resized(region, half), math.ceil(distance / STRIDE))
    curve = Curve(resized(curve.psi, (width, height)))
    flow.approach(curve, edges, region, DETAIL)
    curve.reinitialise()
    flow.evolve(curve, edges, region, rounds)
    return curve.psi
