"""The report in real Chromium."""

import shutil
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from pipelines import open_run
from pipelines.formats.corrections import Split
from pipelines.formats.ownership import editing
from pipelines.report.films import annotated_films
from tests.browser import open_page
from tests.clips import numbered, write_clip
from tests.commands import snaketrack, table
from tests.pipelines.report.runs import SCENE, make_run, report

NAME = '=1+1 <img src=x onerror="alert(1)"> & вход'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    scene = {"lines": {NAME: SCENE["lines"]["door"]}, "zones": {NAME: SCENE["zones"]["till"]}}
    folder = make_run(tmp_path_factory.mktemp("report") / "run #1", settings=scene)
    report(folder, "--title", f"</title>{NAME}", "--start-clock", "2026-03-14 23:59:55")
    return folder


@pytest.fixture(scope="module")
def page():
    with open_page() as tab:
        yield tab


def test_the_page_needs_no_other_file_and_shows_the_answers(page, folder):
    address, asked = (folder / "report.html").as_uri(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(address)
    assert page.locator(".tile b").all_inner_texts() == ["3", "2", "7.1 s", "84%", "2", "2"]
    assert page.locator("#lines dd").all_inner_texts() == ["2", "1", "1"]
    assert page.locator("#zones dd").all_inner_texts() == ["2", "2", "2", "2 s", "2 s", "4 s"]
    page.locator(".gallery a").last.scroll_into_view_if_needed()
    page.wait_for_function("() => [...document.images].every((image) => image.naturalWidth > 0)")
    assert page.locator("img").count() == 5
    assert [url for url in asked if not url.startswith("data:")] == [address]


def test_names_stay_text(page, folder):
    page.goto((folder / "report.html").as_uri())
    assert page.locator("h1").inner_text() == f"</title>{NAME}"
    assert page.locator("#lines h3, #zones h3, .map span").all_text_contents() == [NAME] * 4
    assert table(folder / "crossings.csv")[0]["line"] == table(folder / "visits.csv")[0]["zone"] == f"'{NAME}"


def test_a_thumbnail_jumps_to_its_moment(page, folder):
    page.goto((folder / "report.html").as_uri())
    for track, began in ((3, 8.2), (2, 3.0)):
        page.click(f"#track-{track}")
        played = page.wait_for_function(
            "video => video.played.length && video.played.start(0)", arg=page.query_selector("video")
        )
        assert played.json_value() == pytest.approx(began, abs=0.05)
        assert page.locator("#player h3").inner_text().startswith(f"#{track} · 1")
        page.keyboard.press("Escape")


def test_sent_on_its_own_it_says_where_the_video_belongs(page, folder, tmp_path):
    page.goto(shutil.copy(folder / "report.html", tmp_path / "report.html").as_uri())
    page.click("#track-1")
    page.locator("#missing").wait_for()
    assert "keep annotated.mp4 in the folder" in page.locator("#missing").inner_text()


def started_at(page):
    played = "video => video.played.length && [video.played.start(0)]"
    return page.wait_for_function(played, arg=page.query_selector("video")).json_value()[0]


@pytest.mark.parametrize(("chart", "moment"), [("#lines", 3.6 - 1.5), ("#zones", 3.6), ("#dwell", 8.2)])
def test_a_bar_plays_what_it_counts_and_a_double_click_leaves_it_playing(page, tmp_path, chart, moment):
    report(folder := make_run(tmp_path / "run", frames=range(120), settings=SCENE), "--interval", "1s")
    page.goto((folder / "report.html").as_uri())
    page.locator(f"{chart} svg a[href]").first.dblclick()
    assert started_at(page) == pytest.approx(moment, abs=0.05)
    assert page.evaluate("player.open")


def test_a_cameras_video_plays_on_into_the_next_segment(page, tmp_path):
    start, walks = datetime(2026, 3, 14, tzinfo=UTC), {1: ((0, 20, 120), (1, 60, 120))}
    for n in range(3):
        make_run(
            tmp_path / f"camera/{n}", walks, range(5), live=True, start_clock=start + timedelta(seconds=n / 2)
        )
    report(tmp_path / "camera")
    page.goto((tmp_path / "camera/report.html").as_uri())
    page.click("#track-1")
    page.wait_for_function("video.ended && video.src.endsWith('2/annotated.mp4')")


def test_a_cameras_own_stream_is_played_with_the_lines_and_id_over_it(page, tmp_path):
    start = datetime(2026, 3, 14, tzinfo=UTC)
    segment = make_run(tmp_path / "camera/0", live=True, start_clock=start, original_lead=1.5, settings=SCENE)
    (segment / "annotated.mp4").rename(segment / "original.mp4")
    report(tmp_path / "camera")
    page.goto((tmp_path / "camera/report.html").as_uri())
    page.click("#track-2")
    assert started_at(page) == pytest.approx(3 + 1.5, abs=0.05)
    page.locator(".tag", has_text="#2").wait_for()
    assert page.locator("#original").is_visible()
    assert page.locator(".screen polygon").count() == 2
    page.set_viewport_size({"width": 1600, "height": 1400})
    shown = page.locator(".screen").bounding_box()
    assert shown["width"] / shown["height"] == pytest.approx(4 / 3, abs=0.01)


@pytest.mark.parametrize("frames", [100, 120], ids=["sent alone", "of the same footage"])
def test_another_runs_video_is_not_played(page, folder, tmp_path, frames):
    other = make_run(tmp_path / "other", frames=range(frames))
    if frames == 100:
        (other / ".run.svg").unlink()
    page.goto(shutil.copy(folder / "report.html", other / "report.html").as_uri())
    page.click("#track-1")
    page.locator("#foreign").wait_for()
    assert page.evaluate("video.paused")
    assert not page.locator("video").is_visible()


def test_sent_with_its_video_alone_it_plays(page, folder, tmp_path):
    shutil.copy(folder / "annotated.mp4", tmp_path)
    page.goto(shutil.copy(folder / "report.html", tmp_path / "report.html").as_uri())
    page.click("#track-2")
    assert started_at(page) == pytest.approx(3, abs=0.05)


def test_a_video_copied_from_another_run_of_the_footage_is_not_used(tmp_path):
    clip = write_clip(tmp_path / "a.mp4", numbered(5))
    for name in "ours", "theirs":
        snaketrack("track", clip, "-o", tmp_path / name)
    for name, is_linked in ("ours", True), ("theirs", False):
        (tmp_path / "ours/annotated.mp4").write_bytes((tmp_path / name / "annotated.mp4").read_bytes())
        assert bool(annotated_films(open_run(tmp_path / "ours"))) == is_linked


def test_an_untagged_video_needs_the_folders_record(tmp_path):
    folder, other = make_run(tmp_path / "run"), make_run(tmp_path / "other", walks={})
    shutil.copy(other / "annotated.mp4", folder)
    report(folder)
    assert "annotated.mp4#t=" not in (folder / "report.html").read_text(encoding="utf-8")


def test_an_outdated_video_gets_the_new_line_and_id_until_it_is_rendered_again(page, tmp_path):
    folder = make_run(tmp_path / "run", video="source", settings=SCENE)
    with editing(folder) as record:
        record.put("run", {"annotated.mp4": shutil.copy(tmp_path / "run.mp4", tmp_path / "copy.mp4")})
    open_run(folder).correct(Split(2, frame=50))
    report(folder, "--set", "lines.door=[[100, 0], [100, 240]]")
    page.goto((folder / "report.html").as_uri())
    page.click("#track-4")
    page.locator(".tag", has_text="#4").wait_for()
    assert page.locator("#outdated").is_visible()
    assert page.locator(".screen polygon").first.get_attribute("points") == "100,0 100,240"
    snaketrack("render", folder)
    report(folder)
    page.reload()
    page.click("#track-4")
    assert started_at(page) == pytest.approx(5, abs=0.05)
    assert "rendered.mp4" in page.evaluate("video.src")
    assert not page.locator("#outdated").is_visible()
    open_run(folder).undo()
    report(folder)
    assert "rendered.mp4" not in (folder / "report.html").read_text(encoding="utf-8")


def test_print_has_every_group_and_every_bars_time(page, folder):
    page.goto((folder / "report.html").as_uri())
    assert not page.locator(".values li").first.is_visible()
    page.evaluate(
        "addEventListener('beforeprint', () => window.folded = document.querySelector('details:not([open])'))"
    )
    assert page.pdf().startswith(b"%PDF")
    assert page.evaluate("folded === null")
    assert page.locator(".values li").count() == page.locator(".chart a").count()
    assert "23:59:58 to 23:59:59 1 right, 0 left" in page.locator("#lines .values").text_content()


@pytest.mark.parametrize("width", [390, 800, 1360])
def test_it_is_legible_at_any_width(page, folder, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto((folder / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for chart in page.locator(".chart").all():
        boxes = [label.bounding_box() for label in chart.locator(".across:visible").all()]
        assert len(boxes) >= 2
        assert all(one["x"] + one["width"] + 4 < after["x"] for one, after in pairwise(boxes))
    assert (
        page.locator(".map span").first.evaluate("name => parseFloat(getComputedStyle(name).fontSize)") >= 12
    )
