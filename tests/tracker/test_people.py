"""People in rendered scenes keep their ids and outlines."""

import numpy as np
import pytest

from benchmarks.scenes import EYE_LEVEL, OVERHEAD, Car, Pole, Scene, View, Walker, crowd
from tests.following import follow
from tracker import TrackerSettings
from tracker.scale.settings import ScaleSettings
from tracker.tracking.settings import TrackingSettings

CROSSING = [Walker((0, 0.1, 0.7), (6, 0.9, 0.7)), Walker((0, 0.9, 0.75), (6, 0.1, 0.75))]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("refine", ["snake", "particles", "geometric"])
def test_people_who_cross_keep_their_ids_and_outlines(refine, seed):
    third = Walker((0, 0.25, 0.84), (6, 0.7, 0.84))
    result = follow(Scene([*CROSSING, third], seed=seed), TrackerSettings(refine=refine))
    assert len(result.ids) == 3
    for person in (1, 2, 3):
        assert result.kept(person) > 0.95
        assert result.outline_iou(person) >= 0.75


@pytest.mark.parametrize("seed", range(3))
def test_ids_hold_where_paths_meet_and_the_depth_order_turns(seed):
    result = follow(Scene([*CROSSING, Walker((0, 0.2, 0.55), (6, 0.7, 0.92))], seed=seed))
    assert len(result.ids) == 3
    assert min(result.kept(person) for person in (1, 2, 3)) > 0.95
    outlines = [result.outline_iou(person) for person in (1, 2, 3)]
    # Someone all but hidden has no outline, and scores nothing for the slivers that show.
    assert np.mean(outlines) >= 0.72
    assert min(outlines) >= 0.65


def test_people_cross_at_eye_level():
    result = follow(
        Scene(
            [Walker((0, 0.1, 0.72), (7, 0.9, 0.72)), Walker((0, 0.88, 0.85), (7, 0.12, 0.85))],
            view=EYE_LEVEL,
            seconds=7,
        )
    )
    assert len(result.ids) == 2
    assert min(result.kept(1), result.kept(2)) > 0.95


def test_people_in_the_first_frame_are_tracked_from_it_and_leave_no_ghost():
    walkers = [Walker((0, 0.3, 0.7), (3, 0.3, 0.7), (7, 0.85, 0.7)), Walker((0, 0.8, 0.5), (7, 0.2, 0.5))]
    result = follow(Scene(walkers, seconds=7))
    assert len(result.ids) == len(result.moments[0].tracks) == 2


def test_a_camera_that_starts_on_people_loses_their_ghosts():
    result = follow(Scene(CROSSING), online=True)
    assert [len(moment.tracks) for moment in result.moments[-10:]] == [2] * 10
    assert min(result.kept(1, start=2), result.kept(2, start=2)) > 0.9


@pytest.mark.parametrize("online", [False, True])
def test_someone_who_stands_for_a_minute_keeps_an_id_and_an_outline(online):
    walker = Walker((1, -0.05, 0.7), (5, 0.5, 0.7), (65, 0.5, 0.7), (68, 0.9, 0.7))
    result = follow(Scene([walker], fps=4, seconds=68), online=online)
    assert len(result.ids) == 1
    assert all(track and track.outline for _, track in result.tracks_of(1, start=3))


def test_what_stops_for_good_becomes_background():
    walker = Walker((0, 0.1, 0.7), (3, 0.5, 0.7), (12, 0.5, 0.7))
    settings = TrackerSettings(tracking=TrackingSettings(absorb_after=4))
    result = follow(Scene([walker], seconds=12), settings, online=True)
    assert result.moments[60].tracks
    assert not any(moment.tracks for moment in result.moments[85:])


@pytest.mark.parametrize("width", [0.09, 0.7])
def test_someone_who_passes_behind_a_pole_keeps_their_id(width):
    result = follow(Scene(CROSSING[:1], props=[Pole(0.5, 0.8, width=width)]))
    assert len(result.ids) == 1
    assert result.kept(1) > 0.9
    hidden = [track for shot, track in result.tracks_of(1) if not (shot.labels == 1).any()]
    assert len(hidden) > 0 or width < 0.5
    assert all(track.state == "occluded" and not track.outline for track in hidden)


