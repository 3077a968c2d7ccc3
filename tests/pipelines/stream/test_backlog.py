"""The annotated video is the same whether its pictures were kept or read a second time."""

import weakref
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from pipelines.errors import Failure
from pipelines.footage.timeline import Footage
from pipelines.stream import backlog
from pipelines.stream.backlog import Backlog
from tests.clips import loudness, numbered, read_clip, write_clip, zero_packets
from tests.commands import snaketrack
from tests.pipelines.scripted import script
from tests.runs import SIZE, block

PICTURE_BYTES = 1.5 * SIZE[0] * SIZE[1]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def clip(name="a.mp4", first=0, **how):
    return write_clip(Path(name), numbered(60, SIZE, first), sound="aac", **how)


CASES = {
    "whole": lambda: [clip()],
    "range": lambda: [clip(), "--start", "2.35", "--end", "5"],
    "gap": lambda: [clip("20260314_100000.mp4"), clip("20260314_120000.mp4", first=60)],
    "chunks": lambda: [clip("1.ts"), clip("2.ts", first=60), "--start", "4"],
    "damage": lambda: [zero_packets(clip(options={"bf": "0"}), [22, 23, 30])],
}


@pytest.mark.parametrize("case", CASES)
def test_a_second_reading_gives_the_same_video_and_sound(case, monkeypatch):
    script(monkeypatch, lambda time: [block(1, left=4 * time)])
    arguments = *CASES[case](), "--set", "hindsight.lag=1"
    said = snaketrack("track", *arguments, "-o", "kept", "--quiet")
    monkeypatch.setattr(backlog, "BUDGET", 0)
    assert snaketrack("track", *arguments, "-o", "read", "--quiet") == said
    (times, images), (same_times, same_images) = (read_clip(f"{n}/annotated.mp4") for n in ("kept", "read"))
    assert times == same_times
    assert np.array_equal(images, same_images)
    assert loudness("read/annotated.mp4") == loudness("kept/annotated.mp4")
    assert any(loudness("read/annotated.mp4"))
    assert Path("read/tracks.jsonl").read_bytes() == Path("kept/tracks.jsonl").read_bytes()


def test_pictures_that_fit_are_not_read_again():
    footage = Footage([clip()])
    pictures, waiting = list(footage.pictures()), Backlog(footage, lag=5, end=None, sound=True)
    for picture in pictures:
        waiting.add(picture)
    assert all(waiting.take(picture.time) is picture for picture in pictures)


def test_a_burst_of_frames_lets_go_of_those_kept_and_loses_none(monkeypatch):
    monkeypatch.setattr(backlog, "BUDGET", (backlog.IN_FLIGHT + 15) * PICTURE_BYTES)
    footage = Footage([clip()])
    pictures = list(footage.pictures())
    with closing(Backlog(footage, lag=1, end=None, sound=True)) as waiting:
        for picture in pictures[:25]:
            waiting.add(picture)
            assert waiting.take(picture.time) is picture
        probe = np.zeros(1)
        pictures[25].sound, is_held = [probe], weakref.ref(probe)
        expected = [(picture.time, picture.to_image()) for picture in pictures[25:]]
        for picture in pictures[25:]:
            waiting.add(picture)
        del pictures, probe
        assert is_held() is None
        assert all(np.array_equal(waiting.take(time).to_image(), image) for time, image in expected)


def test_footage_that_has_become_shorter_is_named(monkeypatch):
    monkeypatch.setattr(backlog, "BUDGET", 0)
    footage = Footage([clip()])
    write_clip(Path("a.mp4"), numbered(5, SIZE))
    with closing(Backlog(footage, 1, None, False)) as waiting, pytest.raises(Failure, match="has changed"):
        waiting.take(3.0)
