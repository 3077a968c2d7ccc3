import struct
import time
from datetime import datetime
from pathlib import Path

import av
import cv2
import pytest

from pipelines.footage.files import VideoFile
from pipelines.footage.images import ImageFolder
from pipelines.footage.start_time import start_of
from tests.clips import SIZE, numbered, write_clip


@pytest.fixture(autouse=True)
def in_new_york():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "America/New_York")
        time.tzset()
        yield
    time.tzset()


def start(part):
    return part.began.isoformat(), part.began_from


def tagged(path, **tags):
    return write_clip(path, numbered(20), tags=tags, muxing={"movflags": "use_metadata_tags"})


def test_the_recording_is_believed_before_its_name(tmp_path):
    path = write_clip(
        tmp_path / "20250101_120000.mp4", numbered(2), tags={"creation_time": "2026-03-14T09:30:00Z"}
    )
    assert start(VideoFile(path)) == ("2026-03-14T09:30:00+00:00", "recording")


def test_a_clock_that_was_never_set_gives_way_to_the_name(tmp_path):
    path = write_clip(
        tmp_path / "cam2_20260314_090000.mp4", numbered(2), tags={"creation_time": "2000-01-01T00:04:00Z"}
    )
    assert start(VideoFile(path)) == ("2026-03-14T09:00:00-04:00", "name")


def test_a_tag_that_is_written_twice_is_read(tmp_path):
    path = tagged(tmp_path / "a.mp4", creation_time="2026-03-14T09:30:00Z")
    assert path.read_bytes().count(b"mdtacreation_time") == 1  # besides the header's own field
    assert start(VideoFile(path)) == ("2026-03-14T09:30:00+00:00", "recording")


@pytest.mark.parametrize("fps", [None, 5])
def test_android_stamps_the_end(fps, tmp_path):
    path = tagged(tmp_path / "a.mp4", creation_time="2026-03-14T09:30:02Z", **{"com.android.version": "14"})
    assert start(VideoFile(path, fps)) == ("2026-03-14T09:30:00+00:00", "recording")


def test_an_iphones_own_tag_is_believed_before_the_time_of_export(tmp_path):
    tags = {"com.apple.quicktime.creationdate": "2026-03-14T09:30:00+0100"}
    path = tagged(tmp_path / "a.mov", creation_time="2026-05-01T12:00:00Z", **tags)
    assert start(VideoFile(path)) == ("2026-03-14T09:30:00+01:00", "recording")


@pytest.mark.parametrize("date", [b"Sat Mar 14 09:30:00 2026\n\0", b"2026/03/14 09:30:00\n\0\0"])
def test_the_date_of_an_avi_is_local(date, tmp_path):
    path = write_clip(tmp_path / "a.avi", numbered(2))
    video = bytearray(path.read_bytes())
    place = video.rindex(b"JUNK", 0, video.index(b"movi"))
    (room,) = struct.unpack_from("<I", video, place + 4)
    chunks = b"IDIT" + struct.pack("<I", len(date)) + date + b"JUNK" + struct.pack("<I", room - len(date) - 8)
    video[place : place + len(chunks)] = chunks
    path.write_bytes(video)
    assert start(VideoFile(path)) == ("2026-03-14T09:30:00-04:00", "recording")


def test_dahuas_frames_carry_the_local_time(tmp_path):
    raw = write_clip(tmp_path / "a.h264", numbered(20), options={"bf": "0"})
    with av.open(raw) as container, (tmp_path / "a.dav").open("wb") as file:
        for n, packet in enumerate(p for p in container.demux() if p.size):
            extra = bytes([0x80, 0, SIZE[0] // 8, SIZE[1] // 8, 0x81, 0, 8, 10])
            length = 32 + len(extra) + packet.size
            date = n // 10 | 30 << 6 | 9 << 12 | 14 << 17 | 3 << 22 | 26 << 26
            head = struct.pack("<B3xIIIHBx", 0xFC + packet.is_keyframe, n, length, date, 100 * n, len(extra))
            file.write(b"DHAV" + head + extra + bytes(packet) + b"dhav" + struct.pack("<I", length))
    assert start(VideoFile(tmp_path / "a.dav")) == ("2026-03-14T09:30:00-04:00", "recording")


def test_a_folder_of_images_has_the_time_in_its_name(tmp_path):
    folder = tmp_path / "2026-01-14 09.30.00"
    folder.mkdir()
    cv2.imwrite(str(folder / "1.png"), next(numbered(1)))
    assert start(ImageFolder(folder)) == ("2026-01-14T09:30:00-05:00", "name")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cam2_20260314_090000.mp4", "09:00:00-04:00"),
        ("01-20260314090000.mkv", "09:00:00-04:00"),
        ("NVR_ch1_main_20260314090000_20260314100000.dav", "09:00:00-04:00"),
        ("20260314-090000-093000.mp4", "09:00:00-04:00"),
        ("2026-03-14_09-00-00.mp4", "09:00:00-04:00"),
        ("2026_03_14_09_00_00_zone.mp4", "09:00:00-04:00"),
        ("door 2026.03.14 - 09h00m00s.mp4", "09:00:00-04:00"),
        ("20260314_090000250.mp4", "09:00:00.250-04:00"),
        ("Recording 2026-03-14 at 9.00.00\u202fPM.mov", "21:00:00-04:00"),
        ("2026-03-14 12.05.00 AM.mov", "00:05:00-04:00"),
        ("20260314T090000Z.mp4", "09:00:00Z"),
        ("2026-03-14 09-00-00 UTC.mp4", "09:00:00Z"),
        ("2026-03-14T09:00:00+05:30.mp4", "09:00:00+05:30"),
        ("2026-03-14T09-00-00-0800.mp4", "09:00:00-08:00"),
    ],
)
def test_a_plain_date_and_time_in_a_name(name, expected):
    assert start_of(Path(name)) == (datetime.fromisoformat(f"2026-03-14T{expected}"), "name")


@pytest.mark.parametrize(
    "name",
    [
        "door.mp4",
        "20260314.mp4",
        "20260314_0012.mp4",
        "03-04-2026_09-00-00.mp4",
        "20261314_090000.mp4",
        "20260314_250000.mp4",
        "9920260314090000.mp4",
        "20260314_090000/door.mp4",
    ],
)
def test_nothing_is_guessed_from_other_names(name):
    assert start_of(Path(name)) == (None, None)
