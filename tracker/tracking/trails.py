"""The recent sightings of each person, and the best guess that they give for any frame among them."""

from bisect import bisect_left

import numpy as np

from tracker._tune import T
from tracker.arrays import Floats
from tracker.kernel import kernel
from tracker.results import Track
from tracker.settings import TrackerSettings
from tracker.tracking.sightings import Sighting


class Trail:
    """The frames in which one person was seen, in order."""

    def __init__(self) -> None:
        self.numbers: list[int] = []
        self.tracks: list[Track] = []
        self.rows = np.empty((64, 6))
        """Time, weight and box of each."""
        self.is_cut = False

    def add(self, number: int, time: float, track: Track) -> None:
        if self.numbers and number <= self.numbers[-1]:
            return
        if len(self.numbers) == len(self.rows):
            self.rows = np.concatenate([self.rows, self.rows])
        self.rows[len(self.numbers)] = time, track.confidence**2, *track.box
        self.numbers.append(number)
        self.tracks.append(track)

    def extend(self, later: "Trail") -> None:
        for number, row, track in zip(later.numbers, later.rows, later.tracks, strict=False):
            self.add(number, row[0], track)

    def cut_before(self, time: float) -> None:
        count = len(self.numbers)
        if count > 32 and self.rows[32, 0] < time:
            self.rows[: count - 32] = self.rows[32:count]
            del self.numbers[:32], self.tracks[:32]

    @property
    def last_time(self) -> float:
        return float(self.rows[len(self.numbers) - 1, 0])


class Trails:
    def __init__(self, settings: TrackerSettings) -> None:
        self._settings = settings
        self._named: dict[int, Trail] = {}
        self._unnamed: dict[int, Trail] = {}
        self._now = 0.0
        self._living: set[int] = set()

    def add(self, number: int, time: float, sightings: list[Sighting]) -> None:
        self._now = time
        waiting, self._unnamed = self._unnamed, {}
        self._living = {sighting.track.id for sighting in sightings}
        for serial, track, is_seen, _ in sightings:
            if not track.id:
                trail = self._unnamed[serial] = waiting.get(serial) or Trail()
            else:
                trail = self._named.get(track.id) or self._named.setdefault(track.id, Trail())
                if serial in waiting:
                    trail.extend(waiting[serial])
            if is_seen:
                trail.add(number, time, track)

    def tracks_at(self, number: int, time: float) -> list[Track]:
        tracks = []
        for id, trail in self._named.items():
            index = bisect_left(trail.numbers, number)
            if index == len(trail.numbers):
                continue
            after = trail.tracks[index]
            is_seen = trail.numbers[index] == number
            if index == 0 and not is_seen and trail.rows[0, 0] - time > T.get("ext", 0.25):
                continue
            if index and not is_seen:
                gap = trail.rows[index, 0] - trail.rows[index - 1, 0]
                share = (time - trail.rows[index - 1, 0]) / gap
                ends = [
                    _smoothed(
                        trail.rows[: len(trail.numbers)], trail.rows[i, 0], self._settings.hindsight.smoothing
                    )
                    for i in (index - 1, index)
                ]
                box = tuple(a + share * (b - a) for a, b in zip(*ends))
            else:
                box = _smoothed(trail.rows[: len(trail.numbers)], time, self._settings.hindsight.smoothing)
            if is_seen:
                tracks.append(Track(id, box, after.outline, after.confidence, after.state))
            else:
                tracks.append(Track(id, box, (), 0.0, "occluded" if index else "filled"))
        return sorted(tracks, key=lambda track: track.box[1] + track.box[3])

    def drop_ended(self, time: float, number: int) -> list[int]:
        forget = self._settings.tracking.forget_after + 2
        ended = [
            id
            for id, trail in self._named.items()
            if id not in self._living and trail.last_time <= time and self._now - trail.last_time > forget
        ]
        for id in ended:
            del self._named[id]
        for trail in (*self._named.values(), *self._unnamed.values()):
            trail.cut_before(time - 4 * self._settings.hindsight.smoothing)
        return ended


@kernel
def _smoothed(rows: Floats, time: float, sigma: float) -> tuple[float, float, float, float]:
    """The box at `time` on a straight line fitted to the boxes near it."""
    sums = np.zeros((3, 5))
    for row in range(len(rows)):
        dt = (rows[row, 0] - time) / max(sigma, 1e-3)
        if abs(dt) < 4:
            weight = rows[row, 1] * np.exp(-0.5 * dt * dt)
            for power in range(3):
                sums[power, 4] += weight
                for side in range(4):
                    sums[power, side] += weight * rows[row, 2 + side]
                weight *= dt
    mass, first, second = sums[0, 4], sums[1, 4], sums[2, 4] + 0.1 * sums[0, 4]
    for side in range(4):
        sums[0, side] = (second * sums[0, side] - first * sums[1, side]) / (mass * second - first * first)
    return sums[0, 0], sums[0, 1], sums[0, 2], sums[0, 3]
