"""The settings of the level sets. Greek letters are those of Pan, Birdwell and Djouadi."""

from typing import Annotated, Literal, TypeAlias

import msgspec

from tracker.options import Options, Share

Method: TypeAlias = Literal["particles", "geometric"]


class LevelSetSettings(Options, frozen=True):
    """How a level set moves, on pictures and as the refinement of tracks."""

    particles: Annotated[int, msgspec.Meta(ge=10, le=100_000)] = 1300
    """Particles for each pixel of the narrow band. More cost no more time."""
    alpha: Share = 0.2
    """α: the share of the gradient term in the flow. The region term has the rest."""
