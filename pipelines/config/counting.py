"""From the settings' lines and zones to their counter."""

from pipelines.config.settings import Settings
from pipelines.errors import Failure
from tracker.analytics.counter import Counter


def make_counter(settings: Settings, size: tuple[int, int]) -> Counter:
    """The counter of the settings' lines and zones, or a failure that names one outside the picture."""
    try:
        return Counter(settings.lines, settings.zones, size, settings.counting)
    except ValueError as error:
        raise Failure(str(error)) from None
