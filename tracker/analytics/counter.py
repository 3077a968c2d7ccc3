"""Crossings of lines and visits to zones, counted frame by frame for files, cameras and reports alike.

Feet must get a margin past a line or a border before they count as being on its other side, so someone who
hovers on it is counted once. Nothing is kept of people who have gone.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from heapq import heapreplace
from typing import TypeAlias

from tracker.analytics.geometry import Direction, Line, Zone
from tracker.analytics.settings import CountingSettings, Lines, Zones, parse_lines, parse_zones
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
class _Side:
    """Where one person stands to one line. Sides are +1 and −1."""

    line: Line
    latest: int = 0
    settled: int = 0
    """The side on which they were last beyond the margin; 0 until they have been."""
    through: bool = False
    """Their latest change of side was between the line's ends."""


@dataclass(slots=True)
class _Stay:
    """Where one person stands to one zone."""

    zone: Zone
    entered: float | None = None


@dataclass(slots=True)
class _Walker:
    """Someone who is d pixels from a border must walk d pixels to reach it, and needs no look until then."""

    id: int
    feet: Point
    seen: float
    stays: list[_Stay]
    agenda: list[tuple[float, int, _Side | _Stay]]
    """A heap, by the reading of `walked` after which each border needs its next look."""
    walked: float = 0.0
    due: float = -1.0
    """The first of those readings."""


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
        self._margin = (settings or CountingSettings()).margin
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
            if walker.walked > walker.due:
                self._look(walker, feet, self._margin * height, events)
            walker.feet, walker.seen = feet, time
            present += 1
        if present < len(self._walkers):
            events += self._forget([id for id, gone in self._walkers.items() if time - gone.seen > PATIENCE])
        return events

    def finish(self) -> list[Event]:
        """End the visits that are still open. The counts are kept, and counting may go on."""
        return self._forget(list(self._walkers))

    def _meet(self, id: int, feet: Point) -> _Walker:
        stays = [_Stay(zone) for zone in self.zones]
        borders: list[_Side | _Stay] = [*(_Side(line) for line in self.lines), *stays]
        agenda = [(-1.0, order, border) for order, border in enumerate(borders)]
        self._walkers[id] = _Walker(id, feet, self._time, stays, agenda)
        return self._walkers[id]

    def _look(self, walker: _Walker, feet: Point, margin: float, events: list[Event]) -> None:
        agenda = walker.agenda
        while agenda[0][0] < walker.walked:
            _, order, border = agenda[0]
            if isinstance(border, _Side):
                slack = self._look_at_line(walker, border, feet, margin, events)
            else:
                slack = self._look_at_zone(walker, border, feet, margin, events)
            heapreplace(agenda, (walker.walked + slack, order, border))
        walker.due = agenda[0][0]

    def _look_at_line(
        self, walker: _Walker, side: _Side, feet: Point, margin: float, events: list[Event]
    ) -> float:
        """Returns how far the walker can go before anything can change."""
        offset = side.line.offset(*feet)
        now = 1 if offset > 0 else -1
        if now != side.latest:
            side.latest, side.through = now, side.line.is_passed_between_ends(walker.feet, feet)
        if now != side.settled:
            if abs(offset) <= margin:
                return 0.0
            if side.settled and side.through:
                events.append(self._cross(walker, side.line, side.line.directions[now < 0]))
            side.settled = now
        return abs(offset)

    def _look_at_zone(
        self, walker: _Walker, stay: _Stay, feet: Point, margin: float, events: list[Event]
    ) -> float:
        """Returns how far the walker can go before anything can change."""
        depth = stay.zone.depth(*feet)
        if stay.entered is None and depth > min(margin, stay.zone.core):
            stay.entered = self._time
            events.append(self._enter(walker, stay.zone))
        elif stay.entered is not None and depth < -margin:
            events.append(self._leave(walker, stay.zone, stay.entered, self._time))
            stay.entered = None
        return max(-depth if stay.entered is None else depth, 0.0)

    def _forget(self, ids: Iterable[int]) -> list[Event]:
        gone = [self._walkers.pop(id) for id in ids if id in self._walkers]
        return [
            self._leave(walker, stay.zone, stay.entered, walker.seen)
            for walker in gone
            for stay in walker.stays
            if stay.entered is not None
        ]

    def _cross(self, walker: _Walker, line: Line, direction: Direction) -> Event:
        both_ways = dict(self.counts.crossings[line.name])
        both_ways[direction] += 1
        self.counts = replace(self.counts, crossings=self.counts.crossings | {line.name: both_ways})
        return Event(
            "line_crossed", self._time, {"line": line.name, "track": walker.id, "direction": direction}
        )

    def _enter(self, walker: _Walker, zone: Zone) -> Event:
        entries = self.counts.entries | {zone.name: self.counts.entries[zone.name] + 1}
        self.counts = replace(self.counts, entries=entries)
        return Event("zone_entered", self._time, self._occupy(walker, zone, +1))

    def _leave(self, walker: _Walker, zone: Zone, entered: float, left: float) -> Event:
        details = self._occupy(walker, zone, -1) | {"dwell": round(left - entered, 3)}
        return Event("zone_left", self._time, details)

    def _occupy(self, walker: _Walker, zone: Zone, change: int) -> dict[str, str | int | float]:
        occupancy = self.counts.occupancy[zone.name] + change
        self.counts = replace(self.counts, occupancy=self.counts.occupancy | {zone.name: occupancy})
        return {"zone": zone.name, "track": walker.id, "occupancy": occupancy}
