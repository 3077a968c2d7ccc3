"""The shape editor in real Chromium. It is tried on the review page, where a stray key does most harm."""

import numpy as np
import pytest

from pipelines.config.loading import load_settings
from pipelines.formats.reader import open_run
from tests.browser import open_page
from tests.pipelines.web.review.staged import SIZE, served, stage, walk

expect = pytest.importorskip("playwright.sync_api").expect

SCENE = """
lines: {a: [[50, 50], [50, 100]], b: [[80, 50], [80, 100]]}
zones: {porch: [[300, 200], [400, 200], [400, 300], [300, 300]]}
exclude: [[[500, 20], [600, 20], [600, 80]]]
"""


@pytest.fixture(scope="module")
def browser_page():
    with open_page() as tab:
        yield tab


@pytest.fixture
def folder(tmp_path):
    folder = stage(tmp_path / "run", [walk(1, (0, 150, 150), (4, 260, 150))]).folder
    (folder / "scene.yaml").write_text(SCENE)
    return folder


@pytest.fixture
def page(browser_page, folder):
    """With a track selected, which Backspace or a letter would delete or split."""
    with served(folder) as url:
        browser_page.goto(url + "#10")
        browser_page.locator(".track path").click()
        expect(browser_page.locator(".shape-list li")).to_have_count(4)
        yield browser_page
    assert not open_run(folder).corrections


def on_screen(page, x, y):
    sheet = page.locator("#sheet").bounding_box()
    return sheet["x"] + x / SIZE[0] * sheet["width"], sheet["y"] + y / SIZE[1] * sheet["height"]


def saved(page, folder, message):
    expect(page.locator("#message")).to_contain_text(message)
    return load_settings(folder / "scene.yaml")


def test_one_name_after_another_keeps_the_focus_and_a_listed_area_gets_a_name(page, folder):
    names = page.locator(".shape-list input")
    expect(names.nth(3)).to_have_value("area 1")
    names.nth(0).fill("door")
    names.nth(3).click()
    saved(page, folder, "Rename the line")
    page.keyboard.press("Control+a")
    page.keyboard.press("Backspace")
    page.keyboard.type("swaying tree\n")
    settings = saved(page, folder, "Rename the excluded area")
    assert (list(settings.lines), settings.exclude_names) == (["door", "b"], ("swaying tree",))
    assert settings.exclude == (((500, 20), (600, 20), (600, 80)),)


@pytest.mark.parametrize("key", ["Backspace", "Control+z"])
def test_a_corner_is_taken_back_while_drawing(page, folder, key):
    page.keyboard.press("2")
    for corner in ((100, 250), (200, 250), (20, 20)):
        page.mouse.click(*on_screen(page, *corner))
    page.keyboard.press(key)
    page.mouse.click(*on_screen(page, 200, 340))
    page.keyboard.press("Enter")
    drawn = saved(page, folder, "Draw a zone").zones["zone 1"]
    assert np.allclose(drawn, [(100, 250), (200, 250), (200, 340)], atol=1)


def test_a_double_click_removes_one_shape(page, folder):
    page.get_by_label("Remove the line “a”").dblclick(delay=150)
    page.get_by_label("Remove the zone").click()
    assert list(saved(page, folder, "Remove the zone").lines) == ["b"]


def test_a_shape_is_dragged_whole_and_stays_in_the_picture(page, folder):
    page.mouse.move(*on_screen(page, 350, 200))
    page.mouse.down()
    page.mouse.move(*on_screen(page, 250, 350))
    page.mouse.up()
    moved = saved(page, folder, "Move the zone").zones["porch"]
    assert np.allclose(moved, [(200, 260), (300, 260), (300, 360), (200, 360)], atol=1)
