"""Lengths of time, as a reader likes them."""

HOUR, DAY = 3600, 86_400


def length(seconds: float) -> str:
    """Such as `4.5 s`, `12 s`, `3 min 20 s` or `2 h`."""
    if seconds < 10:
        return f"{round(seconds, 1):g} s"
    whole = round(seconds)
    parts = {"d": whole // DAY, "h": whole % DAY // 3600, "min": whole % 3600 // 60, "s": whole % 60}
    largest = next(place for place, count in enumerate(parts.values()) if count)
    return " ".join(f"{count} {unit}" for unit, count in list(parts.items())[largest : largest + 2] if count)
