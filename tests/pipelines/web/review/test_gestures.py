"""Each gesture that reads the footage, made in real Chromium."""

import re
import time

import pytest
from msgspec.structs import replace

from pipelines.formats.reader import open_run
from pipelines.web.review.trails import track_in
from tests.pipelines.web.review.browsing import drag, expect, outline, press, says, visit
from tests.pipelines.web.review.staged import SIZE, served, without_legs
from tracker.following.course import Course
from tracker.raster import fill

ALL = set(range(60))


def drag_box(page, box):
    left, top, width, height = box
    drag(page, (left + width, top + height), (left, top))


def select(page, track):
    while not page.locator(f'.selected[data-id="{track}"]').count():
        page.keyboard.press("t")


@pytest.fixture(scope="module", autouse=True)
def _patience():
    """On a first run, the tracker is compiled for the first gesture."""
    expect.set_options(timeout=180_000)


def test_someone_is_added_from_a_box_and_one_undo_takes_them_away(page, film, tmp_path):
    run = film.stage(tmp_path / "run", film.track(7, person=2))
    with served(run.folder) as url:
        visit(page, url + "#10")
        page.keyboard.press("a")
        drag_box(page, film.shots[10].boxes[1])
        says(page, "Saved: Add 8 in frames 0–59")
        expect(page.locator("#selection")).to_contain_text("Track 8")
        assert len(film.frames_on(1, run, 8)) > 54
        assert min(film.outline_iou(1, run, 8, frame) for frame in (0, 10, 50)) > 0.65
        press(page, "Control+z", "Undone: Add 8")
        expect(outline(page, 8)).to_have_count(0)


def test_following_shows_its_progress_and_keeps_what_it_has_when_stopped(page, film, tmp_path, monkeypatch):
    add = Course.add
    monkeypatch.setattr(Course, "add", lambda *arguments: time.sleep(0.3) or add(*arguments))
    run = film.stage(tmp_path / "run")
    with served(run.folder) as url:
        visit(page, url + "#30")
        page.get_by_role("button", name="Add someone").click()
        drag_box(page, film.shots[30].boxes[3])
        expect(page.locator("#progress")).to_contain_text(re.compile(r"frames 2\d–3\d"))
        page.get_by_role("button", name="Stop here").click()
        says(page, "Saved: Add 1")
        expect(page.locator("#progress")).to_be_hidden()
    assert {29, 30, 31} <= film.frames_on(3, run, 1) < set(range(5, 55))


def test_a_track_is_extended_both_ways_and_joins_its_sequel(page, film, tmp_path):
    pieces = film.track(5, 1, range(8, 16)), film.track(6, 1, range(45, 60))
    run = film.stage(tmp_path / "run", *pieces, film.track(7, person=2))
    with served(run.folder) as url:
        visit(page, url + "#10")
        select(page, 5)
        press(page, "e", "Saved: Extend 5 in frames 16–44, merge 6 into 5")
        press(page, "Shift+E", "Saved: Extend 5 in frames 0–7")
        press(page, "e", "Not saved: track 5 could not be followed any further")
    assert len(film.frames_on(1, run, 5)) > 54


def test_a_track_that_strays_is_followed_again_from_a_good_frame(page, film, tmp_path):
    def astray(track):
        return replace(track, box=(20, 20, 30, 80), outline=())

    wrong = [film.track(5, 2, frames, astray) for frames in (range(10), range(21, 60))]
    run = film.stage(tmp_path / "run", film.track(5, 2, range(10, 21)), *wrong, film.track(6, person=1))
    with served(run.folder) as url:
        visit(page, url + "#15")
        select(page, 5)
        press(page, "f", "Saved: Follow 5 in frames 16–59")
        press(page, "Shift+F", "Saved: Follow 5 in frames 0–14")
    assert len(film.frames_on(2, run, 5)) > 56


def test_the_right_box_replaces_a_track_until_it_agrees(page, film, tmp_path):
    def beside(track):
        return replace(track, box=(track.box[0] + 40, *track.box[1:]), outline=())

    right = [film.track(5, 2, frames) for frames in (range(15), range(26, 60))]
    run = film.stage(tmp_path / "run", *right, film.track(5, 2, range(15, 26), beside), film.track(6, 1))
    with served(run.folder) as url:
        visit(page, url + "#20")
        select(page, 5)
        page.keyboard.press("b")
        drag_box(page, film.shots[20].boxes[2])
        says(page, "Saved: Place 5")
    (step,) = open_run(run.folder).corrections
    assert film.frames_on(2, run, 5) == ALL
    assert step.edits[0].frames < 45


def test_legs_are_painted_in_and_out_and_the_frames_round_it_follow(page, film, tmp_path):
    right = [film.track(5, 3, frames) for frames in (range(10), range(40, 60))]
    run = film.stage(tmp_path / "run", *right, film.track(5, 3, range(10, 40), without_legs))
    left, top, width, height = film.shots[20].boxes[3]
    legs = [(left + width / 2, top + share * height) for share in (0.65, 0.93)]
    before = film.outline_iou(3, run, 5, 35)
    with served(run.folder) as url:
        visit(page, url + "#20")
        select(page, 5)
        page.keyboard.press("i")
        drag(page, *legs)
        says(page, "Saved: Mend 5 in frames 10–39")
        assert film.outline_iou(3, run, 5, 35) > before + 0.05
        assert track_in(open_run(run.folder), 5, 35).box[3] == pytest.approx(height, rel=0.1)

        page.keyboard.press("x")
        drag(page, *legs)
        says(page, "Saved: Mend 5 in frames 0–59")
    x, y = legs[1]
    assert not fill(track_in(open_run(run.folder), 5, 55).outline, SIZE)[int(y) - 5, int(x)]


def test_an_outline_is_dragged(page, film, tmp_path):
    run = film.stage(tmp_path / "run", film.track(5, 3, alter=without_legs))
    left, top, width, height = film.shots[20].boxes[3]
    with served(run.folder) as url:
        visit(page, url + "#20")
        select(page, 5)
        page.keyboard.press("d")
        drag(page, *((left + width / 2, top + share * height) for share in (0.65, 1)))
        says(page, "Saved: Mend 5 in frames 0–59")
    assert all(track_in(open_run(run.folder), 5, frame).box[3] > 0.9 * height for frame in (0, 20, 59))


def test_untracked_motion_is_a_doubt_that_one_key_settles(page, film, tmp_path):
    run = film.stage(tmp_path / "run", film.track(6, person=2), film.track(7, person=3))
    with served(run.folder) as url:
        visit(page, url)
        page.get_by_text("Someone moves untracked").first.click()
        expect(page.locator(".offer")).to_have_count(1)
        press(page, "y", "Saved: Add 8")
        expect(page.get_by_text("moves untracked")).to_have_count(0)
    assert len(film.frames_on(1, run, 8)) > 50
