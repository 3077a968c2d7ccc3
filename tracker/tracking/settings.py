"""Settings of the contours that follow people."""

from typing import Annotated

import msgspec

from tracker.options import Coordinate, NonNegative, Options, Positive, Share


class ScaleSettings(Options, frozen=True):
    """How tall people are at each place in the picture."""

    learn: bool = True
    """Learn it from the footage. With neither this nor `heights`, each blob starts one contour."""
    heights: Annotated[tuple[tuple[Coordinate, Positive], ...], msgspec.Meta(max_length=100)] = ()
    """State it instead, as [row of the feet, height] pairs in pixels; two rows give perspective."""


class TrackingSettings(Options, frozen=True):
    """How contours are born, move and die."""

    smallest: Share = 0.03
    """The size of the smallest thing to follow, as a share of the picture's height."""
    agility: Positive = 0.55
    """How much someone's speed may change in a second, in their own heights per second."""
    confirm_after: NonNegative = 0.35
    """Seconds for which something must be seen, and move, before it gets an id."""
    forget_after: NonNegative = 5.0
    """Seconds for which someone who is out of sight keeps their id."""
    absorb_after: Positive = 300.0
    """Seconds after which something that has stopped moving becomes background."""
    most_contours: Annotated[int, msgspec.Meta(ge=1, le=10_000)] = 500
    """No contour is born beyond this many; a `crowded` event says so."""
    stroke_length: Positive = 0.14
    """The length of a stroke, in heights. Shorter strokes let people who touch be told apart."""


class HindsightSettings(Options, frozen=True):
    """Correcting a file's tracks with what the next frames show."""

    lag: NonNegative = 5.0
    """Seconds for which results are held back, but at most 72 frames (48 at 1080p, 24 at 4K)."""
    smoothing: NonNegative = 0.3
    """Seconds over which boxes are smoothed, as the σ of a Gaussian window."""
