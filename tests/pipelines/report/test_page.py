"""The report in real Chromium."""

import shutil

import pytest

from tests.browser import open_page
from tests.commands import table
from tests.pipelines.report.runs import SCENE, make_run, report

NAME = '=1+1 <img src=x onerror="alert(1)"> & вход'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    scene = {"lines": {NAME: SCENE["lines"]["door"]}, "zones": {NAME: SCENE["zones"]["till"]}}
    folder = make_run(tmp_path_factory.mktemp("report") / "run #1", settings=scene)
    report(folder, "--title", f"</title>{NAME}")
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
        assert page.locator("#player h3").inner_text().startswith(f"#{track} · 0:0{began:.0f} · ")
        page.keyboard.press("Escape")


def test_sent_on_its_own_it_says_where_the_video_belongs(page, folder, tmp_path):
    page.goto(shutil.copy(folder / "report.html", tmp_path / "report.html").as_uri())
    page.click("#track-1")
    page.locator("#player p").wait_for()
    assert "keep annotated.mp4 in the folder" in page.locator("#player p").inner_text()


def test_it_fits_a_phone(page, folder):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((folder / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
