"""Crossings of lines and visits to zones, counted frame by frame. Nothing is kept of ended tracks."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from heapq import heapreplace
from typing import TypeAlias

from tracker.analytics.counts import Counts, Way
from tracker.analytics.endings import EDGE_PATIENCE, Reason, Stillness, is_at_edge
from tracker.analytics.geometry import Direction, Line, Zone
from tracker.analytics.settings import CountingSettings, Lines, Zones, parse_lines, parse_zones
from tracker.analytics.watches import LineWatch, Watch, ZoneWatch
from tracker.options import Point
from tracker.results import Event, Moment

PATIENCE = 10.0
"""Seconds after which a track that is missing, but was never said to have ended, is taken to have gone."""

Position: TypeAlias = tuple[int, float, float, float, str]
"""As much of a track as counting needs: its id, the x and y of its feet, its height and its label."""


@dataclass(slots=True)
class _Walker:
    id: int
    label: str
    feet: Point
    seen: float
    agenda: list[tuple[float, int, Watch]]
    """A heap, by the reading of `walked` after which each watch needs its next look."""
    stillness: Stillness
    height: float = 0.0
    walked: float = 0.0
    entered: dict[Zone, float] = field(default_factory=dict)
    crossings: defaultdict[Way, int] = field(default_factory=lambda: defaultdict(int))
    entries: defaultdict[str, int] = field(default_factory=lambda: defaultdict(int))


class Counter:
    """Turns tracks into `line_crossed`, `zone_entered` and `zone_left` events, and keeps the `counts`.

    When a track's label changes, as it may in its `track_ended` too, all its counts move to the new label.
    A line or zone that is malformed, or wholly outside a picture of `size`, is named in a ValueError.
    """

    def __init__(
        self, lines: Lines, zones: Zones, size: tuple[int, int], settings: CountingSettings | None = None
    ) -> None:
        settings = settings or CountingSettings()
        self.size = size
        self.lines = [
            Line(n, ends, settings.directions.get(n), size) for n, ends in parse_lines(lines).items()
        ]
        self.zones = [Zone(name, corners, size) for name, corners in parse_zones(zones).items()]
        outside = [f"line '{line.name}'" for line in self.lines if line.anchor(size) is None]
        outside += [f"zone '{zone.name}'" for zone in self.zones if zone.anchor(size) is None]
        if outside:
            raise ValueError(f"outside the {size[0]}×{size[1]} picture: {', '.join(outside)}")
        self.counts = Counts(
            crossings={line.name: dict.fromkeys(line.directions, 0) for line in self.lines},
            entries={zone.name: 0 for zone in self.zones},
            occupancy={zone.name: 0 for zone in self.zones},
        )
        self.margin = settings.margin
        self._walkers: dict[int, _Walker] = {}
        self._time = 0.0

    def update(self, moment: Moment) -> Moment:
        """The moment, with its crossings, entries and exits added to its events."""
        events = self.advance(moment.time, ((t.id, *t.feet, t.box[3], t.label) for t in moment.tracks))
        events += self.end(moment.events)
        return replace(moment, events=(*moment.events, *events)) if events else moment

    def advance(self, time: float, positions: Iterable[Position]) -> list[Event]:
        """Move on by one frame, given only who is where."""
        events: list[Event] = []
        if not (self.lines or self.zones):
            return events
        self._time = time
        present = 0
        for id, x, y, height, label in positions:
            feet = x, y
            walker = self._walkers.get(id) or self._meet(id, label, feet)
            if label != walker.label:
                self._relabel(walker, label)
            walker.walked += math.dist(walker.feet, feet)
            walker.seen, walker.height = time, height
            walker.stillness.note(time, feet, height)
            events += self._look(walker, feet, self.margin * height)
            walker.feet = feet
            present += 1
        if present < len(self._walkers):
            events += self._miss()
        return events

    def end(self, events: Iterable[Event]) -> list[Event]:
        """End the visits of the tracks that have a `track_ended` among these."""
        exits = []
        for details in (event.details for event in events if event.kind == "track_ended"):
            if walker := self._walkers.get(int(details["track"])):
                self._relabel(walker, str(details.get("label", walker.label)))
                exits += self._forget(walker, self._why_gone(walker))
        return exits

    def finish(self) -> list[Event]:
        """End the visits that are still open. The counts are kept, and counting may go on."""
        return [exit for walker in list(self._walkers.values()) for exit in self._forget(walker, "stopped")]

    def _meet(self, id: int, label: str, feet: Point) -> _Walker:
        watches: list[Watch] = [*map(LineWatch, self.lines), *map(ZoneWatch, self.zones)]
        agenda = [(-1.0, order, watch) for order, watch in enumerate(watches)]
        self._walkers[id] = _Walker(id, label, feet, self._time, agenda, Stillness(self._time, feet))
        return self._walkers[id]

    def _relabel(self, walker: _Walker, label: str) -> None:
        inside = [zone.name for zone in walker.entered]
        for under, times in (walker.label, -1), (label, +1):
            self.counts = self.counts.added(
                under, times, crossings=walker.crossings, entries=walker.entries, inside=inside
            )
        walker.label = label

    def _look(self, walker: _Walker, feet: Point, margin: float) -> Iterator[Event]:
        while walker.agenda[0][0] < walker.walked:
            _, order, watch = walker.agenda[0]
            change, slack = watch.look(walker.feet, feet, margin)
            heapreplace(walker.agenda, (walker.walked + slack, order, watch))
            if change and isinstance(watch, LineWatch):
                yield self._cross(walker, watch.line, change)
            elif change and isinstance(watch, ZoneWatch):
                zone = watch.zone
                yield self._enter(walker, zone) if watch.inside else self._leave(walker, zone, "walked")

    def _miss(self) -> Iterator[Event]:
        """A track ends only once it can't come back, which is long after someone has left the picture."""
        for walker in list(self._walkers.values()):
            missing = self._time - walker.seen
            if missing > PATIENCE:
                yield from self._forget(walker, self._why_gone(walker))
            elif walker.entered and missing > EDGE_PATIENCE and self._is_at_edge(walker):
                yield from self._leave_all(walker, self._why_gone(walker))
                walker.agenda = sorted(
                    (-1.0, order, ZoneWatch(watch.zone) if isinstance(watch, ZoneWatch) else watch)
                    for _, order, watch in walker.agenda
                )

    def _is_at_edge(self, walker: _Walker) -> bool:
        return is_at_edge(walker.feet, walker.height, self.size)

    def _why_gone(self, walker: _Walker) -> Reason:
        if walker.stillness.has_lasted(walker.seen):
            return "still"
        return "edge" if self._is_at_edge(walker) else "lost"

    def _forget(self, walker: _Walker, reason: Reason) -> list[Event]:
        del self._walkers[walker.id]
        return self._leave_all(walker, reason)

    def _leave_all(self, walker: _Walker, reason: Reason) -> list[Event]:
        return [self._leave(walker, zone, reason) for zone in list(walker.entered)]

    def _cross(self, walker: _Walker, line: Line, direction: Direction) -> Event:
        walker.crossings[line.name, direction] += 1
        self.counts = self.counts.added(walker.label, crossings={(line.name, direction): 1})
        named = {} if line.directions == line.headings else {"heading": line.heading_of(direction)}
        return self._event("line_crossed", walker, line=line.name, direction=direction, **named)

    def _enter(self, walker: _Walker, zone: Zone) -> Event:
        walker.entered[zone] = self._time
        walker.entries[zone.name] += 1
        self.counts = self.counts.added(walker.label, entries={zone.name: 1}, inside=[zone.name])
        return self._event("zone_entered", walker, zone=zone.name, occupancy=self.counts.occupancy[zone.name])

    def _leave(self, walker: _Walker, zone: Zone, reason: Reason) -> Event:
        self.counts = self.counts.added(walker.label, -1, inside=[zone.name])
        occupancy, dwell = self.counts.occupancy[zone.name], round(walker.seen - walker.entered.pop(zone), 3)
        return self._event(
            "zone_left", walker, zone=zone.name, occupancy=occupancy, dwell=dwell, reason=reason
        )

    def _event(self, kind: str, walker: _Walker, **details: str | int | float) -> Event:
        return Event(kind, self._time, {**details, "track": walker.id, "label": walker.label})
