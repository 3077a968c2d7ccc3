"""The preview of a running command, in real Chromium and over plain HTTP."""

import json
import re
import socket
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest

from pipelines.live.monitor import Latest, Monitor
from pipelines.stream.tracking import Result
from tests.browser import open_page
from tests.live import PASSWORD, live_here
from tracker.results import Moment


def test_the_page_shows_the_picture_the_figures_and_the_events(rtsp, start):
    expect = pytest.importorskip("playwright.sync_api").expect
    rtsp.start()
    line = 'lines={"<b>gate</b>": [[128, 0], [128, 192]]}'
    live = start("live", rtsp.url(password=PASSWORD), "--events", "--set", line, "--token", "sesame")
    live.until(lambda: live.events("track_began"))
    with open_page(f"{live.url}?token=sesame") as page:
        expect(page.locator(".state")).to_have_text("watching")
        page.wait_for_function("() => document.querySelector('img').naturalWidth === 256")
        expect(page.locator("img")).not_to_have_attribute("src", page.locator("img").get_attribute("src"))
        expect(page.locator(".fps")).to_have_text(re.compile(r"^[1-9]\d*\.\d$"))
        expect(page.locator(".lag")).to_have_text(re.compile(r"^\d+ ms$"))
        expect(page.locator("#events")).to_contain_text("came into view")
        expect(page.locator("#events")).to_contain_text("crossed <b>gate</b>, going right")
        expect(page.locator(".counts")).to_contain_text("<b>gate</b>: ")
        expect(page.locator(".since")).to_contain_text("Counted since")
        oldest = page.locator("#events li").last
        oldest.select_text()
        selected = page.evaluate("getSelection().toString()")
        rtsp.kill()
        expect(page.locator(".state")).to_contain_text("lost: ")
        expect(page.locator("#events")).to_contain_text("The camera was lost")
        assert page.evaluate("getSelection().toString()") == selected != ""
        expect(page.locator(".people")).to_have_text("–")
        expect(page.locator(".age")).to_contain_text("Last picture at")
        assert live.get("/cameras/0/picture.jpg", Authorization="Bearer sesame")[0] == 204
        assert "hunter" not in page.content()
        assert live.get("/health")[0] == live.get("/cameras/0/picture.jpg")[0] == 401
        assert live.get("/health", Authorization="Bearer sesame")[0] == 503
        assert live.stop() == 0
        expect(page.locator("#offline")).to_be_visible()
        expect(page.locator(".state")).to_have_text("unknown")
    assert b"sesame" not in live.everything_written()


def test_tracking_goes_on_past_a_viewer_who_never_reads(clip, start):
    live = start("live", clip)
    live.until(lambda: live.get("/cameras/0/picture.jpg")[0] == 200)
    assert live.url.startswith("http://127.0.0.1:")
    with socket.socket() as viewer:
        viewer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        viewer.connect(("127.0.0.1", urlsplit(live.url).port))
        viewer.sendall(b"GET /cameras/0/picture.jpg HTTP/1.1\r\nHost: localhost\r\n\r\n" * 1000)
        frames = live.camera()["frames"]
        live.until(lambda: live.camera()["frames"] > frames + 10)
        status, jpeg = live.get("/cameras/0/picture.jpg?width=100")
    assert status == 200
    assert cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR).shape == (192, 256, 3)
    status, health = live.get("/health")
    assert (status, json.loads(health)["ok"]) == (200, True)
    assert live.get("/status", Host="elsewhere.example")[0] == 403
    assert live.get("/cameras/0/picture.jpg?width=wide")[0] == 400
    assert live.get("/cameras/1/picture.jpg")[0] == 404


def test_an_address_that_others_can_reach_needs_a_token(clip, tmp_path, monkeypatch):
    monkeypatch.setenv("SNAKETRACK_TOKEN", "")
    refusal = live_here(clip, "--host", "0.0.0.0", "-o", tmp_path / "out")
    assert refusal.exit_code == 2
    assert "needs a token" in refusal.stderr
    assert not (tmp_path / "out").exists()


def test_a_camera_whose_results_have_stopped_is_not_healthy(monkeypatch):
    monitor = Monitor("door", stall_seconds=4)
    for now in (100.0, 100.1, 100.2):
        monkeypatch.setattr("pipelines.live.monitor.time.monotonic", lambda now=now: now)
        monitor.note_result(Latest(Result(Moment(now, ()), None, None, None), None, None), lag=0.02)
    assert [monitor.health()[key] for key in ("state", "fps", "lag")] == ["watching", 10, 0.02]
    monkeypatch.setattr("pipelines.live.monitor.time.monotonic", lambda: 106.0)
    assert [monitor.health()[key] for key in ("state", "fps", "lag")] == ["stuck", 0, None]
