"""The blur holds whatever the tracks say. No tracker runs here: each test stores the tracks that it means."""

from contextlib import closing

import cv2
import numpy as np
import pytest

from pipelines.drawing.blur import Blur
from pipelines.drawing.stretches import steady_stretches
from pipelines.formats.corrections import Label
from pipelines.formats.manifest import Manifest, Source
from pipelines.formats.reader import open_run
from pipelines.formats.replay import Replay
from pipelines.formats.writer import RunWriter
from tests.clips import write_clip
from tracker.results import Event, Moment, Track

SIZE = WIDTH, HEIGHT = 192, 128
FRAMES = 60
FAR = np.s_[96:120, 8:184]
"""Where nobody goes."""


def texture(seed, height, width):
    coarse = np.random.default_rng(seed).integers(40, 200, (height // 4, width // 4, 1), np.uint8)
    return cv2.resize(coarse.repeat(3, axis=2), (width, height))


WALL, OTHER_WALL, PERSON = texture(1, HEIGHT, WIDTH), texture(2, HEIGHT, WIDTH), texture(3, 40, 16)


def scene(left=None, wall=WALL):
    image = wall.copy()
    if left is not None:
        image[20:60, left : left + 16] = PERSON
    return image


def head(left):
    return np.s_[20:30, left : left + 16]


def store(folder, images, places=None, events=(), name="a.mp4", rate=10):
    """`places` is the left of the one track, by frame."""
    source = write_clip(folder / name, images, rate=rate)
    with RunWriter(folder / "run", Manifest(sources=(Source.of(source),), size=SIZE)) as run:
        for frame in range(len(images)):
            tracks = (Track(1, (places[frame], 20, 16, 40), (), 1.0),) if frame in (places or ()) else ()
            run.write(Moment(frame / rate, tracks, tuple(e for e in events if e.time == frame / rate)))
        run.finish()
    return open_run(folder / "run")


def blurred(run):
    """A function that tells whether a part of a frame is still sharp."""
    replay = Replay(run)
    before = [picture.frame.y.copy() for picture in replay.pictures()]
    with closing(Blur(run, replay).apply(zip(run.rows(), replay.pictures(), strict=True))) as frames:
        after = [picture.frame.y.copy() for _, picture in frames]
    assert len(after) == len(before)

    def is_sharp(frame, part):
        left, right = (np.abs(np.diff(images[frame][part].astype(int))).sum() for images in (after, before))
        return left > 0.4 * right

    return is_sharp


@pytest.mark.parametrize(
    "place",
    [
        lambda frame: 10 + 2 * frame,
        lambda frame: 80 + frame // 4 % 3,
        lambda frame: 80 if frame < 45 else None,
        lambda frame: 80 if frame > 14 else None,
        lambda frame: 80 if 12 < frame < 54 else None,
        lambda frame: 80 if frame == 31 else None,
    ],
    ids=["walks", "only stirs", "leaves", "arrives", "stays most of the time", "is seen once"],
)
def test_someone_without_a_track_is_covered_and_the_scene_is_not(place, tmp_path):
    is_sharp = blurred(store(tmp_path, [scene(place(frame)) for frame in range(FRAMES)]))
    assert not any(is_sharp(frame, head(place(frame))) for frame in range(FRAMES) if place(frame))
    assert all(is_sharp(frame, FAR) for frame in range(FRAMES))


def test_a_track_on_the_place_that_someone_left_does_not_uncover_them(tmp_path):
    images = [scene(80 if frame < 40 else None) for frame in range(FRAMES)]
    is_sharp = blurred(store(tmp_path, images, dict.fromkeys(range(40, FRAMES), 80)))
    assert not any(is_sharp(frame, head(80)) for frame in range(40))


def test_the_place_of_a_tracked_visit_is_sharp_before_and_after(tmp_path):
    visit = dict.fromkeys(range(20, 40), 80)
    is_sharp = blurred(store(tmp_path, [scene(visit.get(frame)) for frame in range(FRAMES)], visit))
    assert [is_sharp(frame, head(80)) for frame in (0, 30, FRAMES - 1)] == [True, False, True]


@pytest.mark.parametrize("label", ["person", "vehicle", "other"])
def test_a_track_that_never_moves_is_covered_whatever_its_label(label, tmp_path):
    run = store(tmp_path, [scene(80)] * 25, dict.fromkeys(range(25), 80))
    run.correct(Label(1, label))
    is_sharp = blurred(run)
    assert not any(is_sharp(frame, head(80)) for frame in range(25))


def test_sway_and_exposure_leave_the_scene_sharp(tmp_path):
    images = []
    for frame in range(FRAMES):
        wide = np.pad(scene(10 + 2 * frame), ((2, 2), (2, 2), (0, 0)), "edge")
        view = wide[frame % 3 + 1 :, frame % 5 :][:HEIGHT, :WIDTH]
        images.append(cv2.convertScaleAbs(view, alpha=0.85 + frame / 200))
    is_sharp = blurred(store(tmp_path, images))
    assert not any(is_sharp(frame, head(12 + 2 * frame - frame % 5)) for frame in range(FRAMES))
    assert all(is_sharp(frame, FAR) for frame in range(FRAMES))


def test_all_is_covered_while_tracking_was_paused(tmp_path):
    events = Event("camera_moving", 4.0), Event("camera_steady", 6.0)
    is_sharp = blurred(store(tmp_path, [WALL] * 50 + [OTHER_WALL] * 50, events=events))
    assert [frame for frame in range(100) if not is_sharp(frame, FAR)] == list(range(28, 62))


def test_a_new_view_that_nobody_reported_is_covered(tmp_path):
    is_sharp = blurred(store(tmp_path, [WALL] * 45 + [scene(80, OTHER_WALL)] * 15))
    assert not any(is_sharp(frame, head(80)) for frame in range(45, FRAMES))


@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_the_scene_follows_the_light_through_a_long_run(name, tmp_path):
    images = [cv2.convertScaleAbs(scene(10 + frame), alpha=1 - frame / 220) for frame in range(150)]
    is_sharp = blurred(store(tmp_path, images, name=name, rate=1))
    assert not any(is_sharp(frame, head(10 + frame)) for frame in range(150))
    assert all(is_sharp(frame, FAR) for frame in range(150))


@pytest.mark.parametrize(
    ("seconds", "events", "expected"),
    [
        (0, {}, []),
        (1.5, {}, []),
        (100, {}, [(0, 500), (500, 1000)]),
        (30, {10: "scene_changed"}, [(0, 90), (120, 300)]),
        (30, {10: "scene_changed", 14: "camera_moving"}, [(0, 90)]),
        (30, {10: "camera_moving", 12: "scene_changed", 20: "camera_steady"}, [(0, 90), (200, 300)]),
    ],
)
def test_the_stretches_in_which_the_scene_can_be_known(seconds, events, expected):
    found = steady_stretches(np.arange(10 * seconds) / 10, [Event(kind, t) for t, kind in events.items()])
    assert found == [range(*ends) for ends in expected]
