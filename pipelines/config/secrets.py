"""The settings that may hold a password, which no run saves."""

from collections.abc import Mapping
from typing import Any

from pipelines.runtime.addresses import HIDDEN, origin


def without_secrets(saved: Mapping[str, Any]) -> dict[str, Any]:
    """Takes and gives settings as plain data."""
    safe = dict(saved)
    if live := saved.get("live"):
        safe["live"] = live | {"input_options": dict.fromkeys(live.get("input_options", ()), HIDDEN)}
    if notify := saved.get("notify"):
        safe["notify"] = notify | {key: origin(notify[key]) for key in ("webhook", "mqtt") if notify.get(key)}
    return safe
