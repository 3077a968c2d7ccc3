"""Other tests trust the renderer's truth, so it is checked against the pictures here."""

from dataclasses import replace

import av
import cv2
import numpy as np
import pytest

from benchmarks import scenes
from benchmarks.scenes import Car, Crate, Pole, Scene, Walker, crowd

ACROSS = Walker((0, 0.1, 0.7), (6, 0.9, 0.7), top=(30, 30, 200), trousers=(120, 40, 20))


def changed(first, second):
    return cv2.absdiff(first, second).max(axis=2) > 20


def test_one_seed_gives_one_picture_in_any_order():
    scene = Scene(crowd(4, 6), effects=[scenes.Rain()], seconds=1)
    in_order = list(scene)
    assert len(in_order) == 10
    assert np.array_equal(in_order[7].image, replace(scene).at(0.7).image)
    assert not np.array_equal(in_order[7].image, replace(scene, seed=1).at(0.7).image)


@pytest.mark.parametrize("effects", [[], [scenes.Bump(1)], [scenes.Pan()], [scenes.Shake()]])
def test_the_mask_and_box_lie_on_the_person_wherever_the_camera_points(effects):
    scene = Scene([ACROSS], effects=effects, size=(768, 576), shadows=0)
    shot = scene.at(3)
    mask, painted = shot.labels == 1, changed(shot.image, replace(scene, movers=[]).at(3).image)
    assert (mask & painted).sum() / (mask | painted).sum() > 0.85
    assert shot.boxes[1] == pytest.approx(cv2.boundingRect(mask.astype(np.uint8)), abs=1.5)


def test_the_nearer_person_hides_the_farther_whose_box_stays_whole():
    near = Walker((0, 0.9, 0.75), (6, 0.1, 0.75))
    alone, together = Scene([ACROSS]).at(3), Scene([ACROSS, near]).at(3)
    assert together.boxes[1] == alone.boxes[1]
    assert (together.labels == 1).sum() < 0.7 * (alone.labels == 1).sum()
    assert np.array_equal(together.labels == 1, (alone.labels == 1) & (together.labels != 2))


def test_a_wide_pole_hides_a_person_altogether():
    shot = Scene([ACROSS], props=[Pole(0.5, 0.8, width=0.7)]).at(3)
    assert list(shot.boxes) == [1]
    assert not shot.labels.any()


def test_a_walker_follows_the_waypoints_and_swings_only_while_walking():
    scene = Scene([Walker((1, 0.2, 0.7), (3, 0.5, 0.7), (5, 0.5, 0.7))])
    assert scene.at(0.9).boxes == scene.at(5.1).boxes == {}
    assert np.array_equal(scene.at(3.5).labels, scene.at(4.5).labels)
    left, top, width, height = scene.at(4).boxes[1]
    assert (left + width / 2, top + height) == pytest.approx((0.5 * 384, 0.7 * 288), abs=3)
    widths = [scene.at(time).boxes[1][2] for time in np.arange(1.5, 2.5, 0.1)]
    assert max(widths) > 1.5 * min(widths)


def test_a_scene_is_the_same_at_any_size():
    small = Scene([ACROSS, Car((0, 0.9, 0.5), (6, 0.1, 0.5))])
    large = replace(small, size=(768, 576))
    for label in (1, 2):
        assert large.at(2).boxes[label] == pytest.approx(np.multiply(small.at(2).boxes[label], 2))


@pytest.mark.parametrize("view", [scenes.DISTANT, scenes.ELEVATED, scenes.EYE_LEVEL, scenes.OVERHEAD])
def test_a_crowd_stays_in_view(view):
    scene = Scene(crowd(20, 60, view), view=view)
    assert [len(scene.at(time).boxes) for time in (0, 30, 60)] == [20, 20, 20]


@pytest.mark.parametrize(
    "change",
    [
        *(
            {"effects": [kind(1)]}
            for kind in (scenes.Exposure, scenes.LightsOn, scenes.Infrared, scenes.Bump)
        ),
        *(
            {"effects": [kind()]}
            for kind in (scenes.Shake, scenes.Pan, scenes.Ripples, scenes.Clock, scenes.Rain)
        ),
        {"effects": [scenes.Insect(2)]},
        {"props": [Crate(0.5, 0.7, until=1)]},
    ],
    ids=str,
)
def test_each_disturbance_changes_the_picture_and_labels_nothing(change):
    scene = Scene(**change)
    assert changed(scene.at(0).image, scene.at(2).image).sum() > 20
    assert not scene.at(2).labels.any()


def test_the_video_has_every_frame_at_its_time(tmp_path):
    scene = Scene([ACROSS], fps=30000 / 1001, seconds=0.4)
    with av.open(scene.write(tmp_path / "scene.mp4")) as video:
        for frame, shot in zip(video.decode(video=0), scene, strict=True):
            assert frame.time == pytest.approx(shot.time)
            assert cv2.absdiff(frame.to_ndarray(format="bgr24"), shot.image).mean() < 4
