"""Settings of the scale."""

from typing import Annotated

import msgspec

from tracker.options import Coordinate, Options, Positive


class ScaleSettings(Options, frozen=True):
    """How tall people are at each place in the picture. It helps the tracker, which doesn't need it."""

    learn: bool = True
    """Learn it from the people who are found."""
    heights: Annotated[tuple[tuple[Coordinate, Positive], ...], msgspec.Meta(max_length=100)] = ()
    """State it instead, as [row of the feet, height] pairs in pixels; two rows give perspective."""
