"""What later frames do for earlier ones, with a scripted tracker."""

from types import SimpleNamespace

import numpy as np
import pytest

from tracker import Event, Hindsight, Track, TrackerSettings
from tracker.tracking.sightings import Sighting
from tracker.tracking.trails import Trail

RING = np.array([[0.0, 0], [5, 0], [0, 5]])


class Scripted:
    """Takes each frame's sightings in place of its picture."""

    def __init__(self, size=(640, 360)):
        self.settings = TrackerSettings()
        self.stages = SimpleNamespace(canvas=SimpleNamespace(size=size))

    def update(self, sightings, time):
        self.sightings, self.events = sightings, [Event("tick", time)]
        return [sighting.track for sighting in sightings if sighting.is_news]


def seen(x, id=7, serial=1):
    return Sighting(serial, Track(id, (x, 50.0, 20.0, 60.0), (RING,), 1.0), True, id > 0)


def follow(script, **options):
    hindsight = Hindsight(Scripted(), **options)
    moments = [moment for n, frame in enumerate(script) for moment in hindsight.update(frame, n / 10)]
    return moments + hindsight.finish()


def states(moments):
    return [moment.tracks[0].state if moment.tracks else None for moment in moments]


def lives(moments):
    events = (event for moment in moments for event in moment.events if event.kind != "tick")
    return [(event.kind, event.details["track"]) for event in events]


def test_a_track_is_carried_back_to_before_it_was_confirmed():
    moments = follow([[]] * 5 + [[seen(100.0, id=0)]] * 4 + [[seen(100.0)]] * 5)
    assert states(moments) == [None] * 4 + ["filled"] + ["observed"] * 9


def test_what_is_never_confirmed_never_shows():
    moments = follow([[seen(100.0, id=0)]] * 10)
    assert (states(moments), lives(moments)) == ([None] * 10, [])


def test_a_gap_is_filled_and_nothing_is_added_after_the_last_sighting():
    script = [[seen(100.0 + 3 * n, serial=n // 25)] if n // 10 in (0, 1, 3, 4) else [] for n in range(60)]
    moments = follow(script)
    assert states(moments) == ["observed"] * 20 + ["occluded"] * 10 + ["observed"] * 20 + [None] * 10
    for n, moment in enumerate(moments[:50]):
        assert moment.tracks[0].box == pytest.approx((100 + 3 * n, 50, 20, 60), abs=1)
        assert bool(moment.tracks[0].outline) == bool(script[n])
    assert lives(moments) == [("track_began", 1), ("track_ended", 1)]


def test_jitter_is_smoothed_without_falling_behind_however_long_the_track():
    moments = follow([[seen(10.0 + 2 * n + 4 * (-1) ** n)] for n in range(250)])
    lefts = np.array([moment.tracks[0].box[0] for moment in moments])
    assert lefts[8:-8] == pytest.approx(10 + 2 * np.arange(8, 242), abs=0.1)


def test_ids_count_from_the_first_in_order_of_appearance():
    early, late = seen(100.0, id=9), seen(300.0, id=4, serial=2)
    moments = follow([[early]] * 5 + [[late, early]] * 5, first_id=20)
    assert {track.id: round(track.box[0]) for track in moments[-1].tracks} == {20: 100, 21: 300}


def test_a_track_ends_once_its_id_can_no_longer_come_back():
    moments = follow([[seen(100.0)]] * 5 + [[]] * 70, lag=0)
    (end,) = (event for moment in moments for event in moment.events if event.kind == "track_ended")
    assert end.time == pytest.approx(6.45, abs=0.06)
    assert end.details == {"track": 1, "last_seen": 0.4}


@pytest.mark.parametrize(
    ("size", "lag", "held"),
    [
        ((640, 360), 0, 0),
        ((640, 360), 1.01, 33),
        ((1280, 720), None, 72),
        ((1920, 1080), None, 48),
        ((3840, 2160), None, 24),
    ],
)
def test_frames_are_held_back_within_limits_with_their_events(size, lag, held):
    hindsight = Hindsight(Scripted(size), lag)
    moments = [moment for n in range(100) for moment in hindsight.update([], n / 32)]
    assert len(moments) == 100 - held
    assert [moment.events for moment in moments + hindsight.finish()] == [
        (Event("tick", n / 32),) for n in range(100)
    ]


@pytest.mark.parametrize(
    ("seconds", "speed", "fleeting"), [(0.5, 10, True), (2.0, 10, False), (0.5, 200, False)]
)
def test_only_a_brief_track_that_goes_nowhere_is_fleeting(seconds, speed, fleeting):
    trail = Trail(smoothing=0.3)
    for number in range(round(10 * seconds) + 1):
        trail.add(number, number / 10, Track(1, (speed * number / 10, 0, 20, 60), (), 1.0))
    assert not trail.is_fleeting(now=seconds)
    assert trail.is_fleeting(now=seconds + 1) == fleeting
