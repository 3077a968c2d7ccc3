"""The settings of the whole stream."""

from typing import Annotated, Literal

import msgspec

from tracker.options import Options, Polygon


class TrackerSettings(Options, frozen=True):
    """Times are in seconds and lengths in fractions of an object's size, so they hold for any camera."""

    seed: Annotated[int, msgspec.Meta(ge=0)] = 0
    refine: Literal["snake", "particles", "geometric"] = "snake"
    exclude: tuple[Polygon, ...] = ()
