from urllib.parse import unquote, urlsplit

import pytest

from pipelines.errors import Failure, Misuse
from pipelines.live.source import Source

AWKWARD_PASSWORDS = [
    "hunter2",
    "hun@ter2",
    "hun#ter2",
    "hun/ter2",
    "hun?ter2",
    "h:u n&t=er2",
    "hünter2$",
    "@/hunter",
    "2024/Secret",
    "Sec/r&et=9",
    "12/a?b=c",
    "p@ss/r&et=9",
]


@pytest.mark.parametrize("password", AWKWARD_PASSWORDS)
def test_a_password_typed_as_it_is_reaches_the_camera_and_is_never_shown(password):
    source = Source.parse(f"rtsp://admin:{password}@door.example:554/stream")
    address = urlsplit(source.address)
    assert (address.hostname, address.port, address.path) == ("door.example", 554, "/stream")
    assert unquote(address.password) == password
    assert source.shown == "rtsp://***@door.example:554/stream"
    assert "ter" not in repr(source)
    assert "ter" not in source.scrub(f"failed: {source.address!r}, {password}, {address.password}")


@pytest.mark.parametrize("password", ["2024/Secret", "Sec/r&et=9"])
@pytest.mark.parametrize("place", ["door", "door/stream", "192.0.2.1", "door.example/live?user=me@home"])
def test_the_users_name_is_never_taken_for_the_host(password, place):
    address = urlsplit(Source.parse(f"rtsp://admin:{password}@{place}").address)
    assert (address.hostname, unquote(address.password)) == (place.partition("/")[0], password)


def test_an_escaped_password_is_not_escaped_again():
    assert Source.parse("rtsp://a:p%40ss@door.example/").address == "rtsp://a:p%40ss@door.example/"


@pytest.mark.parametrize(
    "url",
    [
        "http://door.example/video.cgi?user=admin&pwd=hunter2",
        "http://door.example:81/video.cgi?u=admin&p=hunter2",
        "http://door.example/video.cgi?pwd=a&hunter2",
        "http://door.example:81/video.cgi?pwd=a@hunter2",
        "rtsp://door.example:554/user=admin_password=hunter2_channel=1.sdp",
        "srt://door.example:9000?passphrase=hunter2",
        "rtsp://192.0.2.1:554/live@hunter2.sdp",
        "http://nvr:81/video.cgi?pwd=a@hunter2",
        "http://[2001:db8::1]/video.cgi?pwd=a@hunter2",
    ],
)
def test_a_password_elsewhere_in_the_address_is_hidden_and_left_alone(url):
    source = Source.parse(url)
    assert source.address == url
    assert "hunter2" not in source.shown + source.scrub(f"cannot open {url}")


@pytest.mark.parametrize("password", [*AWKWARD_PASSWORDS, "100%41", "${HOME}"])
def test_a_password_comes_from_the_environment_to_the_letter(password, monkeypatch):
    monkeypatch.setenv("DOOR", password)
    source = Source.parse("rtsp://admin:${DOOR}@door.example/stream")
    assert unquote(urlsplit(source.address).password) == password


def test_a_whole_address_comes_from_the_environment(monkeypatch):
    monkeypatch.setenv("DOOR", "rtsp://admin:hunter2@door.example/stream")
    assert Source.parse("${DOOR}") == Source.parse("rtsp://admin:hunter2@door.example/stream")


def test_a_missing_variable_is_named(monkeypatch):
    monkeypatch.delenv("DOOR", raising=False)
    with pytest.raises(Misuse, match="variable DOOR is not set"):
        Source.parse("rtsp://admin:${DOOR}@door.example/stream")


@pytest.mark.parametrize("text", ["admin:hunter2@door.example/stream", "rtsp:/admin:hunter2@door.example/a"])
def test_a_mistyped_address_is_not_repeated(text):
    with pytest.raises(Failure, match="no such file") as caught:
        Source.parse(text)
    assert "hunter2" not in caught.value.message


@pytest.mark.parametrize("text", ["0", "/dev/video2", "/dev/v4l/by-id/usb-cam", "video=USB Camera"])
def test_webcams_are_recognised(text):
    assert Source.parse(text).kind == "webcam"


def test_a_name_with_a_colon_is_a_file(tmp_path):
    (tmp_path / "cam12:30.mp4").touch()
    source = Source.parse("cam12:30.mp4", tmp_path)
    assert (source.kind, source.address) == ("file", str(tmp_path / "cam12:30.mp4"))
