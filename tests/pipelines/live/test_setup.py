"""Setting a camera up in the preview, in real Chromium."""

import json
from urllib.parse import urlsplit

import numpy as np
import pytest

from pipelines.config.loading import load_settings
from tests.browser import PHONE, open_page
from tests.live import PASSWORD

expect = pytest.importorskip("playwright.sync_api").expect

PORCH = [(140, 20), (250, 20), (250, 185), (140, 185)]
LINE = {"kind": "line", "name": "gate", "points": [[128, 0], [128, 192]]}


def listing(path, rtsp, *names):
    cameras = {name: {"source": rtsp.url(password=PASSWORD)} for name in names}
    cameras["front door"]["alerts"] = {"<i>arrival</i>": {"zone": "porch"}}
    path.write_text(json.dumps({"live": {"record": "original", "clip_after": 1}, "cameras": cameras}))
    return path


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["desktop", "phone"])
def test_a_zone_that_is_drawn_raises_an_alert_whose_picture_plays_its_clip(rtsp, start, tmp_path, screen):
    rtsp.start()
    live = start("live", listing(tmp_path / "cameras.yaml", rtsp, "front door"), "--events")
    with open_page(live.url, **screen) as page:
        expect(page.locator(".doubts")).to_contain_text("needs a zone called 'porch'")
        page.get_by_role("link", name="Set up").click()
        expect(page.locator("#rules")).to_have_text("<i>arrival</i>: any person enters porch")
        page.get_by_role("button", name="Zone").click()
        stage, press = (
            page.locator(".stage").bounding_box(),
            page.touchscreen.tap if screen else page.mouse.click,
        )
        for x, y in (*PORCH, PORCH[0]):
            press(stage["x"] + x / 256 * stage["width"], stage["y"] + y / 192 * stage["height"])
        expect(page.get_by_label("Name")).to_have_value("porch")
        expect(page.locator(".counts")).to_contain_text("porch: ")
        expect(page.locator(".doubts")).not_to_contain_text("porch")
        drawn = load_settings(live.folder / "front door/live-scene.yaml")
        assert np.allclose(drawn.zones["porch"], PORCH, atol=1)

        expect(page.locator("#alerts li").last).to_contain_text("<i>arrival</i>Person")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        frames = live.camera()["frames"]
        live.until(lambda: live.camera()["frames"] > frames + 15)
        page.get_by_label("Play the clip").last.click()
        page.wait_for_function("() => document.querySelector('video').played.length")
        assert page.evaluate("document.querySelector('#alerts li:last-child img').naturalWidth") == 256
        page.get_by_role("button", name="Close").click()

        assert live.stop() == 0
        page.get_by_label("Remove the zone").click()
        expect(page.locator("#message")).to_contain_text("does not answer")
        expect(page.locator(".shapes text")).to_have_text("porch")


def test_shapes_and_alerts_outlast_a_restart_and_each_picture_keeps_its_name(rtsp, start, tmp_path):
    rtsp.start()
    live = start("live", listing(tmp_path / "cameras.yaml", rtsp, "front door", "yard"), "--events")
    live.until(lambda: live.camera()["frames"])
    session = {"Snaketrack-Session": json.loads(live.get("/status")[1])["session"]}
    porch = {"kind": "zone", "name": "porch", "points": PORCH}

    def put(before, after, **headers):
        body = json.dumps({"before": before, "after": after})
        return live.get("/cameras/front%20door/scene", "PUT", body, **headers)[0]

    assert put([], [porch]) == 409
    assert put([], [porch], Origin="http://elsewhere.example", **session) == 403
    assert put([], [LINE | {"points": [[900, 0], [900, 50]]}], **session) == 409
    assert put([], [{"kind": "circle"}], **session) == 400
    assert put([], [porch], **session) == 200
    assert put([], [LINE], **session) == 409
    live.until(lambda: live.events("alert"))
    assert live.get("/cameras/front%20door/live-scene.yaml")[0] == 404

    with open_page(live.url) as page:
        expect(page.locator(".camera .name")).to_have_text(["front door", "yard"])
        assert live.stop() == 0
        cameras = listing(tmp_path / "cameras.yaml", rtsp, "yard", "front door")
        again = start("live", cameras, "--port", urlsplit(live.url).port)
        expect(page.locator(".camera .name")).to_have_text(["yard", "front door"])
        assert "/cameras/yard/" in page.wait_for_event("request", lambda r: "/yard/picture" in r.url).url
        expect(page.locator(".camera").last).to_contain_text("porch: ")
        assert again.camera(1)["alerts"][0]["snapshot"] == live.events("alert")[0]["snapshot"]
        page.goto(f"{again.url}cameras/1")
        expect(page.locator(".shapes text")).to_have_text("porch")
