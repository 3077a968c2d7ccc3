"""Feeds against HTTP servers, without the tracker."""

import subprocess
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler
from itertools import count, islice, pairwise

import av
import cv2
import numpy as np
import pytest

from benchmarks.cameras import as_camera_clip, http_camera, self_signed, serving
from benchmarks.scenes import Scene
from pipelines.config.live import LiveSettings
from pipelines.config.settings import Settings
from pipelines.live import connection, feeds
from pipelines.live.connection import webcam
from pipelines.live.inbox import Arrival, End, Outage
from pipelines.live.source import Source
from tests.live import PATIENCE, needs, wait_for

MJPEG = "multipart/x-mixed-replace; boundary=frame"


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@contextmanager
def reading(source, **settings):
    feed = feeds.feed_for(Source.parse(str(source)), Settings(live=LiveSettings(**settings)))
    feed.begin()
    feed.start()
    try:
        yield feed
    finally:
        feed.stop()
        feed.join(PATIENCE)


def news(feed):
    return iter(lambda: feed.inbox.take(PATIENCE), None)


def until_interrupted(feed):
    """The pictures before the next other news, and that news."""
    pictures = []
    for item in news(feed):
        if not isinstance(item, Arrival):
            return pictures, item
        pictures.append(item.picture)
    raise AssertionError("the feed went silent")


def jpegs(numbers, pause, size=(64, 48)):
    for number in numbers:
        jpeg = cv2.imencode(".jpg", np.full((*size[::-1], 3), number % 256, np.uint8))[1].tobytes()
        yield b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)
        time.sleep(pause)


def test_mjpeg_is_timed_by_arrival_and_keeps_its_first_size_after_a_close():
    sizes = iter([(64, 48)] + [(128, 96)] * 99)
    with http_camera(MJPEG, lambda: jpegs(range(8), 0.15, next(sizes))) as url, reading(url) as feed:
        pictures, outage = until_interrupted(feed)
        later = next(news(feed)).picture
    assert outage == Outage("the camera closed the connection")
    assert pictures[-1].time - pictures[0].time > 0.6  # at FFmpeg's invented rate, 0.28
    assert (later.size, later.pixels.format.name) == ((64, 48), "yuv420p")
    assert later.time > pictures[-1].time
    assert feed.rate is None


def test_a_server_that_hangs_is_given_up_and_tried_again():
    released = threading.Event()

    def hang():
        yield from jpegs(range(8), 0.02)
        released.wait(PATIENCE)

    with http_camera(MJPEG, hang) as url, reading(url, stall_seconds=0.5) as feed:
        pictures, outage = until_interrupted(feed)
        assert pictures
        assert isinstance(outage, Outage)
        assert isinstance(next(news(feed)), Arrival)
        released.set()


def test_being_stopped_is_no_outage():
    with http_camera(MJPEG, lambda: jpegs(count(), 0.02)) as url, reading(url) as feed:
        next(news(feed))
        feed.stop()
        assert until_interrupted(feed)[1] == End()


def test_mpeg_ts_is_timed_by_its_timestamps(tmp_path):
    clip = as_camera_clip(Scene(size=(64, 48), seconds=2), tmp_path / "clip.ts")

    def send():
        with av.open(str(clip)) as container:
            starts = [packet.pos for packet in container.demux() if packet.size]
        for start, end in pairwise([0, *starts[1:], None]):
            yield clip.read_bytes()[start:end]
            time.sleep(0.1)

    with http_camera("video/mp2t", send) as url, reading(url) as feed:
        pictures, _ = until_interrupted(feed)
        assert len(pictures) + feed.inbox.collect_drops() == 20
    assert feed.rate == 10
    assert np.median(np.diff([picture.time for picture in pictures])) == pytest.approx(0.1, abs=0.005)


@pytest.mark.parametrize("served", [False, True])
def test_footage_that_is_at_hand_is_played_at_its_own_pace(tmp_path, served):
    clip = as_camera_clip(Scene(size=(64, 48), seconds=1), tmp_path / "clip.mkv")
    with http_camera("video/x-matroska", lambda: [clip.read_bytes()]) as url:
        began = time.monotonic()
        with reading(url if served else clip) as feed:
            pictures, last = until_interrupted(feed)
    assert time.monotonic() - began >= 0.9
    assert pictures[-1].time - pictures[0].time > 0.5
    assert last == (Outage("the camera closed the connection") if served else End())


def test_a_decoder_that_is_too_slow_drops_pictures_instead_of_falling_behind(monkeypatch):
    decode = feeds.Decoder.decode
    monkeypatch.setattr(feeds.Decoder, "decode", lambda *given: time.sleep(0.1) or decode(*given))
    with http_camera(MJPEG, lambda: jpegs(range(100), 0.01)) as url, reading(url) as feed:
        pictures, _ = until_interrupted(feed)
        assert len(pictures) < 60
        assert len(pictures) + feed.inbox.collect_drops() >= 100
    assert pictures[-1].to_image().mean() > 60


def test_retries_slow_down_but_never_stop(monkeypatch):
    monkeypatch.setattr(feeds, "FIRST_RETRY", 0.01)
    monkeypatch.setattr(feeds, "LONGEST_RETRY", 0.08)
    attempts = []
    with http_camera("text/plain", lambda: attempts.append(time.monotonic()) or [], 503) as url, reading(url):
        wait_for(lambda: len(attempts) >= 15)
    assert attempts[14] - attempts[4] > 0.6


@pytest.mark.parametrize("status", [401, 403])
def test_a_refusal_at_the_start_is_final_and_does_not_carry_the_password(status):
    with http_camera("text/plain", list, status) as url, reading(url.replace("//", "//a:hunter2@")) as feed:
        error = next(news(feed)).error
    assert error.message == "the camera refused the user name or password"
    assert error.__cause__ is None
    assert error.__suppress_context__


