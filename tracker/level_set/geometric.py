"""The geometric flow of §2, with its gradient and region terms."""

from tracker.arrays import Plane
from tracker.kernel import kernel
from tracker.level_set.band import Pixels
from tracker.level_set.flow import Flow


class GeometricFlow(Flow):
    """ψ_t = α·φ·(v + εκ)·|∇ψ| + (1 − α)·γ·δ(ψ)·f, which is (4). δ has the band's half-width for its β."""

    def measure(self, band: Pixels, edges: Plane, region: Plane) -> Plane:
        return region

    def step(self, psi: Plane, band: Pixels, motion: Plane, measurement: Plane) -> None:
        _advance(psi, band, motion, measurement, self.attraction)


@kernel
def _advance(psi: Plane, band: Pixels, motion: Plane, region: Plane, attraction: float) -> None:
    """One step of (5)."""
    for i in range(len(band)):
        y, x = band[i, 0], band[i, 1]
        region_term = attraction * region[y, x] / (1 + psi[y, x] ** 2)
        psi[y, x] = min(max(psi[y, x] + motion[i] + region_term, -1.0), 1.0)
