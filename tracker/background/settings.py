"""Settings of background subtraction."""

from tracker.options import NonNegative, Options, Positive, Share


class BackgroundSettings(Options, frozen=True):
    """What differs from the empty scene, and how quickly that scene is relearned."""

    threshold: Positive = 2.6
    """Standard deviations by which a pixel must differ to be foreground. Lower it for faint people."""
    memory: Positive = 5.0
    """Seconds over which the empty scene is averaged."""
    shadow_depth: Share = 0.3
    """Darkening up to this share of the brightness, with no change of colour, is taken for shadow."""
    look_ahead: NonNegative = 20.0
    """Seconds at the start of a file from which background and scale are learned before tracking."""
    follow_shake: bool = True
    """Take out shake, and report a new view or a moving camera."""
