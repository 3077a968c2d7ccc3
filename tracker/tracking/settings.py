"""Settings of the contours that follow people."""

from typing import Annotated

import msgspec

from tracker.options import NonNegative, Options, Positive, Share


class TrackingSettings(Options, frozen=True):
    """How contours are born, move and die."""

    smallest: Share = 0.03
    """The size of the smallest thing to follow, as a share of the picture's height."""
    agility: Positive = 0.38
    """How much someone's speed may change in a second, in their own heights per second."""
    confirm_after: NonNegative = 0.35
    """Seconds for which something must be followed, at the least, before it gets an id."""
    forget_after: NonNegative = 5.0
    """Seconds for which someone who is out of sight keeps their id."""
    absorb_after: Positive = 300.0
    """Seconds after which something that has stopped moving becomes background."""
    most_contours: Annotated[int, msgspec.Meta(ge=1, le=10_000)] = 500
    """No contour is born beyond this many; a `crowded` event says so."""
    stroke_length: Positive = 0.14
    """The length of a stroke, in heights. Shorter strokes let people who touch be told apart."""
