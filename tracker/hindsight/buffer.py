"""A fixed lag within which tracks are extended, relinked and smoothed."""

import math
from collections import deque
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from tracker.arrays import Bytes
from tracker.frame import Frame
from tracker.hindsight.course import FURTHEST
from tracker.hindsight.tracklets import Tracklets
from tracker.hindsight.trail import CARRY
from tracker.results import Event, Moment, Track
from tracker.stream import Tracker
from tracker.tracking.contour_tracker import LONGEST_STEP
from tracker.tracking.identity import CONFIRMED_WITHIN
from tracker.tracking.sightings import is_in_view

MOST_FRAMES = 3000
"""A bound for footage whose clock stands still."""


class _Held(NamedTuple):
    number: int
    time: float
    events: Sequence[Event]


class Hindsight:
    """Feeds a tracker, and gives each frame's result once later frames can no longer improve it.

    Ids count up from `first_id` in order of appearance. With a `lag` of 0 each result comes back at once.
    """

    def __init__(self, tracker: Tracker, lag: float | None = None, first_id: int = 1) -> None:
        settings = tracker.settings
        self.next_id = first_id
        self._tracker = tracker
        self._lag = settings.hindsight.lag if lag is None else lag
        self._longest_gap = max(settings.tracking.forget_after, LONGEST_STEP) + CONFIRMED_WITHIN
        self._tracklets = Tracklets(settings.hindsight.smoothing, settings.tracking.forget_after)
        self._held: deque[_Held] = deque()
        self._frames = 0
        self._ids: dict[Hashable, int] = {}
        """The id given out for each trail or, with no lag, for each of the tracker's ids."""
        self._last_seen: dict[Hashable, float] = {}
        self._now = self._published = -math.inf

    def update(self, image: Frame | Bytes, time: float, detections: object = None) -> list[Moment]:
        """Track one frame, and return the moments now final: over time, one for each frame, in order."""
        tracks = self._tracker.update(image, time, detections)
        self._frames, self._now = self._frames + 1, float(time)
        if not self._lag:
            return [self._pass_on(tracks)]
        self._tracklets.add(self._frames, self._now, self._tracker.sightings)
        self._held.append(_Held(self._frames, self._now, self._tracker.events))
        self._tracklets.settle(self._now, -math.inf)
        moments = []
        while len(self._held) > MOST_FRAMES or self._now - self._held[0].time > self._lag:
            moments.append(self._release())
        return moments

    def finish(self) -> list[Moment]:
        """The moments still held, of which the last ends every track."""
        self._tracklets.settle(self._now, math.inf)
        moments = [self._release() for _ in range(len(self._held))]
        if moments:
            last = moments[-1]
            moments[-1] = Moment(last.time, last.tracks, (*last.events, *self.end_tracks()))
        return moments

    def end_tracks(self) -> list[Event]:
        """A `track_ended` for every track that has had none, for when no moment is left to carry them."""
        return self._end(list(self._ids))

    def _pass_on(self, tracks: list[Track]) -> Moment:
        for sighting in self._tracker.sightings:
            if sighting.is_seen and sighting.track.id in self._ids:
                self._last_seen[sighting.track.id] = self._now
        over = [id for id, seen in self._last_seen.items() if seen < self._now - self._longest_gap]
        return self._publish(self._now, {track.id: track for track in tracks}, self._tracker.events, over)

    def _release(self) -> Moment:
        number, time, events = self._held.popleft()
        self._tracklets.settle(self._now, time + CARRY)
        size, found = self._tracker.stages.canvas.size, []
        for trail in self._tracklets.trails:
            track = trail.track_at(number, time) or trail.track_beyond(time, self._tracklets.boxes_at, size)
            if (
                track
                and is_in_view(track.box, size)
                and (trail in self._ids or not trail.is_fleeting(self._now))
            ):
                found.append((trail, track))
            if trail in self._ids:
                self._last_seen[trail] = trail.last_seen
        self._tracklets.forget_before(time)
        found.sort(key=lambda pair: pair[1].feet[1])
        over = self._tracklets.pop_ended(min(time - FURTHEST, self._now - self._longest_gap))
        return self._publish(time, dict(found), events, over)

    def _publish(
        self, time: float, tracks: dict[Hashable, Track], events: Sequence[Event], over: Sequence[Hashable]
    ) -> Moment:
        self._published, happened = time, list(events)
        for key, track in tracks.items():
            if key not in self._ids:
                self._ids[key], self._last_seen[key] = self.next_id, time
                happened.append(Event("track_began", time, {"track": self.next_id, "label": track.label}))
                self.next_id += 1
        renamed = tuple(replace(track, id=self._ids[key]) for key, track in tracks.items())
        return Moment(time, renamed, (*happened, *self._end(over)))

    def _end(self, keys: Sequence[Hashable]) -> list[Event]:
        ended = [(self._ids.pop(key), self._last_seen.pop(key)) for key in keys if key in self._ids]
        return [
            Event("track_ended", self._published, {"track": id, "last_seen": round(seen, 3)})
            for id, seen in ended
        ]
