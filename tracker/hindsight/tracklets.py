"""Each contour's sightings as a tracklet, and the trails into which the tracklets are joined."""

from collections.abc import Sequence

from tracker.hindsight.relink import relink
from tracker.hindsight.trail import Trail
from tracker.results import Box
from tracker.tracking.sightings import Sighting

SETTLES_IN = 3.0
"""Seconds after which a tracklet has shown its colours and its speed, and the contour before it has died."""


class Tracklets:
    """Turns sightings into `trails`, one for each person."""

    def __init__(self, smoothing: float, longest_gap: float) -> None:
        self.trails: list[Trail] = []
        self._smoothing, self._longest_gap = smoothing, longest_gap
        self._waiting: list[Trail] = []
        self._current: dict[int, Trail] = {}
        """Where the sightings of each living contour go."""

    def add(self, number: int, time: float, sightings: Sequence[Sighting]) -> None:
        before, self._current = self._current, {}
        for sighting in sightings:
            trail = self._current[sighting.serial] = before.get(sighting.serial) or Trail(self._smoothing)
            if sighting.is_seen:
                trail.add(number, time, sighting)
            if sighting.track.id and not trail.is_confirmed and trail.first_seen <= time:
                trail.is_confirmed = True
                self._waiting.append(trail)

    def settle(self, now: float, until: float) -> None:
        """Find trails for the tracklets that are ready, and for all that have begun by the time `until`."""
        until = max(until, now - SETTLES_IN)
        if not any(tracklet.first_seen <= until for tracklet in self._waiting):
            return
        living = set(self._current.values())
        ended = [trail for trail in self.trails + self._waiting if trail not in living]
        waiting = sorted(self._waiting, key=lambda tracklet: tracklet.first_seen)
        self._waiting = [tracklet for tracklet in waiting if tracklet.first_seen > until]
        # Those that must wait on take part too, since one of them may be the better heir.
        links, joined = relink(ended, waiting, self._longest_gap), dict[Trail, Trail]()
        for n, tracklet in enumerate(waiting[: len(waiting) - len(self._waiting)]):
            if n in links:
                joined[tracklet] = trail = joined.get(ended[links[n]], ended[links[n]])
                trail.extend(tracklet)
            else:
                self.trails.append(tracklet)
        self._current = {serial: joined.get(trail, trail) for serial, trail in self._current.items()}

    def boxes_at(self, time: float) -> list[Box]:
        return [trail.box_at(time) for trail in self.trails + self._waiting if trail.spans(time)]

    def forget_before(self, time: float) -> None:
        for trail in {*self.trails, *self._current.values()}:
            trail.forget_before(time)

    def pop_ended(self, before: float) -> list[Trail]:
        """Those last seen by then, whose contours are dead."""
        old = [
            trail for trail in self.trails if trail.last_seen < before and trail not in self._current.values()
        ]
        self.trails = [trail for trail in self.trails if trail not in old]
        return old
