"""A fixed lag within which tracks are extended back, joined across gaps and smoothed."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from tracker._tune import T
from tracker.arrays import Bytes
from tracker.frame import Frame
from tracker.results import Event, Moment, Track
from tracker.stream import Tracker
from tracker.tracking.trails import Trails

MOST_FRAMES = 72
"""Whoever draws the results must hold as many pictures as are held back here."""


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
        self._trails = Trails(tracker.settings)
        self._held: deque[_Held] = deque()
        self._frames = 0
        self._ids: dict[int, int] = {}

    def update(self, image: Frame | Bytes, time: float) -> list[Moment]:
        """Track one frame. Returns the moments that are now final: over time, one for each frame, in order."""
        tracks = self._tracker.update(image, time)
        self._trails.add(self._frames, time, self._tracker.sightings)
        if not self._lag:
            return [
                self._publish(time, tracks, self._tracker.events, self._trails.drop_ended(time, self._frames))
            ]
        self._held.append(_Held(self._frames, time, self._tracker.events))
        self._frames += 1
        moments = []
        while len(self._held) > MOST_FRAMES or time - self._held[0].time > self._lag:
            moments.append(self._release())
        return moments

    def finish(self) -> list[Moment]:
        """The moments still held. The last ends every track."""
        moments = [self._release() for _ in range(len(self._held))]
        if moments:
            last = moments[-1]
            endings = tuple(Event("track_ended", last.time, {"track": id}) for id in self._ids.values())
            moments[-1] = Moment(last.time, last.tracks, last.events + endings)
            self._ids.clear()
        return moments

    def _release(self) -> Moment:
        number, time, events = self._held.popleft()
        return self._publish(
            time, self._trails.tracks_at(number, time), events, self._trails.drop_ended(time, number)
        )

    def _publish(self, time: float, tracks: list[Track], events: Sequence[Event], ended: list[int]) -> Moment:
        happened = list(events)
        tracks = [t for t in tracks if t.box[3] > 0 and t.box[2] > 0 and (T.get("edge", 0.0) * t.box[2] < t.feet[0] < self._tracker._size[0] - T.get("edge", 0.0) * t.box[2])]
        for track in tracks:
            if track.id not in self._ids:
                self._ids[track.id] = self.next_id
                happened.append(Event("track_began", time, {"track": self.next_id}))
                self.next_id += 1
        renamed = tuple(
            Track(self._ids[each.id], each.box, each.outline, each.confidence, each.state) for each in tracks
        )
        happened += [
            Event("track_ended", time, {"track": self._ids.pop(id)}) for id in ended if id in self._ids
        ]
        return Moment(time, renamed, tuple(happened))
