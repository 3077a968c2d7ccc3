"""The user's detections as a third source of proposals."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.scenes import DISTANT, EYE_LEVEL, Car, Crate, Scene, Walker
from tests.following import box_iou, follow
from tracker import Detections, Tracker, TrackerSettings
from tracker.tracking.recall import Recall
from tracker.tracking.settings import TrackingSettings

WALKER = Walker((0, 0.1, 0.85), (6, 0.9, 0.85))
SITTER = Walker((0, 0.5, 0.6), (99, 0.5, 0.6))


def corners(boxes):
    return np.array([(x, y, x + w, y + h) for x, y, w, h in boxes]).reshape(-1, 4)


def seeing(score=0.85, label="person", only=None):
    """A detector that finds the true boxes, whenever the tracker asks."""

    def detector(shot, window):
        boxes = corners(box for mover, box in shot.boxes.items() if only in (None, mover))
        return window and Detections(boxes, np.full(len(boxes), score), [label] * len(boxes), window)

    return detector


def rows(followed):
    return [(t.id, t.box, t.label) for moment in followed.moments for t in moment.tracks]


@pytest.mark.parametrize("online", [False, True])
def test_someone_who_never_moves_gets_a_track_and_an_outline(online):
    followed = follow(Scene([SITTER, WALKER], view=EYE_LEVEL), online=online, detector=seeing())
    assert followed.labels == ["person", "person"]
    assert followed.kept(1, start=1, overlap=0.7) > 0.95
    assert followed.outline_iou(1) > 0.6


def test_without_a_detector_they_are_scenery():
    assert not follow(Scene([SITTER], seconds=3)).ids


@pytest.mark.parametrize("online", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_they_keep_their_id_on_getting_up_and_leave_no_ghost(online, seed):
    rising = Walker((0, 0.3, 0.7), (8, 0.3, 0.7), (12, 0.9, 0.7))
    followed = follow(Scene([rising], seconds=12, seed=seed), online=online, detector=seeing())
    assert len(followed.ids) == 1
    assert followed.kept(1, start=1) > 0.95


def test_someone_who_stays_is_not_absorbed_while_they_are_detected():
    settings = TrackerSettings(tracking=TrackingSettings(absorb_after=3))
    scene = Scene([Walker((1, 0.1, 0.7), (3, 0.4, 0.7), (99, 0.4, 0.7))], seconds=12)
    followed = follow(scene, settings, online=True, detector=seeing())
    assert followed.kept(1, start=3) == 1
    there = followed.shots[-1].labels == 1
    assert np.abs(followed.tracker.background_image()[there].astype(int) - scene.backdrop[there]).mean() < 10
    assert not follow(scene, settings, online=True).moments[-1].tracks


def test_a_blind_detector_takes_nothing_away():
    scene = Scene([WALKER, Walker((0, 0.9, 0.6), (6, 0.1, 0.6))])
    assert rows(follow(scene, detector=seeing(only=0))) == rows(follow(scene))


def test_a_weak_score_where_nothing_moves_is_nobody():
    assert not follow(Scene([SITTER]), detector=seeing(score=0.35)).ids


def test_a_still_track_ends_when_the_detector_stops_finding_it():
    def wavering(shot, window):
        return seeing(only=1 if shot.time < 2 else 0)(shot, window)

    moments = follow(Scene([SITTER], seconds=12), online=True, detector=wavering).moments
    assert moments[19].tracks
    assert not moments[-1].tracks


def test_a_track_takes_the_detectors_class():
    car = Car((0, 0.1, 0.7), (4, 0.9, 0.7))
    assert follow(Scene([car], seconds=4), detector=seeing(label="truck")).labels == ["truck"]
    assert follow(Scene([WALKER]), detector=seeing(label="gorilla")).labels == ["gorilla"]


def test_a_miss_counts_only_at_sizes_at_which_the_detector_finds_people():
    recall, sizes = Recall(), np.array([0.2, 0.03])
    assert not recall.miss_odds(sizes, np.ones(2)).any()
    for _ in range(30):
        recall.add(sizes, np.array([True, False]), np.ones(2))
    large, small = recall.miss_odds(sizes, np.ones(2))
    assert large < -1
    assert small == 0
    assert not recall.miss_odds(sizes, np.full(2, 0.3)).any()


def test_what_is_parked_gets_no_track_from_those_who_pass_it():
    def parked(shot, window):
        return window and (corners([(150, 170, 90, 75)]), [0.9], ["car"])

    assert follow(Scene([WALKER], props=[Crate(0.5, 0.8)]), detector=parked).labels == ["person"]


def test_detections_may_come_late_on_every_frame_or_once():
    scene = Scene([WALKER, SITTER], view=EYE_LEVEL)

    def late(shot, window):
        then = max(shot.time - 0.3, 0)
        return window and seeing()(scene.at(then), window)._replace(time=then)

    for detector in (late, lambda shot, _: corners(shot.boxes.values())):
        followed = follow(scene, online=True, detector=detector)
        assert len(followed.ids) == 2
        assert followed.kept(1, start=1, overlap=0.6) > 0.9
    once = follow(scene, detector=lambda shot, _: None if shot.time else corners(shot.boxes.values()))
    assert once.kept(2) > 0.95


def test_detections_on_a_repeated_picture_are_not_lost():
    shot, tracker = Scene([SITTER], noise=0).at(0), Tracker()
    for n in range(25):
        tracks = tracker.update(shot.image, n / 10, corners(shot.boxes.values()) if n == 3 else None)
    assert [box_iou(track.box, shot.boxes[1]) > 0.8 for track in tracks] == [True]


def test_boxes_anywhere_and_of_any_size_do_no_harm():
    random, tracker = np.random.default_rng(0), Tracker()
    for shot in Scene([WALKER], seconds=4):
        middles, sides = random.uniform(-100, 500, (6, 2)), random.choice([0, 0.5, 3, 40, 2000], (6, 2))
        boxes = np.hstack([middles - sides / 2, middles + sides / 2])
        for track in tracker.update(shot.image, shot.time, (boxes, random.choice([0, 0.5, 1], 6))):
            assert np.isfinite(track.box).all()
    assert tracker.sightings


def looks(scene, detector):
    windows = []
    follow(scene, online=True, detector=lambda shot, window: windows.append(window) or detector(shot, window))
    return [window for window in windows if window]


def test_looks_are_few_while_nothing_changes():
    assert 15 <= len(looks(Scene([WALKER]), seeing())) <= 21
    assert len(looks(Scene([SITTER], seconds=12), seeing())) <= 10


def test_tiles_enlarge_only_small_people():
    near = Scene([WALKER], size=(768, 432), view=EYE_LEVEL, seconds=4)
    far = replace(near, movers=[Walker((0, 0.1, 0.4), (4, 0.2, 0.4))], view=DISTANT)
    of_near, of_far = ([w for w in looks(scene, seeing()) if w != (0, 0, 768, 432)] for scene in (near, far))
    assert sum(left == 0 for left, *_ in of_far) >= 8
    assert len(of_near) < len(of_far) / 2


@pytest.mark.parametrize(
    ("given", "labels"),
    [
        ([], ()),
        (np.empty((0, 4)), ()),
        ([[1, 2, 3, 4]], ("person",)),
        (([[1, 2, 3, 4]], [0.5]), ("person",)),
        ((np.ones((2, 4)), [1, 1], np.array([0.0, 2.0])), ("person", "2")),
        ((np.ones((2, 4)), [1, 1], ["Person", "dog"]), ("person", "dog")),
    ],
)
def test_the_forms_that_detections_take(given, labels):
    assert Detections.of(given).labels == labels


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        (np.ones((2, 6)), "a row of left"),
        ([[9, 9, 3, 4]], "a row of left"),
        ([[0, 0, np.nan, 4]], "a row of left"),
        (([[1, 2, 3, 4]], [85]), "a score from 0 to 1"),
        (([[1, 2, 3, 4]], [1], []), "a label"),
    ],
)
def test_wrong_detections_are_named(given, complaint):
    with pytest.raises(ValueError, match=complaint):
        Tracker().update(np.zeros((64, 64, 3), np.uint8), 0, given)
