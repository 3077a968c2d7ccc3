"""A tracker whose results are given, so that what becomes of them can be tested exactly."""

from types import SimpleNamespace

import numpy as np

from pipelines.stream.tracking import Stream
from tracker.results import Event, Moment

WELL = {"unexplained_motion": 0.1, "frame_rate": None, "doubts": {}, "doubted": {}}


class _Hindsight:
    def __init__(self, tracks_at, lag, first_id):
        self.next_id = first_id
        self._tracks_at, self._lag = tracks_at, lag
        self._held, self._open, self._time = [], set(), 0.0

    def update(self, _, time, detections=None):
        self._held.append(time)
        return [self._release() for held in list(self._held) if time - held >= self._lag]

    def finish(self):
        return [self._release() for _ in list(self._held)]

    def end_tracks(self):
        return self._end(self._open)

    def _release(self):
        self._time = time = self._held.pop(0)
        tracks = tuple(self._tracks_at(time))
        new = [track for track in tracks if track.id not in self._open]
        self._open |= {track.id for track in new}
        began = [Event("track_began", time, {"track": track.id, "label": track.label}) for track in new]
        return Moment(time, tracks, (*began, *self._end(self._open - {track.id for track in tracks})))

    def _end(self, ids):
        self._open = self._open - ids
        return [Event("track_ended", self._time, {"track": id}) for id in sorted(ids)]


def script(monkeypatch, tracks_at=lambda time: (), healths=()):
    """Every stream gets its tracks from `tracks_at`. Each tracker in turn has the next of the `healths`."""
    healths = iter(healths)

    def tracker(settings):
        health = next(healths, WELL)
        return SimpleNamespace(
            settings=settings,
            estimate=None,
            health=lambda: health,
            start_from=lambda opening: None,
            learned=dict,
            describe_scale=str,
            background_image=lambda: np.zeros((8, 8, 3), np.uint8),
        )

    def hindsight(stream, first_id):
        return _Hindsight(tracks_at, 0 if stream._online else stream.tracker.settings.hindsight.lag, first_id)

    monkeypatch.setattr("tracker.Tracker", tracker)
    monkeypatch.setattr(Stream, "_hindsight", hindsight)
