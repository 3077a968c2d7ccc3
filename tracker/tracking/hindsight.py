"""A fixed lag within which tracks are extended back, joined across gaps and smoothed."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from tracker.arrays import Bytes
from tracker.frame import Frame
from tracker.results import Event, Moment, Track
from tracker.stream import Tracker
from tracker.tracking.identities import CONFIRMED_WITHIN
from tracker.tracking.sightings import is_in_view
from tracker.tracking.trails import Trail

FRAMES = 24, 72
TIDY_EVERY = 16
"""Frames between droppings of old sightings."""
MOST_PIXELS = 100_000_000
"""Whoever draws the results must hold as many pictures as are held back here: 72 up to 720p, 48 at 1080p."""


class _Held(NamedTuple):
    number: int
    time: float
    events: Sequence[Event]


class Hindsight:
    """Feeds a tracker, and gives each frame's result once later frames can no longer improve it.

    Ids count up from `first_id` in order of appearance. With a `lag` of 0 each result comes back at once.
    """

    def __init__(self, tracker: Tracker, lag: float | None = None, first_id: int = 1) -> None:
        self.next_id = first_id
        self._tracker = tracker
        self._lag = tracker.settings.hindsight.lag if lag is None else lag
        self._held: deque[_Held] = deque()
        self._frames = 0
        self._trails: dict[int, Trail] = {}
        self._unconfirmed: dict[int, Trail] = {}
        self._ids: dict[int, int] = {}
        """The id given out for each of the tracker's."""
        self._now = self._published = -math.inf

    def update(self, image: Frame | Bytes, time: float) -> list[Moment]:
        """Track one frame, and return the moments now final: over time, one for each frame, in order."""
        tracks = self._tracker.update(image, time)
        time = float(time)
        self._note(time)
        if not self._lag:
            return [self._publish(time, tracks, self._tracker.events)]
        self._held.append(_Held(self._frames, time, self._tracker.events))
        width, height = self._tracker.stages.canvas.size
        most, moments = max(FRAMES[0], min(MOST_PIXELS // (width * height), FRAMES[1])), []
        while len(self._held) > most or time - self._held[0].time > self._lag:
            moments.append(self._release())
        return moments

    def finish(self) -> list[Moment]:
        """The moments still held, of which the last ends every track."""
        moments = [self._release() for _ in range(len(self._held))]
        if moments:
            last = moments[-1]
            moments[-1] = Moment(last.time, last.tracks, (*last.events, *self.end_tracks()))
        return moments

    def end_tracks(self) -> list[Event]:
        """A `track_ended` for every track that has had none, for when no moment is left to carry them."""
        return self._end(list(self._trails))

    def _note(self, time: float) -> None:
        """Add the tracker's sightings to the trails. A contour that gets an id brings its past along."""
        self._frames, self._now = self._frames + 1, time
        waiting, self._unconfirmed = self._unconfirmed, {}
        smoothing = self._tracker.settings.hindsight.smoothing
        for sighting in self._tracker.sightings:
            serial, track = sighting.serial, sighting.track
            if not track.id:
                trail = self._unconfirmed[serial] = waiting.get(serial) or Trail(smoothing)
            else:
                trail = self._trails[track.id] = self._trails.get(track.id) or Trail(smoothing)
                if serial in waiting:
                    trail.extend(waiting[serial])
            if sighting.is_seen:
                trail.add(self._frames, time, track)
            if self._frames % TIDY_EVERY == 0:
                trail.forget_before(self._published)

    def _release(self) -> Moment:
        number, time, events = self._held.popleft()
        size, tracks = self._tracker.stages.canvas.size, []
        for id, trail in self._trails.items():
            if id in self._ids or not trail.is_fleeting(self._now):
                track = trail.track_at(number, time, id)
                if track and is_in_view(track.box, size):
                    tracks.append(track)
        tracks.sort(key=lambda track: track.box[1] + track.box[3])
        return self._publish(time, tracks, events)

    def _publish(self, time: float, tracks: list[Track], events: Sequence[Event]) -> Moment:
        self._published, happened = time, list(events)
        for track in tracks:
            if track.id not in self._ids:
                self._ids[track.id] = self.next_id
                happened.append(Event("track_began", time, {"track": self.next_id}))
                self.next_id += 1
        renamed = tuple(
            Track(self._ids[each.id], each.box, each.outline, each.confidence, each.state) for each in tracks
        )
        # A track is over once the tracker can no longer give its id back.
        over = min(
            time, self._now - max(self._tracker.settings.tracking.forget_after, 2.0) - CONFIRMED_WITHIN
        )
        happened += self._end([id for id, trail in self._trails.items() if trail.last_seen < over])
        return Moment(time, renamed, tuple(happened))

    def _end(self, ids: list[int]) -> list[Event]:
        ended = [(self._ids.pop(id, None), self._trails.pop(id).last_seen) for id in ids]
        return [
            Event("track_ended", self._published, {"track": id, "last_seen": round(seen, 3)})
            for id, seen in ended
            if id is not None
        ]
