"""The gestures that read the footage, made at the desk."""

import msgspec
import numpy as np
import pytest

from benchmarks.scenes import Car, Walker
from pipelines.errors import Failure
from pipelines.formats.reader import open_run
from pipelines.formats.replay import Replay
from pipelines.web.review import reel
from pipelines.web.review.desk import Desk
from pipelines.web.review.gestures import Add, Change, Extend, Paint, Place, Reshape, Restart
from pipelines.web.review.trails import track_in
from tests.following import box_iou
from tests.pipelines.web.review.staged import Film, stage, walk

ALL = set(range(60))


def make(run, *gestures):
    desk = Desk(run, Replay(run))
    return [desk.correct(desk.work_on(gesture, None)()) for gesture in gestures][-1]


def add(film, person, frame, **more):
    return Add(frame, film.shots[frame].boxes[person], **more)


@pytest.mark.parametrize("scene", ["holds them", "is of another day", "is missing"])
def test_someone_who_stands_still_is_added_whatever_the_empty_scene(film, tmp_path, scene):
    left, top, width, height = np.round(film.shots[0].boxes[3]).astype(int)
    picture, window = film.backdrop.copy(), np.s_[top - 3 : top + height + 3, left - 3 : left + width + 3]
    picture[window] = film.shots[0].image[window]
    if scene == "is of another day":
        picture[:, 320:] = film.backdrop[:, 320:] // 2 + 100
    run = film.stage(tmp_path / "run", film.track(1, 1), film.track(2, 2), scene=picture)
    if scene == "is missing":
        (run.folder / "scene.jpg").unlink()
    make(run, add(film, 3, 30))
    assert film.frames_on(3, run, 3) == ALL
    assert min(film.outline_iou(3, run, 3, frame) for frame in (0, 30, 59)) > 0.6


@pytest.mark.parametrize("frame", [5, 50])
def test_someone_in_the_empty_scene_is_followed_to_and_from_their_place(tmp_path, frame):
    film = Film(tmp_path, Walker((0, 0.4, 0.7), (3, 0.4, 0.7), (6, 0.7, 0.7), top=(40, 40, 200)))
    run = film.stage(tmp_path / "run", scene=film.shots[0].image)
    make(run, add(film, 1, frame))
    assert len(film.frames_on(1, run, 1)) > 54


def test_a_vehicle_is_followed_until_it_leaves(tmp_path):
    film = Film(tmp_path, Car((0, 0.3, 0.7), (6, 1.6, 0.7)))
    run = film.stage(tmp_path / "run")
    make(run, add(film, 1, 10, label="vehicle"))
    assert film.frames_on(1, run, 1) >= set(range(26))
    assert run.boxes_of(1).frame.max() < 42
    assert run.label_of(1) == "vehicle"


def test_someone_added_in_a_gap_joins_the_tracks_on_both_sides(film, tmp_path):
    run = film.stage(
        tmp_path / "run", film.track(4, 2, range(15)), film.track(9, 2, range(45, 60)), film.track(1, 1)
    )
    answer = make(run, add(film, 2, 20))
    assert (answer["subject"], answer["gone"], run.track_ids) == (4, [9], [1, 4])
    assert film.frames_on(2, run, 4) == ALL


def test_someone_who_cannot_be_seen_is_bridged_from_a_box_to_their_track(film, tmp_path):
    unseen = walk(5, (4, 200, 120), (6, 240, 120))
    run = film.stage(tmp_path / "run", unseen)
    make(run, Place(5, 10, (125, 40, 30, 80)))
    boxes = run.boxes_of(5)
    assert np.allclose(boxes.box[boxes.frame >= 10, 0], 125 + 2 * np.arange(50), atol=4)


def test_a_box_that_was_drawn_stays_when_another_is(film, tmp_path):
    run = film.stage(tmp_path / "run", film.track(5, 2))
    odd = (300, 40, 30, 80)
    make(run, Place(5, 20, odd), Place(5, 30, film.shots[30].boxes[2]))
    assert track_in(run, 5, 20).box == odd


