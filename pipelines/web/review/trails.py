"""A run's boxes, sorted into one trail for each track."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pipelines.errors import Failure
from pipelines.formats.reader import Run
from tracker.arrays import Flags, Floats, Indices, Plane
from tracker.results import Track

STRIDE = 1.0
"""The seconds over which a velocity is taken: long enough to average out a person's gait."""
LONGEST_HIDING = 10.0
"""Seconds. In a longer gap, nobody knows where a track is."""
_AT_ONCE = 256
"""Frames for which boxes are looked up together."""


@dataclass(frozen=True, slots=True, eq=False)
class Trail:
    """One track from its first frame to its last. The arrays hold the frames in which it was observed."""

    id: int
    first: int
    last: int
    frames: Indices
    times: Floats
    boxes: Plane
    label: str
    votes: dict[str, int]
    """The frames in which the tracker gave it each label. Empty if the user has given it one."""

    @property
    def seconds(self) -> float:
        return float(self.times[-1] - self.times[0])

    def place_of(self, time: float) -> int:
        """The first observation from `time` on, or the last of all."""
        return min(int(self.times.searchsorted(time)), len(self.times) - 1)

    def centre(self, place: int) -> complex:
        """Points and velocities are complex numbers, x + iy."""
        left, top, width, height = self.boxes[place].tolist()
        return complex(left + width / 2, top + height / 2)

    def size(self, place: int) -> float:
        """The box's longer side, which is a person's height."""
        return float(max(*self.boxes[place, 2:].tolist(), 1))

    def velocity(self, place: int, seconds: float) -> complex:
        """Pixels a second over the `seconds` after an observation, or before it if they are negative."""
        other = self.place_of(self.times[place] + seconds)
        elapsed = float(self.times[other] - self.times[place])
        return (self.centre(other) - self.centre(place)) / elapsed if elapsed else 0j

    def boxes_in(self, frames: Indices) -> Floats:
        """Where it was hidden, they are interpolated."""
        return np.column_stack([np.interp(frames, self.frames, side) for side in self.boxes.T])

    def is_known_in(self, frames: Indices) -> Flags:
        """Not in the long gaps that a merge can leave."""
        after = self.frames.searchsorted(frames).clip(max=len(self.frames) - 1)
        is_brief = self.times[after] - self.times[(after - 1).clip(0)] <= LONGEST_HIDING
        return np.asarray(is_brief | (self.frames[after] == frames))

    def observed_frames(self) -> set[int]:
        return set(self.frames.tolist())

    def gaps(self) -> list[int]:
        """The observations that aren't followed by one in the next frame, but later."""
        places: list[int] = np.flatnonzero(np.diff(self.frames) > 1).tolist()
        return places

    def hidden(self) -> list[tuple[int, int]]:
        """The first and last frame of each stretch in which the track wasn't observed."""
        bounds = np.concatenate([[self.first - 1], self.frames, [self.last + 1]])
        return [(int(bounds[at]) + 1, int(bounds[at + 1]) - 1) for at in np.flatnonzero(np.diff(bounds) > 1)]


class Trails(dict[int, Trail]):
    """By id. Nobody changes one: a correction makes another, so other threads may go on with this."""

    @classmethod
    def of(cls, run: Run) -> "Trails":
        return cls().after_changes_to(run.track_ids, run)

    def after_changes_to(self, tracks: Iterable[int], run: Run) -> "Trails":
        trails = Trails(self)
        for track in tracks:
            if trail := _trail(run, track):
                trails[track] = trail
            else:
                trails.pop(track, None)
        return trails

    def named(self, track: int) -> Trail:
        if track not in self:
            raise Failure(f"there is no track {track}")
        return self[track]

    def within(self, first: int, last: int) -> list[Trail]:
        """Those that have any frame from `first` to `last`."""
        trails, firsts, lasts = self._spans
        return [trails[n] for n in np.flatnonzero((firsts <= last) & (lasts >= first)).tolist()]

    def boxes_in(self, frames: Indices) -> tuple[Indices, Indices, Floats]:
        """The frame, id and box of each track in each of these rising frames, by frame."""
        found = [(frames[:0], frames[:0], np.empty((0, 4)))]
        for trail in self.within(frames[0], frames[-1]) if len(frames) else ():
            own = frames[frames.searchsorted(trail.first) : frames.searchsorted(trail.last, "right")]
            own = own[trail.is_known_in(own)]
            found.append((own, np.full(len(own), trail.id), trail.boxes_in(own)))
        at, ids, boxes = map(np.concatenate, zip(*found, strict=True))
        order = at.argsort(kind="stable")
        return at[order], ids[order], boxes[order]

    def in_each(self, frames: Sequence[int]) -> Iterator[tuple[Indices, Floats]]:
        """The ids and boxes of one frame after another."""
        for start in range(0, len(frames), _AT_ONCE):
            some = np.array(frames[start : start + _AT_ONCE])
            at, ids, boxes = self.boxes_in(np.sort(some))
            for first, stop in zip(at.searchsorted(some), at.searchsorted(some, "right"), strict=True):
                yield ids[first:stop], boxes[first:stop]

    @cached_property
    def _spans(self) -> tuple[list[Trail], Indices, Indices]:
        trails = list(self.values())
        return trails, np.array([one.first for one in trails]), np.array([one.last for one in trails])


def track_in(run: Run, track: int, frame: int) -> Track:
    """With its outline."""
    run.segment_at(frame)
    (row,) = run.rows(frame, frame + 1)
    for found in row.tracks:
        if found.id == track:
            return found
    raise Failure(f"track {track} is not in frame {frame}")


def _trail(run: Run, track: int) -> Trail | None:
    if not len(boxes := run.at_one_size(run.boxes_of(track))):
        return None
    seen = boxes.observed if boxes.observed.any() else slice(None)  # a split can cut off nothing but guesses
    first, last = boxes.frame[[0, -1]].tolist()
    frames, votes = boxes.frame[seen], {} if track in run.given_labels else run.votes_of(track)
    return Trail(track, first, last, frames, run.elapsed[frames], boxes.box[seen], run.label_of(track), votes)
