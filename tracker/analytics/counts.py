"""The running counts at lines and zones. A new record is made at each change, so threads may share one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from tracker.analytics.geometry import Direction
from tracker.analytics.labels import PERSON

Way: TypeAlias = tuple[str, Direction]
"""A line's name, and a direction across it."""


@dataclass(frozen=True, slots=True)
class LabelCounts:
    """Those of the tracks with one label, by the name of each line or zone."""

    crossings: dict[str, dict[Direction, int]]
    entries: dict[str, int]
    occupancy: dict[str, int]


@dataclass(frozen=True, slots=True)
class Counts(LabelCounts):
    """Those of people, and under `others` those of every other label that has any."""

    others: dict[str, LabelCounts] = field(default_factory=dict)

    def added(
        self,
        label: str,
        times: int = 1,
        *,
        crossings: Mapping[Way, int] | None = None,
        entries: Mapping[str, int] | None = None,
        inside: Iterable[str] = (),
    ) -> "Counts":
        """With these counted under `label`, or taken away if `times` is −1."""
        counts = _copy(self) if label == PERSON else _copy(self.others.get(label) or _copy(self, 0))
        for (line, direction), number in (crossings or {}).items():
            counts.crossings[line][direction] += times * number
        for zone, number in (entries or {}).items():
            counts.entries[zone] += times * number
        for zone in inside:
            counts.occupancy[zone] += times
        if label == PERSON:
            return Counts(counts.crossings, counts.entries, counts.occupancy, self.others)
        others = self.others | {label: counts}
        if counts == _copy(self, 0):
            del others[label]
        return replace(self, others=others)


def _copy(counts: LabelCounts, times: int = 1) -> LabelCounts:
    return LabelCounts(
        {line: {way: times * n for way, n in ways.items()} for line, ways in counts.crossings.items()},
        {zone: times * n for zone, n in counts.entries.items()},
        {zone: times * n for zone, n in counts.occupancy.items()},
    )
