"""The review page in real Chromium, worked with mouse and keys."""

import csv
import shutil
from contextlib import ExitStack
from urllib.parse import urlsplit

import numpy as np
import pytest

from pipelines.cli import main
from pipelines.config.loading import load_settings
from pipelines.formats.reader import open_run
from tests.pipelines.web.review.browsing import (
    WALKS,
    drag,
    expect,
    go_to,
    on_screen,
    outline,
    press,
    reviewing,
    says,
    visit,
)
from tests.pipelines.web.review.staged import served, stage, stage_live, walk


def test_corrections_and_a_line_survive_a_reload_and_reach_export_and_report(page, tmp_path):
    folder = stage(tmp_path / "run", WALKS).folder
    untouched = (folder / "tracks.jsonl").read_bytes()
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    with reviewing(folder) as (url, _):
        visit(page, url)
        go_to(page, 80)
        outline(page, 2).click()
        press(page, "s", "Saved: Split 4 off 2 at frame 80")

        page.get_by_text("3 may be 1 again").click()
        press(page, "m", "Saved: Merge 3 into 1")
        outline(page, 2).click()
        press(page, "Delete", "Saved: Delete 2")
        expect(outline(page, 2)).to_have_count(0)
        press(page, "Control+z", "Undone: Delete 2")

        page.get_by_role("button", name="Line", exact=True).click()
        page.mouse.click(*on_screen(page, 400, 40))
        page.mouse.click(*on_screen(page, 400, 350))
        page.get_by_label("Name").fill("door")
        press(page, "Enter", "Saved: Rename")

        page.reload()
        expect(page.locator("#history li")).to_have_text(["Merge 3 into 1", "Split 4 off 2 at frame 80"])
        expect(page.locator("#shapes text")).to_have_text("door")
        expect(page.locator("#frame")).to_have_value("45")
        expect(page.locator(".track text")).to_have_text(["2", "1"])
    assert all(address.startswith(url) for address in asked)

    main(["export", str(folder), "--format", "mot", "-o", str(tmp_path / "mot.txt")], standalone_mode=False)
    frames, ids = np.loadtxt(tmp_path / "mot.txt", delimiter=",", usecols=(0, 1), dtype=int).T
    spans = {track: (frames[ids == track].min(), frames[ids == track].max()) for track in set(ids)}
    assert spans == {1: (1, 100), 2: (1, 80), 4: (81, 100)}
    main(["report", str(folder)], standalone_mode=False)
    crossings = csv.DictReader((folder / "crossings.csv").read_text("utf-8-sig").splitlines())
    assert [(row["line"], row["track"], row["direction"]) for row in crossings] == [
        ("door", "2", "left"),
        ("door", "1", "right"),
    ]
    assert (folder / "tracks.jsonl").read_bytes() == untouched


def test_a_refusal_a_swap_a_label_and_redo(page, tmp_path):
    folder = stage(tmp_path / "run", WALKS).folder
    with served(folder) as url:
        visit(page, url + "#20")
        press(page, "m", "Select two tracks")
        outline(page, 1).click()
        outline(page, 2).click(modifiers=["Shift"])
        press(page, "m", "in view together")
        press(page, "w", "Saved: Swap 1 and 2 from frame 20")
        for key in ("Escape", "t", "l"):
            page.keyboard.press(key)
        page.keyboard.type("<img src=x> swm")
        press(page, "Enter", "Saved: Label 1")
        press(page, "Control+z", "Undone: Label")
        press(page, "Control+Shift+z", "Redone: Label")
        expect(page.locator('.track[data-id="1"] text')).to_have_text("1 <img src=x> swm")
        assert page.locator("img").count() == 0
    run = open_run(folder)
    assert run.labels == {1: "<img src=x> swm"}
    assert [[track.id for track in row.tracks] for row in run.rows(19, 21)] == [[1, 2], [2, 1]]