def test_a_refusal_by_a_camera_that_once_let_us_in_is_retried(monkeypatch):
    connect, attempts = feeds.connection.connect, count()
    with (
        http_camera(MJPEG, lambda: jpegs(range(5), 0.01)) as good,
        http_camera("text/plain", list, 401) as bad,
    ):
        monkeypatch.setattr(
            feeds.connection,
            "connect",
            lambda _, settings: connect(Source.parse(bad if next(attempts) == 1 else good), settings),
        )
        with reading(good) as feed:
            until_interrupted(feed)
            assert next(news(feed)) == Outage("the camera refused the user name or password")
            assert isinstance(next(news(feed)), Arrival)


def test_a_webcam_is_read_through_its_systems_driver(monkeypatch):
    assert webcam("2", "linux") == ("v4l2", "/dev/video2")
    assert webcam("0", "darwin") == ("avfoundation", "0:none")
    assert webcam("video=USB Camera", "win32") == ("dshow", "video=USB Camera")
    test_card = "testsrc=size=64x48:rate=20,format=yuyv422,realtime"
    monkeypatch.setattr(feeds.connection, "webcam", lambda _: ("lavfi", test_card))
    with reading("0") as feed:
        picture = next(news(feed)).picture
    assert (picture.size, picture.pixels.format.name, feed.rate) == ((64, 48), "yuv420p", 20)


def test_a_macs_webcam_is_asked_for_a_rate_that_it_has(monkeypatch):
    asked = []
    monkeypatch.setattr(connection, "webcam", lambda device: webcam(device, "darwin"))
    monkeypatch.setattr(av, "open", lambda *_, container_options, **__: asked.append(container_options))
    for options in ({}, {"framerate": 15}):
        connection.connect(Source.parse("0"), LiveSettings(input_options=options))
    assert [options["framerate"] for options in asked] == ["30", "15"]


@pytest.mark.parametrize("path", ["", "/snapshot.jpg", "/snapshot.cgi?channel=1"])
def test_an_address_that_gives_one_picture_at_a_time_is_asked_again_and_again(path):
    shades = count(40, 10)

    def snapshot():
        return [cv2.imencode(".jpg", np.full((48, 64, 3), next(shades), np.uint8))[1].tobytes()]

    with http_camera("image/jpeg", snapshot) as url, reading(url + path, snapshot_rate=20) as feed:
        arrivals = list(islice(news(feed), 12))
    assert all(isinstance(arrival, Arrival) for arrival in arrivals)
    assert (np.diff([arrival.picture.to_image().mean() for arrival in arrivals]) > 5).all()
    assert arrivals[-1].picture.time - arrivals[0].picture.time > 0.4


def test_an_https_camera_is_trusted_as_the_system_would_or_else_says_why_not(tmp_path, monkeypatch):
    needs("openssl")
    certificate = self_signed(tmp_path)
    with http_camera(MJPEG, lambda: jpegs(range(9), 0.01), certificate=certificate) as url:

        def first_news(**options):
            with reading(url, input_options=options) as feed:
                return next(news(feed))

        assert "certificate is not trusted (self" in first_news(tls_verify=1).reason
        assert isinstance(first_news(tls_verify=0), Arrival)
        assert isinstance(first_news(tls_verify=1, ca_file=str(certificate)), Arrival)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert isinstance(first_news(tls_verify=1), Arrival)


@pytest.mark.parametrize("growing", [False, True])
def test_hls_over_https_is_trusted_in_all_its_pieces(tmp_path, monkeypatch, growing):
    needs("openssl", "ffmpeg")
    certificate, logins = self_signed(tmp_path), set()
    source = "-f lavfi -i testsrc2=size=64x48:rate=20:duration=3 -g 20 -hls_time 1"
    subprocess.run(["ffmpeg", "-v", "error", *source.split(), tmp_path / "door.m3u8"], check=True)
    whole = (tmp_path / "door.m3u8").read_text()
    if growing:
        (tmp_path / "door.m3u8").write_text(whole[: whole.index("door0.ts") + 9])

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            logins.add(self.headers["Authorization"])

    with serving(partial(Handler, directory=tmp_path), certificate) as url:
        playlist = f"{url.replace('//', '//me:pw@')}/door.m3u8"
        with reading(playlist) as feed:
            assert "certificate is not trusted" in next(news(feed)).reason
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        with reading(playlist) as feed:
            wait_for(feed.tried.is_set)
            (tmp_path / "door.m3u8").write_text(whole)
            pictures, _ = until_interrupted(feed)
            assert len(pictures) + feed.inbox.collect_drops() > 50
        with reading(f"{url}/none.m3u8") as feed:
            assert next(news(feed)) == Outage("the camera answers 404")
    assert logins == {"Basic bWU6cHc=", None}


def test_srt_and_dash_are_given_up_in_plain_words_and_a_web_page_is_named():
    manifest = b'<?xml version="1.0"?><MPD profiles="urn:mpeg:dash:profile:isoff-live:2011"></MPD>'
    with http_camera("application/dash+xml", lambda: [manifest]) as url:
        for address, name in ((url.replace("http", "srt"), "SRT"), (f"{url}.mpd", "DASH")):
            with reading(address) as feed:
                assert next(news(feed)).error.message.startswith(
                    f"{name} can't be read. Use the camera's RTSP"
                )
    with http_camera("text/html", lambda: [b"<html>Log in</html>"]) as url:
        for address in (url, f"{url}.jpg"):
            with reading(address) as feed:
                assert "may be a web page" in next(news(feed)).reason
