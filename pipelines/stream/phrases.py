"""Numbers, times and labels in the commands' messages."""

from collections.abc import Mapping

from tracker.analytics.labels import PERSON, in_order

_NOUNS = {PERSON: ("person", "people"), "vehicle": ("vehicle", "vehicles"), "other": ("other", "others")}


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def labelled(count: int, label: str) -> str:
    """Such as `2 people` or `1 vehicle`. Any other label may be no noun, and is quoted."""
    return f"{count:,} {_NOUNS[label][count != 1] if label in _NOUNS else f'labelled {label!r}'}"


def people(count: int) -> str:
    return labelled(count, PERSON)


def by_label(totals: Mapping[str, int]) -> str:
    """Such as `0 people, 3 vehicles`."""
    return ", ".join(labelled(totals.get(label, 0), label) for label in in_order([PERSON, *totals]))


def group_name(label: str) -> str:
    """Such as `vehicles`."""
    return _NOUNS[label][1] if label in _NOUNS else repr(label)


def clock_face(seconds: float) -> str:
    """As 1:05.3, or 2:01:05.3 past an hour."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{tenths / 10:04.1f}" if hours else f"{minutes}:{tenths / 10:04.1f}"
