"""The choice between the two methods."""

from tracker.level_set.flow import Flow
from tracker.level_set.geometric import GeometricFlow
from tracker.level_set.particles import ParticleFilter
from tracker.level_set.settings import LevelSetSettings, Method


def make_flow(method: Method, settings: LevelSetSettings, speed: float, seed: int) -> Flow:
    """The flow of that name, with `speed` for its v."""
    if method == "particles":
        return ParticleFilter(settings, speed, seed)
    return GeometricFlow(settings, speed)
