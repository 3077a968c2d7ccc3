"""From the settings' lines, zones and rules to their counter and their alerts."""

from pipelines.config.settings import Settings
from pipelines.errors import Failure, Misuse
from tracker.analytics.alerts import Alerts
from tracker.analytics.counter import Counter
from tracker.analytics.ground import check_ground


def make_counter(settings: Settings, size: tuple[int, int]) -> Counter:
    """The counter of the settings' lines and zones, or a failure that names one outside the picture."""
    try:
        if settings.ground:
            check_ground(settings.ground)
        return Counter(settings.lines, settings.zones, size, settings.counting)
    except ValueError as error:
        raise Failure(str(error)) from None


def make_alerts(settings: Settings, counter: Counter) -> Alerts:
    try:
        return Alerts(settings.alerts, counter)
    except ValueError as error:
        raise Misuse(str(error)) from None
