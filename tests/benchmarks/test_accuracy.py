"""Accuracy on real footage may not drop. These go through the commands, with default settings."""

from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

import pytest

from benchmarks import views
from benchmarks.accuracy import score
from benchmarks.online import last_pass
from benchmarks.outlines import crowd_outline_iou
from benchmarks.sequences import sequence, sequences
from benchmarks.yolo import yolo_model


def side_by_side(scorer, clips):
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(clips, pool.map(scorer, clips), strict=True))


@pytest.mark.usefixtures("data", "peers")
def test_the_tracking_sequences_keep_their_scores():
    scores = {clip.name: found for clip, found in side_by_side(score, sequences("tracking")).items()}
    hota = {name: found["HOTA"] for name, found in scores.items()}
    # Rounding alone moves a short, crowded sequence by a few points, and with it the mean by one.
    floors = {"pets09-s2l1": 73, "tud-stadtmitte": 51, "adl-rundle-6": 44, "kitti-17": 47, "lobby-wide": 46}
    assert all(hota[name] >= floor for name, floor in floors.items()), hota
    assert fmean(hota[name] for name in floors) >= 55
    assert scores["pets09-s2l1"]["MOTA"] >= 92
    assert scores["pets09-s2l1"]["IDF1"] >= 95


@pytest.mark.usefixtures("data")
def test_people_are_found_on_other_cameras_and_not_where_there_are_none():
    results = side_by_side(views.score, views.views())
    for is_held_out in (False, True):
        assert (
            views.mean_f1({view: found for view, found in results.items() if view.is_held_out == is_held_out})
            >= 0.76
        )
    assert min(found.f1 for view, found in results.items() if view.has_people) >= 0.45
    assert views.false_people(results) <= 20


@pytest.mark.usefixtures("data", "peers")
def test_a_camera_that_starts_on_a_crowd_recovers():
    assert last_pass(sequence("tud-stadtmitte"))["HOTA"] >= 46


def test_each_outline_in_a_crowd_is_its_own_persons():
    assert crowd_outline_iou() >= 0.76


@pytest.mark.usefixtures("data", "peers")
def test_a_detector_helps_where_it_sees_and_costs_nothing_where_it_is_blind():
    floors = {"tud-stadtmitte": 60, "kitti-17": 54, "lobby-wide": 47}
    scores = side_by_side(lambda name: score(sequence(name), "--detector", str(yolo_model())), floors)
    assert all(scores[name]["HOTA"] >= floor for name, floor in floors.items()), scores
