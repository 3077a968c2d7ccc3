"""The particle filter of §3 and §5.

Each pixel of the band is a state. Its particles are ψ + Δψ + n, with n drawn from the Gibbs density (8).
The sign rule of §5.2 weighs them, and their weighted mean (29) is the next ψ. That rule gives only two
weights, to the particles above ψ and to those below. So with the draws in order, and their running sums, the
mean of any number of particles takes three look-ups.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracker.arrays import Floats, Plane
from tracker.kernel import kernel, subkernel
from tracker.level_set.band import Pixels
from tracker.level_set.flow import Flow
from tracker.level_set.settings import LevelSetSettings

SPAN = 2.0
"""No larger step leads from one state in [−1, 1] to another."""

CELLS_PER_PARTICLE = 8


class Draws(NamedTuple):
    """The state model's noise, arranged so that the draws below any value are counted and summed at once."""

    values: Floats
    """Ascending, and closed by an infinity."""
    sums: Floats
    """`sums[k]` adds up the first k values."""
    guide: NDArray[np.uint32]
    """How many values lie below each of many even cells of [−SPAN, SPAN]."""


def draw_noise(count: int, scale: float, random: np.random.Generator) -> Floats:
    """Ascending draws from exp(−|n| / scale): one from each of `count` equally likely intervals (§5)."""
    centred = 2 * (np.arange(count) + random.random(count)) / count - 1
    return np.asarray(-scale * np.sign(centred) * np.log(np.maximum(1 - np.abs(centred), 1e-300)))


def tabulate(values: Floats) -> Draws:
    """Index ascending draws."""
    cells = np.linspace(-SPAN, SPAN, CELLS_PER_PARTICLE * len(values) + 1)
    sums = np.concatenate([[0.0], np.cumsum(values)])
    return Draws(np.append(values, np.inf), sums, np.searchsorted(values, cells).astype(np.uint32))


class ParticleFilter(Flow):
    """The gradient term predicts (7), and the region term is the measurement (10)."""

    def __init__(self, settings: LevelSetSettings, speed: float, seed: int) -> None:
        super().__init__(settings, speed)
        self.draws = tabulate(draw_noise(settings.particles, settings.noise, np.random.default_rng(seed)))
        # Weights of exp(±g) move the mean by noise·tanh(g): this gain lets a weak f move it as far as in (5).
        self.gain = self.attraction / settings.noise

    def measure(self, band: Pixels, edges: Plane, region: Plane) -> Plane:
        return _odds(band, edges, region, self.gain)

    def step(self, psi: Plane, band: Pixels, motion: Plane, measurement: Plane) -> None:
        _filter(psi, band, motion, measurement, *self.draws)


@kernel
def _odds(band: Pixels, edges: Plane, region: Plane, gain: float) -> Plane:
    """The weight of a particle above each state over that of one below: exp(fφ) / exp(−fφ), by §5.2."""
    odds = np.empty(len(band), np.float32)
    for i in range(len(band)):
        y, x = band[i, 0], band[i, 1]
        odds[i] = np.exp(np.float32(2 * gain) * region[y, x] * edges[y, x])
    return odds


@kernel
def _filter(
    psi: Plane,
    band: Pixels,
    motion: Plane,
    odds: Plane,
    values: Floats,
    sums: Floats,
    guide: NDArray[np.uint32],
) -> None:
    """Replace each state by the weighted mean of its particles. Those outside [−1, 1] have no weight (8)."""
    for i in range(len(band)):
        y, x = band[i, 0], band[i, 1]
        predicted = min(max(np.float64(psi[y, x]) + motion[i], -1.0), 1.0)
        first = _count_below(-1 - predicted, values, guide)
        split = _count_below(psi[y, x] - predicted, values, guide)
        last = _count_below(1 - predicted, values, guide)
        weight = (split - first) + odds[i] * (last - split)
        moment = (sums[split] - sums[first]) + odds[i] * (sums[last] - sums[split])
        psi[y, x] = predicted + moment / weight


@subkernel
def _count_below(limit: float, values: Floats, guide: NDArray[np.uint32]) -> np.uint32:
    count: np.uint32 = guide[np.uint32((limit + SPAN) * ((len(guide) - 1) / (2 * SPAN)))]
    # A cell seldom holds two draws, and this first step has no branch to mispredict.
    count = np.uint32(count + (values[count] < limit))
    while values[count] < limit:
        count = np.uint32(count + 1)
    return count
