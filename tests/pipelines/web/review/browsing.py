"""Working the review page as a user does."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.pipelines.web.review.staged import SIZE, walk

expect = pytest.importorskip("playwright.sync_api").expect

WALKS = [
    walk(1, (0, 100, 150), (4, 260, 150)),
    walk(2, (0, 560, 320), (10, 60, 320)),
    walk(3, (4.5, 280, 150), (10, 500, 150)),
]


@contextmanager
def reviewing(folder):
    """The real command, stopped as a user stops it."""
    words = [sys.executable, "-m", "pipelines", "review", folder]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as command:
        try:
            yield command.stdout.readline().strip(), command
        finally:
            command.send_signal(signal.SIGINT)
    assert command.returncode == 0


def visit(page, url):
    page.goto(url)
    expect(page.locator("#doubt-count")).not_to_be_empty()
    expect(page.locator("#time")).not_to_be_empty()


def go_to(page, frame):
    page.fill("#frame", str(frame))
    page.keyboard.press("Enter")
    page.wait_for_url(f"**/#{frame}")


def outline(page, track):
    return page.locator(f'.track[data-id="{track}"] path')


def on_screen(page, x, y):
    sheet = page.locator("#sheet").bounding_box()
    return sheet["x"] + x / SIZE[0] * sheet["width"], sheet["y"] + y / SIZE[1] * sheet["height"]


def press(page, key, message):
    page.keyboard.press(key)
    expect(page.locator("#message")).to_contain_text(message)


def drag(page, *points):
    """Through points of the picture."""
    page.mouse.move(*on_screen(page, *points[0]))
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*on_screen(page, *point), steps=2)
    page.mouse.up()


def says(page, message):
    expect(page.locator("#message")).to_contain_text(message)