def test_stepping_playing_and_the_timeline_follow_uneven_frames(page, tmp_path):
    with served(stage(tmp_path / "run", WALKS, times=[0, 0.04, 0.5, 0.51, 3, 4.6, 4.7]).folder) as url:
        visit(page, url)
        for key, time in [
            ("End", "04.700"),
            ("ArrowLeft", "04.600"),
            ("ArrowLeft", "03.000"),
            ("Home", "00.000"),
        ]:
            page.keyboard.press(key)
            expect(page.locator("#time")).to_contain_text(time)
        for _ in range(3):
            page.keyboard.press("ArrowRight")
        expect(page.locator("#time")).to_contain_text("00.510")
        page.select_option("#speed", "8")
        page.keyboard.press("Space")
        expect(page.locator("#time")).to_contain_text("04.700")
        expect(page.locator("#play")).to_contain_text("Play")

        width = page.locator("#timeline").bounding_box()["width"]
        page.locator("#timeline").dblclick(position={"x": width * 2.5 / 7, "y": 18})
        expect(page.locator("#selection")).to_contain_text("Track 1")
        expect(page.locator("#time")).to_contain_text("00.500")


def test_areas_are_drawn_reshaped_and_undone_on_a_live_segment(page, tmp_path):
    _, segment = stage_live(tmp_path / "live", WALKS)
    with served(segment) as url:
        visit(page, url)
        expect(page.locator("#notes")).to_contain_text("clean pictures")
        for key, left in (("2", 100), ("3", 400)):
            page.keyboard.press(key)
            for corner in ((left, 100), (left + 100, 100), (left + 100, 200)):
                page.mouse.click(*on_screen(page, *corner))
            press(page, "Enter", "Saved: Draw")
        page.mouse.move(*on_screen(page, 200, 200))
        page.mouse.down()
        page.mouse.move(*on_screen(page, 250, 300))
        page.mouse.up()
        expect(page.locator("#message")).to_contain_text("Saved: Reshape")
        page.get_by_label("Remove the excluded area").click()
        press(page, "Control+z", "Undone: Remove")
    settings = load_settings(segment / "scene.yaml")
    assert np.allclose(settings.zones["zone 1"], [(100, 100), (200, 100), (250, 300)], atol=1)
    assert np.allclose(settings.exclude, [[(400, 100), (500, 100), (500, 200)]], atol=1)


@pytest.mark.parametrize("how", ["tracked again", "another run on that port"])
def test_a_tab_that_was_left_open_cannot_edit_another_run(page, tmp_path, how):
    folder = stage(tmp_path / "first", WALKS).folder
    with ExitStack() as servers:
        url = servers.enter_context(served(folder))
        visit(page, url)
        outline(page, 1).click()
        if how == "tracked again":
            stage(folder, WALKS, overwrite=True)
        else:
            servers.close()
            folder = shutil.copytree(folder, tmp_path / "second")
            servers.enter_context(served(folder, urlsplit(url).port))
        press(page, "Delete", "nothing was done")
        nameless = page.request.post(f"{url}api/corrections", data={"action": "delete", "track": 1})
    assert nameless.status == 409
    assert not open_run(folder).corrections


def test_a_double_click_splits_once(page, tmp_path):
    with served(stage(tmp_path / "run", WALKS).folder) as url:
        visit(page, url + "#20")
        outline(page, 1).click()
        page.get_by_role("button", name="Split").dblclick(delay=150)
        page.wait_for_timeout(300)
        says(page, "Saved: Split 4 off 1 at frame 20")


def test_neither_a_replay_nor_a_bar_moves_a_correction(page, tmp_path):
    bouncing = [walk(n, (0, x, 300), (5, 300, 300), (10, x, 300)) for n, x in ((1, 100), (2, 500))]
    with served(stage(tmp_path / "run", bouncing).folder) as url:
        visit(page, url)
        page.keyboard.press("n")
        page.select_option("#speed", "8")
        page.get_by_role("button", name="Replay").click()
        expect(page.locator("#play")).to_contain_text("Pause")
        expect(page.locator("#play")).to_contain_text("Play")
        press(page, "w", "Saved: Swap 1 and 2 from frame 50")
        press(page, "Control+z", "Undone")

        page.get_by_text("1 and 2 overlap").click()
        page.select_option("#speed", "0.25")
        page.keyboard.press("r")
        expect(page.locator("#play")).to_contain_text("Pause")
        press(page, "w", "Saved: Swap 1 and 2 from frame 50")

        page.locator("#timeline").click(position={"x": 30, "y": 18})
        press(page, "s", "Saved: Split 3 off 1 at frame 50")


