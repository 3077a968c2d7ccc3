"""Someone's course through the shots, from the first until they leave, are lost or meet a track."""

from typing import Literal, TypeAlias

import numpy as np
from msgspec.structs import replace

from tracker.following.follower import Follower
from tracker.following.stage import Shot, Stage, overlaps
from tracker.hindsight.trail import Trail
from tracker.results import Track
from tracker.tracking.sightings import is_in_view

Ending: TypeAlias = Literal["left", "lost", "met", "agreed"]

SEQUEL, SEQUEL_FOR = 0.45, 0.5
"""A track that begins on the person is theirs if it keeps this IoU for so many seconds."""
SHADOWING, SHADOWING_FOR = 0.6, 1.0
"""Likewise for a track that was there before: it has taken the person over, or the course has taken its."""
AGREEING, AGREEING_FOR = 0.65, 0.25
"""Likewise for the track that is being replaced, from where it needs no more mending."""
DOUBTFUL, DOUBTFUL_FOR = 0.5, 0.5
"""With less confidence than this for so long, the course is no better than the track that it replaces."""
FOLLOWED = 0.99
"""The most confidence that a frame has but for the first, which the user gave."""
ENTERING_FOR = 1.0
"""Seconds. Someone who is drawn at the picture's edge may be on their way in."""


class Course:
    """`add` shots until there is an `ending`, or for as long as you like, and then take the `tracks`.

    It starts from a box, or an outline too. If `start.id` is among the shots' tracks, that one is being
    replaced: it hides nobody, and the course ends where the two agree, unless it is to go on `regardless`.
    """

    def __init__(self, stage: Stage, start: Track, *, regardless: bool = False) -> None:
        self.ending: Ending | None = None
        self.met: int | None = None
        """The track that goes on from the last of the `tracks`."""
        self._stage, self._start, self._regardless = stage, start, regardless
        self._follower: Follower | None = None
        self._trail = Trail(stage.settings.hindsight.smoothing)
        self._times: list[float] = []
        self._box, self._has_entered = start.box, False
        self._known: set[int] = {start.id}
        self._sequels: dict[int, int] = {}
        """Tracks that began on the person, and the number of the shot in which each did."""
        self._shadowed: dict[int, int] = {}
        self._differed_at = self._sure_at = 0.0

    def add(self, shot: Shot) -> None:
        number, time = len(self._times), shot.time
        self._note_sequels(shot, number)
        is_rival = ~np.isin(shot.ids, [self._start.id, *self._sequels])
        rivals = shot._replace(ids=shot.ids[is_rival], boxes=shot.boxes[is_rival])
        if self._follower is None:
            self._follower = Follower(self._stage, rivals, self._start)
            sighting = self._follower.first
            self._start = sighting.track
        else:
            sighting = self._follower.update(rivals)
        self._box = sighting.track.box
        is_in = is_in_view(self._box, self._stage.canvas.size)
        self._has_entered |= is_in
        if not is_in and (self._has_entered or time > ENTERING_FOR):
            self.ending = "left"
            return
        self._times.append(time)
        if sighting.is_seen:
            self._trail.add(number, time, sighting)
        elif time - self._trail.last_seen > self._stage.settings.tracking.forget_after:
            self.ending = "lost"
        if sighting.track.confidence > DOUBTFUL or self._regardless or self._start.id not in shot.ids:
            self._sure_at = time
        elif time - self._sure_at > DOUBTFUL_FOR:
            self.ending = "lost"
        self._look_for_meeting(shot)

    def tracks(self) -> list[Track]:
        """One for each shot from the first. Gaps are filled in, and guesses at the end are left off."""
        later = (self._trail.track_at(number, time) for number, time in enumerate(self._times) if number)
        found = (replace(one, id=self._start.id, label=self._start.label) for one in later if one)
        return [self._start, *(replace(one, confidence=min(one.confidence, FOLLOWED)) for one in found)]

    def _note_sequels(self, shot: Shot, number: int) -> None:
        for track, overlap in zip(shot.ids.tolist(), overlaps(self._box, shot.boxes), strict=True):
            if number and track not in self._known and overlap > SEQUEL * 0.7:
                self._sequels[track] = number
            self._known.add(track)

    def _look_for_meeting(self, shot: Shot) -> None:
        shared = dict(zip(shot.ids.tolist(), overlaps(self._box, shot.boxes), strict=True))
        if self._regardless or shared.get(self._start.id, 0) < AGREEING:
            self._differed_at = shot.time
        elif shot.time - self._differed_at >= AGREEING_FOR:
            self.ending = "agreed"
        number = len(self._times) - 1
        shadowed = (track for track in shared if track != self._start.id and shared[track] > SHADOWING)
        self._shadowed = {track: self._shadowed.get(track, number) for track in shadowed}
        if (began := min(self._shadowed.values(), default=number)) and shot.time - self._times[
            began
        ] > SHADOWING_FOR:
            self.ending = "lost"
            del self._times[began:]
            return
        for track, began in list(self._sequels.items()):
            lasted = shot.time - self._times[began]
            if shared.get(track, 0) < SEQUEL * (1 if lasted >= SEQUEL_FOR else 0.7):
                del self._sequels[track]
            elif lasted >= SEQUEL_FOR:
                self.ending, self.met = "met", track
                del self._times[began:]
                return
