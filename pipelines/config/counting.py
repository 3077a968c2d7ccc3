"""From the settings' lines, zones and rules to their counter and their alerts."""

from collections.abc import Collection

from pipelines.config.checked_yaml import suggestion
from pipelines.config.settings import Settings
from pipelines.errors import Failure, Misuse
from tracker.analytics.alerts import Alerts
from tracker.analytics.counter import Counter
from tracker.analytics.ground import check_ground
from tracker.results import LABELS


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


def check_labels(settings: Settings, classes: Collection[str] | None) -> None:
    """Refuse a rule that no track could set off. `classes` are a detector's, and empty if any may come."""
    if classes is not None and not classes:
        return
    labels = list(dict.fromkeys([*LABELS, *sorted(classes or ())]))
    for name, rule in settings.alerts.items():
        if rule.label.lower() not in labels:
            hint = suggestion(rule.label, labels) or f" There are {', '.join(labels)}."
            raise Misuse(f"alert '{name}': no track will have the label '{rule.label}'.{hint}")
