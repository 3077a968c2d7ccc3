"""Settings of hindsight."""

from tracker.options import NonNegative, Options


class HindsightSettings(Options, frozen=True):
    """Correcting a file's tracks with what the next frames show."""

    lag: NonNegative = 5.0
    """Seconds for which results are held back."""
    smoothing: NonNegative = 0.35
    """Seconds over which boxes are smoothed, as the σ of a Gaussian window."""
