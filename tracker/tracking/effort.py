"""How much work a scene repays. Distant people have no detail for more of it to find."""

from typing import NamedTuple

from tracker.tracking.scale import Scale

DISTANT_BELOW = 64
"""People's usual height, in working pixels."""


class Effort(NamedTuple):
    reach: float
    """How far beyond its box a contour looks for strokes, in its own size."""
    sigmas: tuple[float, ...]
    """Of each sweep that bends it, likewise."""
    review_every: float
    """Seconds between searches for newcomers."""
    second_look_every: float
    """Seconds between fresh searches for those who have an id and fit badly."""


NEAR = Effort(reach=0.15, sigmas=(0.06, 0.035), review_every=0.15, second_look_every=0.15)
DISTANT = Effort(reach=0.11, sigmas=(0.05,), review_every=0.19, second_look_every=0.55)


def effort_for(scale: Scale | None) -> Effort:
    return DISTANT if scale and scale.usual_height < DISTANT_BELOW else NEAR
