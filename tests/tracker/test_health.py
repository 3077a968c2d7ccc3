"""The tracker says when it is doing badly, and only then."""

import numpy as np
import pytest

from benchmarks.scenes import Scene, Walker, crowd
from tests.following import follow
from tracker import Tracker, TrackerSettings
from tracker.tracking.settings import TrackingSettings

WALKER = Walker((0, 0.05, 0.7), (14, 0.95, 0.7))


def doubts(result):
    return list(result.tracker.health()["doubts"])


def test_a_good_run_has_no_doubts():
    health = follow(Scene([WALKER])).tracker.health()
    assert health["doubts"] == {}
    assert health["frame_rate"] == pytest.approx(10)


def test_motion_without_tracks_is_told():
    settings = TrackerSettings(tracking=TrackingSettings(most_contours=1))
    assert doubts(follow(Scene(crowd(10, seconds=4), seconds=4), settings)) == ["unexplained_motion"]


def test_ground_that_is_never_seen_is_told():
    scene, tracker = Scene(), Tracker()
    tracker.look_ahead((shot.time, shot.image) for shot in scene)
    for n in range(20):
        image = scene.at(n / 10).image
        image[100:250, 100:200] = 0, 0, 200 + 40 * (n % 2)
        tracker.update(image, n / 10)
    assert tracker.health()["unseen_ground"] == pytest.approx(150 * 100 / (384 * 288), abs=0.02)
    assert "unseen_ground" in tracker.health()["doubts"]


@pytest.mark.parametrize("copies", [1, 10])
def test_too_few_new_pictures_are_told_however_often_each_is_repeated(copies):
    tracker = Tracker()
    for shot in Scene([WALKER], fps=1, seconds=14):
        for time in shot.time + np.arange(copies) / copies:
            tracker.update(shot.image, time)
    assert tracker.health()["frame_rate"] == pytest.approx(1)
    assert "low_frame_rate" in tracker.health()["doubts"]
