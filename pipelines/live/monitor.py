"""How one camera is doing. Its threads write here, and the preview reads without making them wait."""

import statistics
import time
from collections import Counter, deque
from datetime import datetime
from typing import Any, Literal, TypeAlias

from pipelines.footage.picture import Picture
from pipelines.stream.tracking import Result
from tracker.analytics.labels import PERSON
from tracker.results import Event

State: TypeAlias = Literal["connecting", "watching", "stuck", "lost", "ended", "failed"]

_RECENT_SECONDS = 3.0
_RECENT_EVENTS = 60


class Monitor:
    def __init__(self, name: str, stall_seconds: float) -> None:
        self.name = name
        self.state: State = "connecting"
        self.problem: str | None = None
        self.frames = self.dropped = self.tracks = 0
        self.labels: Counter[str] = Counter()
        """How many tracks have ended with each."""
        self.doubts: dict[str, str] = {}
        """The tracker's own, as `Tracker.health` gives them."""
        self.picture: Picture | None = None
        """The newest annotated picture."""
        self._patience = stall_seconds + 1
        self._result: Result | None = None
        self._timings: deque[tuple[float, float]] = deque(maxlen=200)
        self._events: deque[dict[str, Any]] = deque(maxlen=_RECENT_EVENTS)

    def note_result(self, result: Result, lag: float) -> None:
        self._result = result
        self._timings.append((time.monotonic(), lag))
        self.frames += 1
        self.state, self.problem = "watching", None

    def note_event(self, event: Event, clock: datetime) -> None:
        self.tracks += event.kind == "track_began"
        if event.kind == "track_ended":
            self.labels[str(event.details["label"])] += 1
        stamp = clock.isoformat(timespec="milliseconds")
        self._events.append({"kind": event.kind, "clock": stamp, "details": dict(event.details)})

    def show(self, picture: Picture) -> None:
        self.picture = picture

    def health(self) -> dict[str, Any]:
        """The figures of the last few seconds. A tracker or a disk that hangs shows as `stuck`."""
        state, now, timings = self.state, time.monotonic(), self._timings.copy()
        if state == "watching" and now - timings[-1][0] > self._patience:
            state = "stuck"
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
        """The health, and what the camera sees."""
        result = self._result
        in_view = Counter(track.label for track in result.moment.tracks) if result else Counter()
        return self.health() | {
            "people": in_view[PERSON],
            "others": {label: count for label, count in in_view.items() if label != PERSON},
            "doubts": self.doubts,
            "counts": result.counts if result else None,
            "events": list(self._events.copy()),
        }
