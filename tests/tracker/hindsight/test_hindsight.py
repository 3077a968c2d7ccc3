"""What later frames do for earlier ones, with a scripted tracker."""

from array import array
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

from tests.naive_tracking import on_line
from tracker import Event, Hindsight, Track, TrackerSettings
from tracker.hindsight import smooth
from tracker.results import LABELS
from tracker.tracking.sightings import Sighting


class Scripted:
    """Takes each frame's sightings in place of its picture."""

    def __init__(self, size=(640, 360)):
        self.settings = TrackerSettings()
        self.stages = SimpleNamespace(canvas=SimpleNamespace(size=size))

    def update(self, sightings, time, detections):
        self.sightings, self.events = sightings, [Event("tick", time)]
        return [sighting.track for sighting in sightings if sighting.is_reported]


def seen(x, id=7, serial=1, luma=80, label="person", support=1.0, head=50.0, feet=110.0):
    ring = np.array([[x, head], [x + 20, head], [x + 10, feet]])
    track = Track(id, (x, 50.0, 20.0, 60.0), (ring,), 1.0, label=label)
    odds = [-3.0 * (label != each) for each in LABELS]
    return Sighting(
        serial, track, True, id > 0, support, 0 < x < 620, odds, np.tile((luma, 128, 128, 1.0), (6, 1))
    )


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
    assert states(moments) == [None] * 3 + ["filled"] * 2 + ["observed"] * 9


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
    moments = follow([[seen(10.0 + 2 * n + 2 * (-1) ** n)] for n in range(250)])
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


@pytest.mark.parametrize("size", [(640, 360), (3840, 2160)])
@pytest.mark.parametrize(("lag", "held"), [(0, 0), (1.01, 33), (None, 161)])
def test_frames_are_held_back_with_their_events_whatever_their_size(size, lag, held):
    hindsight = Hindsight(Scripted(size), lag)
    moments = [moment for n in range(200) for moment in hindsight.update([], n / 32)]
    assert len(moments) == 200 - held
    assert [moment.events for moment in moments + hindsight.finish()] == [
        (Event("tick", n / 32),) for n in range(200)
    ]


@pytest.mark.parametrize(
    ("frames", "speed", "shows"), [(11, 1, False), (25, 1, True), (11, -10.5, True), (6, -21, False)]
)
def test_a_brief_track_is_dropped_and_less_readily_if_it_leaves_the_picture(frames, speed, shows):
    moments = follow([[seen(100.0 + speed * n)] for n in range(frames)] + [[]] * 70)
    assert any(states(moments)) == shows


def test_a_contour_that_lingers_without_support_is_cut_off():
    moments = follow([[seen(100.0, support=float(n < 20))] for n in range(35)] + [[]] * 70)
    assert states(moments)[:35] == ["observed"] * 22 + [None] * 13


def test_a_track_has_from_its_first_frame_the_label_that_it_comes_to():
    moments = follow([[seen(100.0, label="other" if n < 10 else "vehicle")] for n in range(40)])
    assert {moment.tracks[0].label for moment in moments} == {"vehicle"}


@pytest.mark.parametrize("turned_back", [False, True])
def test_two_who_vanish_together_are_told_apart_by_their_clothes(turned_back):
    before = [[seen(200.0 + n, 1, 1, luma=40), seen(250.0 - n, 2, 2, luma=200)] for n in range(20)]
    left, right = (40, 200) if turned_back else (200, 40)
    after = [[seen(220.0 - n, 3, 3, luma=left), seen(230.0 + n, 4, 4, luma=right)] for n in range(20)]
    last = follow(before + [[]] * 10 + after)[-1]
    ids = [track.id for track in sorted(last.tracks, key=lambda track: track.box[0])]
    assert ids == ([1, 2] if turned_back else [2, 1])


def test_whoever_comes_in_where_another_walked_out_is_somebody_else():
    out = [[seen(90.0 - 5 * n, 1, 1)] for n in range(20)]
    moments = follow(out + [[]] * 20 + [[seen(-5.0 + 5 * n, 2, 2)] for n in range(20)])
    assert moments[-1].tracks[0].id == 2


def test_smoothing_is_a_ridge_regression_in_time():
    rows = np.random.default_rng(0).uniform((0, 0.1, 0, 0, 10, 30), (3, 1, 20, 20, 15, 40), (30, 6))
    for time in (-0.1, 1.5, 3.0):
        x = on_line(*rows.T[:3], time, 0.3, smooth.X_RIDGE)
        feet = on_line(*rows.T[:2], rows[:, 3], time, 0.3 * smooth.IN_DEPTH, smooth.FEET_RIDGE)
        width, height = on_line(*rows.T[:2], rows[:, 4:], time, 0.3 * smooth.IN_DEPTH, smooth.SIZE_RIDGE)
        box = smooth.smoothed(array("d", rows.ravel()), time, 0.3)
        assert box == pytest.approx((x - width / 2, feet - height, width, height), abs=0.02)


@pytest.mark.parametrize(
    ("support", "outlined", "boxed"),
    [(1.0, (45, 120), (45, 120)), (1.0, (55, 100), (55, 100)), (0.6, (45, 80), (45, 110))],
)
def test_a_box_reaches_from_the_outlines_head_to_its_feet_unless_they_may_be_hidden(support, outlined, boxed):
    head, feet = map(float, outlined)
    (track,) = follow([[seen(100.0, support=support, head=head, feet=feet)]] * 20)[10].tracks
    assert (track.box[1], track.feet[1]) == pytest.approx(boxed, abs=1)


def follow_companion(frames, left=100.0, pace=4):
    """The tracks, by frame, of someone who is seen only in `frames`, near another who always is."""
    script = [
        [seen(105.0 + 4 * n, 1, 1)] + [seen(left + pace * n, 2, 2, luma=200)] * (n in frames)
        for n in range(120)
    ]
    return {n: track for n, moment in enumerate(follow(script)) for track in moment.tracks if track.id == 2}


def test_someone_behind_another_is_carried_back_and_on_for_two_seconds():
    tracks = follow_companion(range(30, 60))
    assert (min(tracks), max(tracks)) == pytest.approx((8, 79), abs=1)
    for n, track in tracks.items():
        assert track.box == pytest.approx((100 + 4 * n, 50, 20, 60), abs=9)  # a tenth of the way carried
        assert track.state == ("observed" if 30 <= n < 60 else "filled")


def test_whom_a_detector_knows_is_not_carried():
    script = [
        [seen(105.0 + 4 * n, 1, 1)] + [replace(seen(100.0 + 4 * n, 2, 2), was_detected=True)] * (30 <= n < 60)
        for n in range(120)
    ]
    assert [n for n, moment in enumerate(follow(script)) if moment.tracks[1:]] == list(range(28, 60))


def test_nobody_is_carried_through_the_open():
    assert list(follow_companion(range(30, 60), left=30.0)) == list(range(28, 60))


def test_carrying_ends_where_the_person_would_have_come_out_again():
    assert max(follow_companion(range(30, 60), left=230.0, pace=2)) in range(66, 71)
