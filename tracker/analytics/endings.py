"""Why a visit to a zone ended. Only those who `walked` out, or left by the `edge`, are known to have gone."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

from tracker.options import Point

Reason: TypeAlias = Literal["walked", "edge", "still", "lost", "stopped"]

EDGE = 0.4
"""How near the picture's edge the feet are last seen when someone walks out of it, in their heights."""
EDGE_PATIENCE = 0.5
"""Seconds for which someone may be missing there before they are taken to have left."""
STIR = 0.5
"""How far the feet of someone who keeps their place may stray, in their heights."""
STILL_FOR = 20.0
"""Seconds. A track that ends after keeping its place so long was taken for part of the scene."""


def is_at_edge(feet: Point, height: float, size: tuple[int, int]) -> bool:
    x, y = feet
    return min(x, y, size[0] - x, size[1] - y) < EDGE * height


@dataclass(slots=True)
class Stillness:
    """Where someone has been, and since when."""

    since: float
    place: Point

    def note(self, time: float, feet: Point, height: float) -> None:
        if math.dist(feet, self.place) > STIR * height:
            self.since, self.place = time, feet

    def has_lasted(self, until: float) -> bool:
        return until - self.since >= STILL_FOR
