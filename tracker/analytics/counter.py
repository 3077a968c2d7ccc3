"""Crossings of lines and visits to zones, counted frame by frame. Nothing is kept of people who have gone."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from heapq import heapreplace
from typing import TypeAlias, cast

from tracker.analytics.geometry import Direction, Line, Zone
from tracker.analytics.settings import CountingSettings, Lines, Zones, parse_lines, parse_zones
from tracker.analytics.watches import LineWatch, Watch, ZoneWatch
from tracker.options import Point
from tracker.results import Event, Moment

PATIENCE = 10.0
"""Seconds after which a track that is missing, but was never said to have ended, is taken to have gone."""

Person: TypeAlias = tuple[int, float, float, float]
"""As much of a track as counting needs: its id, the x and y of its feet, and its height."""


@dataclass(frozen=True, slots=True)
class Counts:
    """The running counts at one instant. A new one is made at each change, so threads may share it."""

    crossings: dict[str, dict[Direction, int]]
    entries: dict[str, int]
    occupancy: dict[str, int]


@dataclass(slots=True)
class _Walker:
    id: int
    feet: Point
    seen: float
    agenda: list[tuple[float, int, Watch]]
    """A heap, by the reading of `walked` after which each watch needs its next look."""
    walked: float = 0.0
    entered: dict[Zone, float] = field(default_factory=dict)


class Counter:
    """Turns tracks into `line_crossed`, `zone_entered` and `zone_left` events, and keeps the `counts`.

    A line or zone that is malformed, or wholly outside a picture of `size`, is named in a ValueError.
    """

    def __init__(
        self, lines: Lines, zones: Zones, size: tuple[int, int], settings: CountingSettings | None = None
    ) -> None:
        self.lines = [Line(name, ends) for name, ends in parse_lines(lines).items()]
        self.zones = [Zone(name, corners) for name, corners in parse_zones(zones).items()]
        outside = [f"line '{line.name}'" for line in self.lines if line.anchor(size) is None]
        outside += [f"zone '{zone.name}'" for zone in self.zones if zone.anchor(size) is None]
        if outside:
            raise ValueError(f"outside the {size[0]}×{size[1]} picture: {', '.join(outside)}")
        self.counts = Counts(
            crossings={line.name: dict.fromkeys(line.directions, 0) for line in self.lines},
            entries={zone.name: 0 for zone in self.zones},
            occupancy={zone.name: 0 for zone in self.zones},
        )
        self.margin = (settings or CountingSettings()).margin
        self._walkers: dict[int, _Walker] = {}
        self._time = 0.0

    def update(self, moment: Moment) -> Moment:
        """The moment, with its crossings, entries and exits added to its events."""
        events = self.advance(moment.time, ((t.id, *t.feet, t.box[3]) for t in moment.tracks))
        ended = (int(event.details["track"]) for event in moment.events if event.kind == "track_ended")
        events += self._forget(ended)
        return replace(moment, events=(*moment.events, *events)) if events else moment

    def advance(self, time: float, people: Iterable[Person]) -> list[Event]:
        """Move on by one frame, given only who is where."""
        events: list[Event] = []
        if not (self.lines or self.zones):
            return events
        self._time = time
        present = 0
        for id, x, y, height in people:
            feet = x, y
            walker = self._walkers.get(id) or self._meet(id, feet)
            walker.walked += math.dist(walker.feet, feet)
            walker.seen = time
            events += self._look(walker, feet, self.margin * height)
            walker.feet = feet
            present += 1
        if present < len(self._walkers):
            events += self._forget([id for id, gone in self._walkers.items() if time - gone.seen > PATIENCE])
        return events

    def finish(self) -> list[Event]:
        """End the visits that are still open. The counts are kept, and counting may go on."""
        return self._forget(list(self._walkers))

    def watches(self) -> list[Watch]:
        """One for each line and zone, for a person who is new."""
        return [*map(LineWatch, self.lines), *map(ZoneWatch, self.zones)]

    def _meet(self, id: int, feet: Point) -> _Walker:
        agenda = [(-1.0, order, watch) for order, watch in enumerate(self.watches())]
        self._walkers[id] = _Walker(id, feet, self._time, agenda)
        return self._walkers[id]

    def _look(self, walker: _Walker, feet: Point, margin: float) -> Iterator[Event]:
        while walker.agenda[0][0] < walker.walked:
            _, order, watch = walker.agenda[0]
            change, slack = watch.look(walker.feet, feet, margin)
            heapreplace(walker.agenda, (walker.walked + slack, order, watch))
            if change and isinstance(watch, LineWatch):
                yield self._cross(walker, watch.line, cast(Direction, change))
            elif change and isinstance(watch, ZoneWatch):
                yield self._enter(walker, watch.zone) if watch.inside else self._leave(walker, watch.zone)

    def _forget(self, ids: Iterable[int]) -> list[Event]:
        gone = [self._walkers.pop(id) for id in ids if id in self._walkers]
        return [self._leave(walker, zone) for walker in gone for zone in list(walker.entered)]

    def _cross(self, walker: _Walker, line: Line, direction: Direction) -> Event:
        both_ways = dict(self.counts.crossings[line.name])
        both_ways[direction] += 1
        self.counts = replace(self.counts, crossings=self.counts.crossings | {line.name: both_ways})
        return Event(
            "line_crossed", self._time, {"line": line.name, "track": walker.id, "direction": direction}
        )

    def _enter(self, walker: _Walker, zone: Zone) -> Event:
        walker.entered[zone] = self._time
        entries = self.counts.entries | {zone.name: self.counts.entries[zone.name] + 1}
        self.counts = replace(self.counts, entries=entries)
        return Event("zone_entered", self._time, self._occupy(walker, zone, +1))

    def _leave(self, walker: _Walker, zone: Zone) -> Event:
        details = self._occupy(walker, zone, -1) | {"dwell": round(walker.seen - walker.entered.pop(zone), 3)}
        return Event("zone_left", self._time, details)

    def _occupy(self, walker: _Walker, zone: Zone, change: int) -> dict[str, str | int | float]:
        occupancy = self.counts.occupancy[zone.name] + change
        self.counts = replace(self.counts, occupancy=self.counts.occupancy | {zone.name: occupancy})
        return {"zone": zone.name, "track": walker.id, "occupancy": occupancy}