def test_backward_reading_holds_a_bounded_chunk(film, tmp_path, monkeypatch):
    monkeypatch.setattr(reel, "CHUNK_PIXELS", 7000)
    run, read = film.stage(tmp_path / "run"), []
    footage = reel.Reel(run, Replay(run))
    forward = list(footage.read(range(60), lambda frame: frame.y.sum(), 1000))
    backward = footage.read(range(59, -1, -1), lambda frame: read.append(1) or frame.y.sum(), 1000)
    assert (next(backward), len(read)) == (forward[-1], 7)
    assert list(backward) == forward[-2::-1]


@pytest.mark.parametrize(
    ("gesture", "reason"),
    [
        (Add(60, (10, 10, 30, 80)), "no frame 60"),
        (Add(-1, (10, 10, 30, 80)), "no frame -1"),
        (Add(0, (10, 10, 1, 1)), "at least 4 pixels"),
        (Add(0, (700, 10, 30, 80)), "in the picture"),
        (Add(0, (10, 10, 30, 80), "\n"), "a label is one line"),
        (Extend(9, forward=True), "no track 9"),
        (Restart(5, 50, forward=True), "not in frame 50"),
        (Paint(5, 0, [(5, 5)], 3, inside=False), "as it is"),
    ],
)
def test_an_impossible_gesture_is_refused_with_the_reason(film, tmp_path, gesture, reason):
    run = film.stage(tmp_path / "run", film.track(5, 1, range(10)))
    with pytest.raises(Failure, match=reason):
        make(run, gesture)
    assert not open_run(run.folder).corrections


@pytest.mark.parametrize("box", [(0, 0, 640, 360), (634, 354, 6, 6), (-20, -40, 30, 80), (100, 100, 300, 4)])
def test_any_box_in_the_picture_gives_a_track(film, tmp_path, box):
    run = film.stage(tmp_path / "run", film.track(5, 1))
    make(run, Add(30, box))
    assert track_in(run, 6, 30).box == box


@pytest.mark.parametrize("box", ["[0, 0, 0, 5]", "[0, 0, 1e99, 5]", "[0, 0, 5]"])
def test_a_request_that_is_no_gesture_is_not_decoded(box):
    with pytest.raises(msgspec.ValidationError):
        msgspec.json.decode(f'{{"action": "add", "frame": 0, "box": {box}}}', type=Change)


def test_without_footage_one_frame_is_mended_and_nobody_is_followed(tmp_path):
    desk = Desk(run := stage(tmp_path, [walk(1, (0, 100, 200), (10, 500, 200))]))
    ring = [(85, 120), (115, 120), (115, 220), (85, 220)]
    assert desk.correct(desk.work_on(Reshape(1, 0, [ring]), None)())["text"] == "Mend 1 in frame 0"
    assert track_in(run, 1, 0).box == (85, 120, 30, 100)
    with pytest.raises(Failure, match="clean footage"):
        desk.work_on(Extend(1, forward=True), None)


def test_nothing_else_is_changed_while_someone_is_followed(film, tmp_path):
    run = film.stage(tmp_path / "run")
    desk = Desk(run, Replay(run))
    desk.work_on(add(film, 3, 0), None)
    with pytest.raises(Failure, match="another page"):
        desk.undo()


@pytest.mark.parametrize("tracked", [(1, 2, 3), (2, 3)])
def test_only_motion_without_a_track_is_doubted(film, tmp_path, tracked):
    run = film.stage(tmp_path / "run", *(film.track(person, person) for person in tracked))
    desk = Desk(run, Replay(run))
    desk.look_for_motion()
    desk.search.wait()
    missed = [doubt for doubt in desk.doubt_search()() if doubt.kind == "missed"]
    assert bool(missed) == (1 not in tracked)
    assert all(box_iou(one.fix.box, film.shots[one.frame].boxes[1]) > 0.5 for one in missed)
