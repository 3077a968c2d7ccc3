"""What the two methods share: the motion of the gradient term (6), and the rhythm of the evolution."""

import math
from abc import ABC, abstractmethod

import numpy as np

from tracker.arrays import Plane
from tracker.kernel import kernel
from tracker.level_set.band import Curve, Pixels
from tracker.level_set.settings import LevelSetSettings

STEPS_PER_ROUND = 3
"""About as many as the curve needs to cross its band, which is then rebuilt."""

AT_REST = 1
"""A curve that crosses no more pixels than this in a round has arrived."""


class Flow(ABC):
    """A way to move a curve under φ and f, which are planes of ψ's shape.

    φ, the `edges`, is 1 on flat ground and falls toward 0 on an edge. f, the `region`, lies in [−1, 1] and is
    positive where a pixel looks like the inside.
    """

    def __init__(self, settings: LevelSetSettings, speed: float) -> None:
        inflation, smoothing = settings.alpha * speed, settings.alpha * settings.smoothness
        attraction = (1 - settings.alpha) * settings.region_gain / math.pi
        # Δt is the longest stable step, so only the ratios of the three weights matter.
        time_step = 1 / max(abs(inflation) / 0.5, smoothing / 0.4, attraction / 0.4, 1e-9)
        self.inflation = time_step * inflation
        """Δt·α·v"""
        self.smoothing = time_step * smoothing
        """Δt·α·ε"""
        self.attraction = time_step * attraction
        """Δt·(1 − α)·γ·δ(0)"""

    def evolve(self, curve: Curve, edges: Plane, region: Plane, rounds: int) -> None:
        """Move the curve by up to the band's half-width in each round. Reinitialise it before going on."""
        for number in range(rounds):
            if number:
                curve.reinitialise()
            self._round(curve.psi, curve.band, edges, region)

    def approach(self, curve: Curve, edges: Plane, region: Plane, rounds: int) -> None:
        """`evolve` only where f disagrees with the curve, until that moves it no further.

        Most of a curve is soon in place, while its way up the gap between two legs is long.
        """
        for number in range(rounds):
            if number:
                curve.reinitialise()
            restless = _misplaced(curve.psi, curve.band, region)
            self._round(curve.psi, restless, edges, region)
            if len(_misplaced(curve.psi, restless, region)) >= len(restless) - AT_REST:
                return

    def _round(self, psi: Plane, band: Pixels, edges: Plane, region: Plane) -> None:
        motion, measurement = np.empty(len(band), np.float32), self.measure(band, edges, region)
        for _ in range(STEPS_PER_ROUND):
            gradient_term(psi, band, edges, self.inflation, self.smoothing, motion)
            self.step(psi, band, motion, measurement)

    @abstractmethod
    def measure(self, band: Pixels, edges: Plane, region: Plane) -> Plane:
        """The region information, in the form in which `step` uses it."""

    @abstractmethod
    def step(self, psi: Plane, band: Pixels, motion: Plane, measurement: Plane) -> None:
        """Advance ψ in the band, given each pixel's Δψ."""


@kernel
def _misplaced(psi: Plane, band: Pixels, region: Plane) -> Pixels:
    """The pixels of the band that f puts on the other side of the curve."""
    pixels, count = np.empty_like(band), 0
    for i in range(len(band)):
        y, x = band[i, 0], band[i, 1]
        pixels[count, 0], pixels[count, 1] = y, x
        count += (psi[y, x] > 0) != (region[y, x] > 0)
    return pixels[:count]


@kernel
def gradient_term(
    psi: Plane, band: Pixels, edges: Plane, inflation: float, smoothing: float, motion: Plane
) -> None:
    """Fill `motion` with Δψ = Δt·α·φ·(v + εκ)·|∇ψ| of (6) and (7), for each pixel of the band.

    The paper's (3) swaps ∇⁺ and ∇⁻ and leaves out κ. Here inflation takes ∇⁻ and shrinking ∇⁺.
    """
    height, width = psi.shape
    v, epsilon = np.float32(inflation), np.float32(smoothing)
    zero, half, direction = np.float32(0), np.float32(0.5), np.float32(1 if inflation > 0 else -1)
    for i in range(len(band)):
        y, x = band[i, 0], band[i, 1]
        up, down = np.uint64(max(y - 1, 0)), np.uint64(min(y + 1, height - 1))
        left, right = np.uint64(max(x - 1, 0)), np.uint64(min(x + 1, width - 1))
        here = psi[y, x]
        west, east = psi[y, left] - here, psi[y, right] - here
        north, south = psi[up, x] - here, psi[down, x] - here

        upwind = zero
        if v:
            for difference in (west, east, north, south):
                upwind += max(direction * difference, zero) ** 2
            upwind = np.sqrt(upwind)

        dx, dy = (east - west) * half, (south - north) * half
        dxy = (psi[down, right] - psi[down, left] - psi[up, right] + psi[up, left]) * half
        # The flat term makes κ|∇ψ| half the Laplacian where the gradient vanishes, so lone pixels melt.
        flat = np.float32(1e-6)
        bend = (east + west) * (dy * dy + flat) - dx * dy * dxy + (south + north) * (dx * dx + flat)
        motion[i] = edges[y, x] * (v * upwind + epsilon * bend / (dx * dx + dy * dy + flat + flat))
