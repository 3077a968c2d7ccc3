"""The review page never calls saved what isn't: with other tabs, other servers, or none."""

import signal
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from pipelines.formats.corrections import Delete, Label, Split, Swap
from pipelines.formats.reader import open_run
from tests.pipelines.web.review.browsing import WALKS, drag, expect, outline, press, reviewing, says, visit
from tests.pipelines.web.review.staged import served, stage


@pytest.fixture
def folder(tmp_path):
    folder = stage(tmp_path / "run", WALKS).folder
    (folder / "scene.yaml").write_text("lines: {door: [[400, 40], [400, 200]]}")
    return folder


@pytest.fixture
def other_page(page):
    with page.context.browser.new_page() as tab:
        yield tab


@pytest.mark.parametrize("servers", [1, 2])
def test_an_edit_made_on_stale_tracks_is_refused(page, other_page, folder, servers):
    with ExitStack() as stack:
        urls = [stack.enter_context(served(folder)) for _ in range(servers)]
        other_page.route("**/api/status", lambda _: None)  # it hears no news
        for tab, url in (page, urls[0]), (other_page, urls[-1]):
            visit(tab, url + "#20")
            outline(tab, 1).click()
        outline(page, 2).click(modifiers=["Shift"])
        press(page, "w", "Saved: Swap")
        press(other_page, "Delete", "Not saved: the tracks were changed elsewhere")
        expect(other_page.locator("#history li")).to_have_text(["Swap 1 and 2 from frame 20"])
        expect(other_page.locator(".selected")).to_have_count(0)
    assert open_run(folder).corrections == [Swap(1, 2, 20)]


def test_a_tab_follows_the_other_and_undoes_its_work_only_when_asked_twice(page, other_page, folder):
    with served(folder) as url:
        for tab in page, other_page:
            visit(tab, url + "#20")
        outline(page, 1).click()
        press(page, "Delete", "Saved: Delete 1")
        expect(outline(other_page, 1)).to_have_count(0)
        outline(other_page, 2).click()
        press(other_page, "s", "Saved: Split")
        says(page, "changed elsewhere")
        press(page, "Control+z", "made elsewhere: “Split 4 off 2 at frame 20”")
        assert len(open_run(folder).corrections) == 2
        press(page, "Control+z", "Undone: Split")
        press(page, "Control+z", "Undone: Delete")
        press(page, "Control+y", "Redone: Delete")
    assert open_run(folder).corrections == [Delete(1)]


def test_an_edit_that_names_no_state_is_refused(page, folder):
    with served(folder) as url:
        headers = {"Snaketrack-Run": open_run(folder).identity}
        answer = page.request.post(
            f"{url}api/corrections", data={"action": "delete", "track": 1}, headers=headers
        )
    assert answer.status == 412
    assert not open_run(folder).corrections


def test_while_the_server_is_away_nothing_is_called_saved_or_left_on_screen(page, folder):
    with served(folder) as url:
        visit(page, url + "#20")
        outline(page, 1).click()
        expect(page.locator("#shapes text")).to_have_text("door")
    line = page.locator("#shapes polygon").first.get_attribute("points")
    drag(page, (400, 100), (300, 100))
    says(page, "may not be saved")
    expect(page.locator("#shapes polygon").first).to_have_attribute("points", line)
    expect(page.locator("#alarm")).to_contain_text("Nothing can be saved")
    press(page, "Delete", "may not be saved")
    for _ in range(3):
        press(page, "ArrowRight", "answer")
    with served(folder, urlsplit(url).port):
        expect(page.locator("#alarm")).to_be_empty()
        expect(page.locator("#frame")).to_have_value("20")
        press(page, "s", "Saved: Split 4 off 1 at frame 20")
    assert open_run(folder).corrections == [Split(1, 20, 4)]


def test_a_server_that_hangs_is_noticed_and_the_page_ends_up_with_what_was_saved(other_page, folder):
    page = other_page
    page.add_init_script("const after = AbortSignal.timeout; AbortSignal.timeout = (ms) => after(ms / 4)")
    with reviewing(folder) as (url, command):
        visit(page, url + "#20")
        outline(page, 1).click()
        command.send_signal(signal.SIGSTOP)
        try:
            page.fill("#label", "guard")
            press(page, "Enter", "Saving…")
            page.keyboard.press("Delete")
            says(page, "may not be saved")
        finally:
            command.send_signal(signal.SIGCONT)
        expect(page.locator("#alarm")).to_be_empty()
        saved = open_run(folder).corrections
        assert saved in ([], [Label(1, "guard")])
        expect(page.locator("#history li")).to_have_count(len(saved))
