from datetime import UTC, datetime
from pathlib import Path

import cv2
import numpy as np
import pytest

from pipelines.errors import Failure, Misuse
from pipelines.footage.clock import Clock
from pipelines.footage.files import Losses
from pipelines.footage.picture import check_size
from pipelines.footage.timeline import Footage
from tests.clips import GREY, SIZE, number_of, numbered, write_clip, zero_packets

KINDS = {
    "plain.mp4": {},
    "plain.mkv": {},
    "plain.ts": {},
    "plain.flv": {},
    "raw.h264": {"options": {"bf": "0"}},
    "raw-reordered.h264": {},
    "raw-open-groups.h264": {"options": {"x264-params": "open-gop=1:b-adapt=0"}},
    "raw-interlaced.h264": {"options": {"flags": "+ilme+ildct"}},
    "open-groups.mp4": {"options": {"x264-params": "open-gop=1:b-adapt=0"}},
    "reordered.avi": {},
    "xvid.avi": {"codec": "mpeg4", "options": {"bf": "2", "qmax": "2"}},
    "dvd.mpg": {"codec": "mpeg2video", "options": {"bf": "2", "qmax": "2"}},
    "ten-bit.mp4": {"pixels": "yuv420p10le"},
    "full-range.avi": {"codec": "mjpeg", "pixels": "yuvj422p", "options": {"qmax": "2"}},
    "full-range.mp4": {"pixels": "yuvj420p"},
    "rgb.avi": {"codec": "rawvideo", "pixels": "bgr24"},
    "grey.mkv": {"codec": "ffv1", "pixels": "gray"},
    "interlaced.mp4": {"options": {"flags": "+ilme+ildct"}},
    "g711.mov": {"sound": "pcm_mulaw"},
    "00.08[R][0@0].mp4": {},
    "вход 门.mp4": {},
    "cam12:30.mp4": {},
    "100%d.mp4": {},
}


def read(footage, *cut, **options):
    pictures = list(footage.pictures(*cut, **options))
    return [p.time for p in pictures], [number_of(p.to_image()) for p in pictures]


def assert_frames(found, numbers, rate=10):
    assert found[0] == pytest.approx([number / rate for number in numbers], abs=1e-4)
    assert found[1] == list(numbers)


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_of_file_gives_the_same_frames_whole_and_cut(name, tmp_path, monkeypatch):
    write_clip(tmp_path / name, numbered(60), **KINDS[name])
    monkeypatch.chdir(tmp_path)
    footage = Footage([Path(name)])
    assert (footage.size, footage.rate) == (SIZE, 10)
    assert footage.parts[0].rate_is_assumed == name.endswith(".h264")
    assert_frames(read(footage), range(60))
    assert_frames(read(footage, 3.7, 5.2), range(37, 52))
    assert next(footage.pictures()).to_image()[16, 64].mean() == pytest.approx(GREY, abs=2.5)
    assert read(footage, 100) == ([], [])


def test_a_tag_that_is_not_utf8_does_no_harm(tmp_path):
    path = write_clip(tmp_path / "a.mkv", numbered(5), tags={"title": "cafe"})
    path.write_bytes(path.read_bytes().replace(b"cafe", "café".encode("latin-1")))
    assert_frames(read(Footage([path])), range(5))


def test_skimming_leaves_out_pictures_but_keeps_the_times_of_the_rest(tmp_path):
    path = write_clip(
        tmp_path / "a.mp4", numbered(60), rate=25, options={"b_strategy": "0", "sc_threshold": "0"}
    )
    times, numbers = read(Footage([path]), skim=True)
    assert 20 < len(numbers) < 45
    assert times == pytest.approx([number / 25 for number in numbers])


def test_times_follow_uneven_timestamps(tmp_path):
    times = [n / 10 if n < 30 else 3 + (n - 30) / 2 for n in range(60)]
    footage = Footage([write_clip(tmp_path / "vfr.mkv", numbered(60), times=times)])
    assert read(footage)[0] == pytest.approx(times)
    assert read(footage, 10)[1] == list(range(44, 60))


@pytest.mark.parametrize("name", ["raw.h264", "timed.mp4"])
def test_a_given_rate_overrides_the_file(name, tmp_path):
    footage = Footage([write_clip(tmp_path / name, numbered(60))], fps=5)
    assert not footage.parts[0].rate_is_assumed
    assert_frames(read(footage, 7), range(35, 60), rate=5)


def test_the_combs_of_interlaced_footage_are_smoothed(tmp_path):
    comb = np.zeros((64, 96, 3), np.uint8)
    comb[::2] = 200
    path = write_clip(tmp_path / "a.mp4", [comb] * 3, **KINDS["interlaced.mp4"])
    assert next(Footage([path]).pictures()).frame.y.std() < 5


