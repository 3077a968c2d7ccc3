"""How one camera is doing. Its threads write here, and the preview reads without making them wait."""

import statistics
import time
from collections import Counter, deque
from dataclasses import replace
from datetime import datetime
from itertools import count
from typing import Any, Literal, NamedTuple, TypeAlias

from pipelines.notify.messages import Readings
from pipelines.stream.tracking import Result
from tracker.analytics.counter import Counter as LineCounter
from tracker.analytics.counts import Counts
from tracker.analytics.labels import PERSON
from tracker.results import Event

State: TypeAlias = Literal["connecting", "watching", "stuck", "lost", "ended", "failed"]

RECENT_ALERTS = 30
_RECENT_SECONDS = 3.0
_RECENT_EVENTS = 60


class Latest(NamedTuple):
    """The newest result, whose picture is clean."""

    result: Result
    counter: LineCounter
    since: datetime
    """When that counter began."""


class Monitor:
    def __init__(self, name: str, stall_seconds: float) -> None:
        self.name = name
        self.state: State = "connecting"
        self.problem: str | None = None
        self.frames = self.dropped = self.tracks = 0
        self.labels: Counter[str] = Counter()
        """How many tracks have ended with each."""
        self.doubts: dict[str, str] = {}
        """The tracker's own, of the last few minutes."""
        self.alerts: deque[dict[str, Any]] = deque(maxlen=RECENT_ALERTS)
        self._patience = stall_seconds + 1
        self._latest: Latest | None = None
        self._timings: deque[tuple[float, float]] = deque(maxlen=200)
        self._events: deque[dict[str, Any]] = deque(maxlen=_RECENT_EVENTS)
        self._numbers = count()

    def note_result(self, latest: Latest, lag: float) -> None:
        self._latest = latest
        self._timings.append((time.monotonic(), lag))
        self.frames += 1
        self.state, self.problem = "watching", None

    def note_event(self, event: Event, clock: datetime) -> None:
        """Alerts come from another thread than the rest."""
        if event.kind == "track_began":
            self.tracks += 1
        elif event.kind == "track_ended":
            self.labels[str(event.details["label"])] += 1
        stamp, details = clock.isoformat(timespec="milliseconds"), dict(event.details)
        self._events.append(
            {"number": next(self._numbers), "kind": event.kind, "clock": stamp, "details": details}
        )
        if event.kind == "alert":
            self.alerts.append({"clock": stamp, **details})

    def current(self) -> Latest | None:
        """Nothing, unless the camera is being watched: an old result must not pass for a new one."""
        return self._latest if self._state() == "watching" else None

    def readings(self) -> Readings:
        if (latest := self._latest) is None:
            return Readings()
        people = sum(track.label == PERSON for track in latest.result.moment.tracks)
        return Readings(self._state() == "watching", people, latest.result.counts, latest.since)

    def health(self) -> dict[str, Any]:
        """The figures of the last few seconds."""
        state, now, timings = self._state(), time.monotonic(), self._timings.copy()
        recent = [(at, lag) for at, lag in timings if now - at < _RECENT_SECONDS and state == "watching"]
        span = recent[-1][0] - recent[0][0] if recent else 0.0
        return {
            "name": self.name,
            "state": state,
            "problem": self.problem,
            "fps": round((len(recent) - 1) / span, 1) if span else 0.0,
            "lag": round(statistics.median(lag for _, lag in recent), 4) if recent else None,
            "frames": self.frames,
            "dropped": self.dropped,
        }

    def status(self) -> dict[str, Any]:
        """The health, and what the camera sees. One that isn't watching sees nobody."""
        health, latest = self.health(), self._latest
        result, is_watching = latest and latest.result, health["state"] == "watching"
        in_view = Counter(track.label for track in (result.moment.tracks if result and is_watching else ()))
        return health | {
            "people": in_view[PERSON],
            "others": {label: count for label, count in in_view.items() if label != PERSON},
            "doubts": self.doubts if is_watching else {},
            "counts": result and (result.counts if is_watching else _vacated(result.counts)),
            "since": latest and latest.since,
            "seen": result and result.clock,
            "events": list(self._events.copy()),
        }

    def _state(self) -> State:
        """A tracker or a disk that hangs shows as `stuck`."""
        state = self.state
        is_stuck = state == "watching" and time.monotonic() - self._timings[-1][0] > self._patience
        return "stuck" if is_stuck else state


def _vacated(counts: Counts) -> Counts:
    nobody = dict.fromkeys(counts.occupancy, 0)
    others = {label: replace(theirs, occupancy=nobody) for label, theirs in counts.others.items()}
    return replace(counts, occupancy=nobody, others=others)
