"""A run's boxes, sorted into one trail for each track."""

from dataclasses import dataclass

import numpy as np

from pipelines.formats.reader import Boxes
from tracker.arrays import Flags, Floats, Indices, Plane

STRIDE = 1.0
"""The seconds over which a velocity is taken: long enough to average out a person's gait."""


@dataclass(frozen=True, slots=True)
class Trail:
    """One track from its first frame to its last. The arrays hold the frames in which it was observed."""

    id: int
    first: int
    last: int
    frames: Indices
    times: Floats
    boxes: Plane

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

    def gaps(self) -> list[int]:
        """The observations that aren't followed by one in the next frame, but later."""
        places: list[int] = np.flatnonzero(np.diff(self.frames) > 1).tolist()
        return places

    def hidden(self) -> list[tuple[int, int]]:
        """The first and last frame of each stretch in which the track wasn't observed."""
        bounds = np.concatenate([[self.first - 1], self.frames, [self.last + 1]])
        return [(int(bounds[at]) + 1, int(bounds[at + 1]) - 1) for at in np.flatnonzero(np.diff(bounds) > 1)]


def trails_of(boxes: Boxes, times: Floats) -> dict[int, Trail]:
    """By id, in the order of their first frames."""
    observed = boxes.observed
    return {track: _trail(boxes, times, at, observed[at]) for track, at in boxes.by_track().items()}


def _trail(boxes: Boxes, times: Floats, group: Indices, observed: Flags) -> Trail:
    seen = group[observed] if observed.any() else group  # a split can cut off nothing but guesses
    first, last = boxes.frame[group[[0, -1]]].tolist()
    frames = boxes.frame[seen]
    return Trail(int(boxes.id[group[0]]), first, last, frames, times[frames], boxes.box[seen])
