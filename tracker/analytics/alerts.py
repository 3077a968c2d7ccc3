"""Alerts: one for each visit that a rule asks about, however the visitor's track flickers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from tracker.analytics.counter import Counter
from tracker.analytics.geometry import Line, Zone
from tracker.analytics.rules import Rule, Rules, check_rule
from tracker.options import Point
from tracker.results import Box, Event, Moment, Track, kind_of

SURE_AFTER, SURE_AT_LAST = 0.4, 2.0
"""Seconds for which a track must be seen with one label: the longer, the longer it had others."""
PATIENCE = 10.0
"""Seconds after which someone who was lost, or stepped out, is a new visitor when they return."""
LEAVING = 1.5
"""The same for a new track near one that had walked out, or left the picture: the next comes that way too."""
STILL_PATIENCE = 900.0
"""And for someone who kept so still that the tracker let them go."""
NEWBORN = 2.0
"""Seconds for which a track may turn out to be an earlier one again."""
NEAR = 0.7
"""In their own height."""
SAME_BODY = 0.6
"""The share of the smaller box that lies within the other."""
_STRIDE = 0.3
"""Seconds over which a velocity is averaged."""


@dataclass(slots=True)
class _History:
    """Where a track began, and how long it has had its kind of label: a detector's car may turn truck."""

    born: float
    birthplace: Point
    seen: float
    label: str
    held: float = 0.0
    otherwise: float = 0.0

    def note(self, track: Track, time: float) -> None:
        if kind_of(track.label) != kind_of(self.label):
            self.held, self.otherwise = 0.0, self.otherwise + self.held
        elif track.state == "observed":
            self.held += min(time - self.seen, 1.0)
        self.label, self.seen = track.label, time

    def is_surely(self, label: str) -> bool:
        needed = min(max(self.otherwise / 2, SURE_AFTER), SURE_AT_LAST)
        return label.lower() in (self.label.lower(), kind_of(self.label)) and self.held > needed - 1e-3


@dataclass(slots=True)
class _Visit:
    began: float
    present: float
    """When they were last there."""
    seen: float
    track: Track
    """When and how they were last seen anywhere."""
    patience: float = PATIENCE
    velocity: Point = (0.0, 0.0)
    is_settled: bool = False
    """It has raised its alert, or would have but for the cooldown."""

    def note(self, track: Track, time: float) -> None:
        if track.id == self.track.id and (passed := time - self.seen) > 0:
            (x, y), (last_x, last_y), (speed_x, speed_y) = track.feet, self.track.feet, self.velocity
            kept = max(1 - passed / _STRIDE, 0)
            step = max(passed, _STRIDE)
            self.velocity = kept * speed_x + (x - last_x) / step, kept * speed_y + (y - last_y) / step
        self.seen, self.track = time, track

    def distance_to(self, feet: Point, time: float) -> float:
        """From where they were last seen, or from where they would be had they walked on."""
        ahead = min(max(time - self.seen, 0), NEWBORN)
        walked_on = [at + ahead * speed for at, speed in zip(self.track.feet, self.velocity, strict=True)]
        return min(math.dist(self.track.feet, feet), math.dist(walked_on, feet))


@dataclass(slots=True)
class _RuleState:
    """One rule's memory."""

    rule: Rule
    visits: dict[int, _Visit] = field(default_factory=dict)
    """By track. Several may share one."""
    crossings: dict[int, Event] = field(default_factory=dict)
    """The latest of each track, for as long as its label may take to settle."""
    raised: float = -math.inf