def test_doubts_offer_their_corrections_and_stay_seen_in_the_next_visit(page, tmp_path):
    blink = walk(4, (2, 560, 120), (2.5, 560, 120))
    folder = stage(tmp_path / "run", [*WALKS, blink]).folder
    with served(folder) as url:
        visit(page, url)
        page.keyboard.press("n")
        expect(page.locator("#accept")).to_contain_text("Merge 3 into 1")
        page.get_by_text("4 begins mid-picture").click()
        expect(page.locator("#accept")).to_contain_text("Delete 4")
        page.get_by_role("button", name="Back", exact=True).click()
        press(page, "y", "Saved: Merge 3 into 1")
        expect(page.get_by_text("3 may be 1 again")).to_have_count(0)
    with served(folder) as url:
        visit(page, url)
        expect(page.locator("#doubts .seen")).to_contain_text(["4 begins mid-picture"])


def test_an_open_doubt_shows_all_its_reasons(page, tmp_path):
    huddle = [walk(n, (4, 300 + 3 * n, 200), (5, 300 + 3 * n, 200)) for n in (1, 2, 3)]
    with served(stage(tmp_path / "run", huddle).folder) as url:
        visit(page, url)
        page.get_by_text("more").first.click()
        expect(page.locator("#doubts [aria-current=true] div").nth(4)).to_be_visible()
        expect(page.locator("#doubts [aria-current=true]")).not_to_contain_text("more")


def test_a_track_is_cut_short_at_either_end(page, tmp_path):
    folder = stage(tmp_path / "run", WALKS).folder
    with served(folder) as url:
        visit(page, url + "#20")
        outline(page, 2).click()
        press(page, "Shift+C", "Saved: Cut frames 0–19 off 2")
        go_to(page, 70)
        press(page, "c", "Saved: Cut frames 71–99 off 2")
        press(page, "c", "Not saved: track 2 has nothing in those frames")
        press(page, "e", "needs the clean footage")
    assert open_run(folder).boxes_of(2).frame.tolist() == list(range(20, 71))


def test_ground_points_are_clicked_measured_checked_and_saved(page, tmp_path):
    folder = stage(tmp_path / "run", WALKS).folder
    points = [(100, 100, 0, 0), (500, 100, 8, 0), (500, 300, 8, 4), (100, 300, 0, 4), (300, 150, 4, 1.2)]
    verdict = page.locator("#ground-verdict")

    def measure(number, *metres):
        for axis, value in zip("XY", metres, strict=True):
            page.get_by_label(f"{axis} of point {number},").fill(str(value))
        page.keyboard.press("Enter")

    with served(folder) as url:
        visit(page, url)
        outline(page, 1).click()
        page.keyboard.press("4")
        for point in *points[:4], (20, 20):
            page.mouse.click(*on_screen(page, *point[:2]))
        page.keyboard.press("Backspace")
        for number, point in enumerate(points[:3], 1):
            measure(number, *point[2:])
        expect(verdict).to_contain_text("Not saved yet")
        measure(4, 4, 0)
        expect(verdict).to_contain_text("Not saved: three of the four points of ground are in a row")
        assert not (folder / "scene.yaml").exists()
        measure(4, 0, 4)
        expect(verdict).to_contain_text("Four points always fit")
        page.mouse.click(*on_screen(page, *points[4][:2]))
        measure(5, *points[4][2:])
        expect(verdict).to_contain_text("Saved. The misfit is 0.08 m")
        assert np.allclose(load_settings(folder / "scene.yaml").ground, points, atol=1)

        drag(page, (300, 150), (300, 160))
        expect(verdict).to_contain_text("The misfit is 0.00 m")
        page.keyboard.press("Escape")
        press(page, "Control+z", "Undone: Set the ground")
        page.reload()
        expect(verdict).to_contain_text("The misfit is 0.08 m")
    assert not open_run(folder).corrections
