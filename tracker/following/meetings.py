"""When a course has come to a track that the run has already."""

from typing import Literal, NamedTuple

from tracker.following.stage import Shot, overlaps
from tracker.results import Box

# Each kind of meeting is an IoU that is kept for so many seconds.
SEQUEL, SEQUEL_FOR = 0.45, 0.5
"""With a track that began on the person, and so is theirs."""
TOUCHING = 0.3
"""Such a track may fit this loosely at first."""
SHADOWING, SHADOWING_FOR = 0.6, 1.0
"""With one that was there before: it has taken the person over, or the course has taken its person."""
AGREEING, AGREEING_FOR = 0.65, 0.25
"""With the one that is being replaced, which needs no more mending from there."""


class Meeting(NamedTuple):
    kind: Literal["met", "lost", "agreed"]
    track: int
    time: float
    """From which the course adds nothing."""


class Meetings:
    def __init__(self, replaced: int | None) -> None:
        self.sequels: dict[int, float] = {}
        """The tracks that began on the person and are still on them, and when each began."""
        self._replaced = replaced
        self._known: set[int] | None = None
        self._close: dict[int, float] = {}

    def note_births(self, shot: Shot, box: Box) -> None:
        """Before the person is looked for in the shot, so that their own sequel doesn't hide them."""
        ids = shot.ids.tolist()
        if self._known is None:
            self._known = set(ids)
        elif not self._known.issuperset(ids):
            born = (
                track for track, iou in zip(ids, overlaps(box, shot.boxes), strict=True) if iou > TOUCHING
            )
            self.sequels |= {track: shot.time for track in born if track not in self._known}
            self._known.update(ids)

    def look(self, shot: Shot, box: Box) -> Meeting | None:
        time, ious = shot.time, dict(zip(shot.ids.tolist(), overlaps(box, shot.boxes), strict=True))
        self.sequels = {
            track: began
            for track, began in self.sequels.items()
            if ious.get(track, 0) > (SEQUEL if time - began >= SEQUEL_FOR else TOUCHING)
        }
        close = (
            track for track in ious if ious[track] > (AGREEING if track == self._replaced else SHADOWING)
        )
        self._close = {track: self._close.get(track, time) for track in close}
        for track, began in self.sequels.items():
            if time - began >= SEQUEL_FOR:
                return Meeting("met", track, began)
        for track, began in self._close.items():
            if track == self._replaced and time - began >= AGREEING_FOR:
                return Meeting("agreed", track, time)
            # Someone who was drawn behind another may well stay there.
            if began > 0 and time - began >= SHADOWING_FOR:
                return Meeting("lost", track, began)
        return None