class Alerts:
    """Adds an `alert` event to a counter's moments. A ValueError names a rule that doesn't fit the scene."""

    def __init__(self, rules: Rules, counter: Counter) -> None:
        self._places = {name: place_of(name, rule, counter) for name, rule in rules.items()}
        self._states = {name: _RuleState(rule) for name, rule in rules.items()}
        self._histories: dict[int, _History] = {}
        self._margin, self._size = counter.margin, counter.size
        self._time = -math.inf

    def go_on_from(self, earlier: "Alerts") -> None:
        """Remember its visits, so that redrawing the scene doesn't announce everyone in it again."""
        self._histories, self._time = earlier._histories, earlier._time
        for name, state in earlier._states.items():
            if name in self._states and self._states[name].rule == state.rule:
                self._states[name] = state

    def update(self, moment: Moment) -> Moment:
        if not self._states:
            return moment
        before, self._time = self._time, moment.time
        for track in moment.tracks:
            if track.id not in self._histories:
                self._histories[track.id] = _History(moment.time, track.feet, moment.time, track.label)
            self._histories[track.id].note(track, moment.time)
        alerts = [alert for name in self._states for alert in self._look(name, moment, before)]
        for event in moment.events:
            if event.kind == "track_ended":
                self._histories.pop(int(event.details["track"]), None)
        return replace(moment, events=(*moment.events, *alerts)) if alerts else moment

    def _look(self, name: str, moment: Moment, before: float) -> Iterator[Event]:
        state, place, time = self._states[name], self._places[name], moment.time
        self._note_events(state, place, moment)
        state.visits = {id: v for id, v in state.visits.items() if time - v.present <= v.patience}
        for track in moment.tracks:
            visit = state.visits.get(track.id)
            if isinstance(place, Line):
                is_there = track.id in state.crossings
            else:
                was_inside = visit is not None and visit.present >= before
                is_there = place.holds(place.depth(*track.feet), self._margin * track.box[3], was_inside)
            if not is_there:
                if visit is not None:
                    visit.note(track, time)
                continue
            visit = visit or self._resumed(state, track, moment) or _Visit(time, time, time, track)
            state.visits[track.id] = visit
            visit.note(track, time)
            visit.present, visit.patience = time, PATIENCE
            is_due = time - visit.began >= state.rule.after and track.state == "observed"
            if is_due and not visit.is_settled and self._histories[track.id].is_surely(state.rule.label):
                visit.is_settled = True
                if time - state.raised >= state.rule.cooldown:
                    state.raised = time
                    yield _alert(name, state, visit)

    def _note_events(self, state: _RuleState, place: Line | Zone, moment: Moment) -> None:
        """Take in what the counter says of the rule's line or zone."""
        for event in moment.events:
            details = event.details
            if event.kind == "line_crossed" and isinstance(place, Line) and details["line"] == place.name:
                wanted = state.rule.direction
                if wanted is None or details["direction"] == place.direction_of(wanted):
                    state.crossings[int(details["track"])] = event
            elif details.get("reason") == "still" and (visit := state.visits.get(int(details["track"]))):
                visit.patience = STILL_PATIENCE
        state.crossings = {
            id: event for id, event in state.crossings.items() if moment.time - event.time <= SURE_AT_LAST
        }

    def _resumed(self, state: _RuleState, track: Track, moment: Moment) -> _Visit | None:
        """The visit of someone who was lost where this track began, or of whom it is a piece."""
        history = self._histories[track.id]
        if moment.time - history.born > NEWBORN:
            return None
        in_view = {other.id for other in moment.tracks if other.state == "observed"}

        def is_same(visit: _Visit) -> bool:
            earlier, missing = visit.track, moment.time - visit.seen
            if earlier.id in in_view or missing > PATIENCE:
                return _shared(earlier.box, track.box) > SAME_BODY
            if missing > LEAVING and (visit.seen > visit.present or self._is_at_edge(earlier.box)):
                return False
            return visit.distance_to(history.birthplace, history.born) < NEAR * track.box[3]

        likely = filter(is_same, state.visits.values())
        return min(likely, key=lambda visit: math.dist(visit.track.feet, track.feet), default=None)

    def _is_at_edge(self, box: Box) -> bool:
        left, top, width, height = box
        middle = top + height / 2
        return min(left, self._size[0] - left - width, middle, self._size[1] - middle) <= 0


def place_of(name: str, rule: Rule, counter: Counter) -> Line | Zone:
    """The line or zone that a rule watches, or a ValueError that says why there is none."""
    check_rule(name, rule)
    kind, wanted = ("zone", rule.zone) if rule.line is None else ("line", rule.line)
    places: dict[str, Line | Zone] = {
        place.name: place for place in (counter.zones if kind == "zone" else counter.lines)
    }
    if wanted not in places:
        others = f"; there is only {', '.join(map(repr, places))}" if places else ""
        raise ValueError(f"alert '{name}' needs a {kind} called '{wanted}'{others}")
    if isinstance(place := places[wanted], Line) and rule.direction is not None:
        try:
            place.direction_of(rule.direction)
        except ValueError as error:
            raise ValueError(f"alert '{name}': {error}") from None
    return place


def _alert(name: str, state: _RuleState, visit: _Visit) -> Event:
    track = visit.track
    details: dict[str, Any] = {"alert": name, "track": track.id, "label": track.label}
    details["box"] = [round(float(number), 1) for number in track.box]
    if state.rule.zone is not None:
        details |= {"zone": state.rule.zone, "dwell": round(visit.seen - visit.began, 3)}
    else:
        details |= {key: state.crossings[track.id].details[key] for key in ("line", "direction")}
    return Event("alert", visit.seen, details)


def _shared(one: Box, other: Box) -> float:
    width, height = (
        max(min(one[n] + one[n + 2], other[n] + other[n + 2]) - max(one[n], other[n]), 0) for n in (0, 1)
    )
    return width * height / max(min(one[2] * one[3], other[2] * other[3]), 1e-9)