def test_someone_behind_another_is_marked_occluded():
    result = follow(
        Scene([Walker((0, 0.1, 0.7), (6, 0.9, 0.7)), Walker((0, 0.9, 0.71), (6, 0.1, 0.71), stature=1.1)])
    )
    states = {
        track.state
        for moment in result.moments[27:34]
        for track in moment.tracks
        if track.id == result.id_of(1)
    }
    assert "occluded" in states
    assert min(result.kept(1), result.kept(2)) > 0.95


def test_people_who_are_never_alone_are_not_met_with_silence():
    result = follow(Scene([Walker((0, 0.1, 0.7), (6, 0.85, 0.7)), Walker((0, 0.14, 0.72), (6, 0.89, 0.72))]))
    assert 1 <= len(result.ids) <= 2
    assert all(moment.tracks for moment in result.moments)


def test_cars_get_one_track_each():
    result = follow(Scene([Car((0, -0.2, 0.6), (5, 1.2, 0.6)), Car((1, 1.2, 0.85), (6, -0.2, 0.85))]))
    assert result.labels == ["vehicle"] * 2
    assert result.tracker.learned()["heights"] == []


def test_a_car_among_people_gets_one_track():
    walkers = [Walker((0, 0.1, 0.5), (8, 0.9, 0.5)), Walker((0, 0.9, 0.42), (8, 0.3, 0.42))]
    result = follow(Scene([*walkers, Car((3, -0.3, 0.9), (8, 1.3, 0.9))], seconds=8))
    assert result.labels == ["person", "person", "vehicle"]
    assert result.kept(3, start=4.5, end=6.5) > 0.9


def test_people_seen_from_overhead_get_one_track_each():
    result = follow(
        Scene([Walker((0, 0.1, 0.3), (6, 0.9, 0.3)), Walker((0, 0.9, 0.7), (6, 0.1, 0.7))], view=OVERHEAD)
    )
    assert result.labels == ["person"] * 2
    assert min(result.kept(1), result.kept(2)) > 0.9


@pytest.mark.parametrize("online", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_someone_who_walks_up_to_the_lens_keeps_one_id(seed, online):
    """They end four times as tall as the picture, which their head and chest fill."""
    doorbell = View(top_height=-0.48, bottom_height=0.72, tilt=5, wall=0.5)
    rows = 0.4 + 1 / np.linspace(5, 0.3, 41)
    walker = Walker(
        (1, -0.05, rows[0]), *((5 + n / 5, 0.5, row) for n, row in enumerate(rows)), (15, 0.5, rows[-1])
    )
    result = follow(
        Scene([walker], view=doorbell, size=(240, 320), fps=15, seconds=15, seed=seed), online=online
    )
    assert (result.shots[-1].labels == 1).mean() > 0.5
    assert result.labels == ["person"]
    assert all(moment.tracks for moment in result.moments[45:])
    assert not result.events


def test_the_scale_is_learned_reported_and_can_be_stated():
    scene = Scene(crowd(6, seconds=8), seconds=8)
    result = follow(scene)
    rows, heights = np.transpose(result.tracker.learned()["heights"])
    boxes = np.array([box for shot in result.shots for box in shot.boxes.values()])
    true_heights = np.polyval(np.polyfit(boxes[:, 1] + boxes[:, 3], boxes[:, 3], 1), rows)
    assert heights == pytest.approx(true_heights, rel=0.1)
    assert f"{heights[0]:.0f} px" in result.tracker.describe_scale()

    stated = follow(scene, TrackerSettings(scale=ScaleSettings(heights=((100, 50), (200, 60)))))
    rows, heights = np.transpose(stated.tracker.learned()["heights"])
    assert heights == pytest.approx(40 + rows / 10, abs=0.1)


def test_nobody_is_followed_in_an_excluded_area():
    result = follow(
        Scene(CROSSING[:1]), TrackerSettings(exclude=(((192, 0), (384, 0), (384, 288), (192, 288)),))
    )
    assert result.kept(1, end=2.5) > 0.9
    assert not any(moment.tracks for moment in result.moments[38:])


def test_contours_beyond_the_limit_are_refused_with_an_event():
    result = follow(
        Scene(crowd(6, seconds=3), seconds=3), TrackerSettings(tracking=TrackingSettings(most_contours=2))
    )
    assert result.events == ["crowded"]
    assert max(len(moment.tracks) for moment in result.moments) == 2