def test_a_change_of_size_and_a_clock_set_back_leave_one_timeline(tmp_path):
    first = write_clip(tmp_path / "a.ts", numbered(30))
    second = write_clip(tmp_path / "b.ts", numbered(30, (64, 48), first=30))
    joined = tmp_path / "joined.ts"
    joined.write_bytes(first.read_bytes() + second.read_bytes())
    footage = Footage([joined])
    assert {picture.size for picture in footage.pictures()} == {SIZE}
    assert_frames(read(footage), range(60))
    assert_frames(read(footage, 5.5), range(55, 60))


def test_chunks_are_one_timeline_and_each_keeps_its_own_clock(tmp_path):
    chunks = [
        write_clip(
            tmp_path / f"{n}.mp4",
            numbered(20, first=20 * n),
            tags={"creation_time": f"2026-03-14T09:0{n}:00Z"},
        )
        for n in range(3)
    ]
    assert_frames(read(Footage(chunks)), range(60))
    assert_frames(read(Footage(chunks), 4.5), range(45, 60))
    assert next(Footage(chunks).pictures(3)).clock == datetime(2026, 3, 14, 9, 1, 1, tzinfo=UTC)


def test_damage_costs_only_its_frames_and_is_marked_until_the_next_keyframe(tmp_path):
    path = write_clip(tmp_path / "a.mp4", numbered(60), options={"bf": "0", "sc_threshold": "0"})
    losses = Losses()
    pictures = list(Footage([zero_packets(path, [23, 24])]).pictures(losses=losses))
    assert losses.frames == 2
    assert [round(p.time * 10) for p in pictures] == [*range(23), *range(25, 60)]
    assert [round(p.time * 10) for p in pictures if p.damaged] == list(range(25, 30))


def test_the_frames_that_needed_a_lost_keyframe_are_counted_as_lost_too(tmp_path):
    path = write_clip(tmp_path / "a.mp4", numbered(60), options={"bf": "0", "sc_threshold": "0"})
    losses = Losses()
    delivered = len(list(Footage([zero_packets(path, [20, 21])]).pictures(losses=losses)))
    assert losses.frames == 60 - delivered >= 2


@pytest.mark.parametrize(("name", "muxing"), [("a.mkv", None), ("a.mp4", {"movflags": "faststart"})])
def test_a_file_that_is_cut_off_is_read_as_far_as_it_goes_and_named(name, muxing, tmp_path):
    path = write_clip(tmp_path / name, numbered(200), muxing=muxing)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    losses = Losses()
    assert 50 < len(list(Footage([path]).pictures(losses=losses))) < 170
    assert losses.cut_short == {path}


def test_images_are_read_by_number_and_a_bad_one_leaves_a_gap(tmp_path):
    for number, image in enumerate(numbered(12, (95, 63))):
        cv2.imwrite(str(tmp_path / f"shot{number}.PNG"), image)
    (tmp_path / "shot5.PNG").write_bytes(b"")
    (tmp_path / "._shot1.PNG").write_bytes(b"junk")
    (tmp_path / "notes.txt").write_text("not a picture")
    footage, losses = Footage([tmp_path], fps=4), Losses()
    assert footage.size == (95, 63)
    assert_frames(read(footage, losses=losses), [0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11], rate=4)
    assert losses.frames == 1
    assert_frames(read(footage, 2), range(8, 12), rate=4)


def test_a_wrong_duration_in_the_header_loses_no_frames(data):
    footage = Footage([data / "footage/shop-clock.mpg"])
    whole = [(picture.time, picture.frame.y.sum()) for picture in footage.pictures()]
    assert len(whole) == 383
    assert [(picture.time, picture.frame.y.sum()) for picture in footage.pictures(14)] == whole[350:]
    assert sum(1 for _ in Footage([data / "footage/tiny-raw.avi"]).pictures()) == 51


def test_an_address_is_refused_without_repeating_it():
    with pytest.raises(Misuse, match="use live") as refusal:
        Footage([Path("rtsp://admin:hunter2@127.0.0.1/cam")])
    assert "hunter2" not in str(refusal.value)


def test_the_limit_on_size_is_above_8k():
    check_size((8192, 4320), "a.mp4")
    for size in (8000, 6000), (20_000, 100):
        with pytest.raises(Failure, match=rf"a\.mp4: the picture is {size[0]}×{size[1]}; the limit is"):
            check_size(size, "a.mp4")


def test_the_clock_always_rises():
    clock = Clock(step=0.1, origin=50.0)
    stamps = [50.0, 50.1, 50.1, None, 50.3, 7.0, 7.1]
    assert [clock.tick(stamp) for stamp in stamps] == pytest.approx([0, 0.1, 0.101, 0.201, 0.3, 0.4, 0.5])
