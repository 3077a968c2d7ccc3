"""Someone's course through the shots, from the first until they leave, are lost or meet a track."""

from bisect import bisect_left
from typing import Literal, TypeAlias

from msgspec.structs import replace

from tracker.following.follower import Follower
from tracker.following.meetings import Meetings
from tracker.following.stage import Shot, Stage
from tracker.hindsight.trail import SUPPORTED, Trail
from tracker.results import Track
from tracker.tracking.sightings import Sighting, is_in_view

Ending: TypeAlias = Literal["left", "lost", "met", "agreed"]

DOUBTFUL, DOUBTFUL_FOR = 0.5, 0.5
"""With less confidence than this for so many seconds, it is no better than the track that it replaces."""
UNSUPPORTED_FOR = 3.0
"""Seconds after which a contour with nothing of its own would likelier find someone else than its person."""
ENTERING_FOR = 1.0
"""Seconds. Someone who is drawn at the picture's edge may be on their way in."""
FOLLOWED = 0.99
"""The most confidence that any frame has but the first, which the user gave."""


class Course:
    """`add` shots until there is an `ending`, or for as long as you like, and then take the `tracks`.

    It starts from a box, or an outline too. If `start.id` is among the shots' tracks, that one is being
    replaced: it hides nobody, and the course ends where the two agree, unless it is to go on `regardless`.
    """

    def __init__(self, stage: Stage, start: Track, *, regardless: bool = False) -> None:
        self.ending: Ending | None = None
        self.met: int | None = None
        """The track that goes on from the last of the `tracks`."""
        self._stage, self._start = stage, start
        self._replaced = None if regardless else start.id
        self._meetings = Meetings(self._replaced)
        self._follower: Follower | None = None
        self._trail = Trail(stage.settings.hindsight.smoothing)
        self._times: list[float] = []
        self._settled: list[Track] = []
        self._box, self._has_entered = start.box, False
        self._sure_at = self._supported_at = 0.0

    def add(self, shot: Shot) -> None:
        if self._replaced is None:
            shot = shot.without([self._start.id])
        self._meetings.note_births(shot, self._box)
        sighting = self._sight(shot.without([self._start.id, *self._meetings.sequels]))
        self._box = sighting.track.box
        if self._has_left(shot.time):
            self.ending = "left"
            return
        if sighting.is_seen:
            self._trail.add(len(self._times), shot.time, sighting)
        self._times.append(shot.time)
        if meeting := self._meetings.look(shot, self._box):
            self.ending, self.met = meeting.kind, meeting.track if meeting.kind == "met" else None
            del self._times[max(bisect_left(self._times, meeting.time), 1) :]
        elif self._is_lost(shot, sighting):
            self.ending = "lost"
        self._settle(self._trail.last_seen - 4 * self._stage.settings.hindsight.smoothing)

    def tracks(self) -> list[Track]:
        """One for each shot from the first. Gaps are filled in, and guesses at the end are left off."""
        self._settle(self._times[-1])
        return self._settled[: len(self._times)]

    def _sight(self, shot: Shot) -> Sighting:
        if self._follower:
            return self._follower.update(shot)
        self._follower = Follower(self._stage, shot, self._start)
        self._settled.append(self._follower.first.track)
        return self._follower.first

    def _has_left(self, time: float) -> bool:
        is_in = is_in_view(self._box, self._stage.canvas.size)
        self._has_entered |= is_in
        return not is_in and (self._has_entered or time > ENTERING_FOR)

    def _is_lost(self, shot: Shot, sighting: Sighting) -> bool:
        if sighting.track.confidence > DOUBTFUL or self._start.id not in shot.ids:
            self._sure_at = shot.time
        if sighting.is_seen and sighting.support > SUPPORTED:
            self._supported_at = shot.time
        return shot.time - self._supported_at > UNSUPPORTED_FOR or shot.time - self._sure_at > DOUBTFUL_FOR

    def _settle(self, until: float) -> None:
        """Take the tracks up to a time from the trail, which then holds no more than a few seconds."""
        for number in range(len(self._settled), len(self._times)):
            time = self._times[number]
            if time > until or not (track := self._trail.track_at(number, time)):
                return
            confidence = min(track.confidence, FOLLOWED)
            self._settled.append(
                replace(track, id=self._start.id, label=self._start.label, confidence=confidence)
            )
            self._trail.forget_before(time)
