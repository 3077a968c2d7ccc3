"""Real Chromium for tests: `with open_page(url) as page`, or import the `page` fixture."""

import shutil
from contextlib import contextmanager

import pytest

QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


@contextmanager
def open_page(url=None, **options):
    """A Playwright page in a new browser. An uncaught script error fails the test."""
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    with (
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=chromium, args=QUIET_FLAGS) as browser,
    ):
        tab = browser.new_page(**{"viewport": {"width": 1360, "height": 860}} | options)
        playwright.expect.set_options(timeout=30_000)
        errors = []
        tab.on("pageerror", lambda error: errors.append(error))
        if url:
            tab.goto(url)
        yield tab
        assert not errors


@pytest.fixture
def page():
    with open_page() as tab:
        yield tab
