import resource
from contextlib import contextmanager
from fractions import Fraction

import av
import numpy as np
import pytest

from pipelines.config.video import VideoSettings
from pipelines.drawing.writer import VideoWriter
from pipelines.errors import Failure
from pipelines.footage.timeline import Footage
from tests.clips import loudness, number_of, numbered, read_clip, write_clip


def copy(footage, path, *cut, **settings):
    with VideoWriter(path, footage.shape, VideoSettings(**settings)) as writer:
        for picture in footage.pictures(*cut, sound=True):
            writer.write(picture)
    return path


@pytest.mark.parametrize("speed", ["ultrafast", "medium"])
def test_uneven_times_are_kept(speed, tmp_path):
    times = [n / 10 if n < 30 else 3 + (n - 30) / 2 for n in range(60)]
    footage = Footage([write_clip(tmp_path / "vfr.mkv", numbered(60), times=times)])
    found, images = read_clip(copy(footage, tmp_path / "out:1.mp4", speed=speed, quality=10))
    assert found == pytest.approx(times)
    assert [number_of(image) for image in images] == list(range(60))


def test_the_video_is_h264_for_browsers_with_the_sources_rate_and_pixel_shape(tmp_path):
    rate, aspect = Fraction(30000, 1001), Fraction(12, 11)
    source = write_clip(tmp_path / "a.mp4", numbered(130), rate=rate, aspect=aspect, pixels="yuv444p")
    with av.open(copy(Footage([source]), tmp_path / "out.mp4")) as container:
        video = container.streams.video[0]
        assert (video.codec_context.name, video.codec_context.pix_fmt) == ("h264", "yuv420p")
        assert (video.average_rate, video.sample_aspect_ratio, video.frames) == (rate, aspect, 130)
        assert [n for n, packet in enumerate(container.demux(video)) if packet.is_keyframe] == [0, 60, 120]


@pytest.mark.parametrize("size", [(95, 63), (1, 1)])
def test_an_odd_size_is_padded_and_not_stretched(size, tmp_path):
    ramp = np.broadcast_to((np.arange(size[0]) % 8 * 30).astype(np.uint8)[:, None], (*size[::-1], 3)).copy()
    source = write_clip(tmp_path / "a.mkv", [ramp] * 2, codec="ffv1", pixels="yuv444p")
    image = read_clip(copy(Footage([source]), tmp_path / "out.mp4", quality=5))[1][0]
    assert image.shape[:2] == (size[1] + 1, size[0] + 1)
    assert np.abs(image[:-1, :-1].astype(int) - ramp).max() < 8


def test_a_gap_of_weeks_still_gives_a_whole_video(tmp_path):
    source = write_clip(tmp_path / "a.mov", numbered(4), sound="pcm_mulaw")
    footage = Footage([source])
    with VideoWriter(tmp_path / "out.mp4", footage.shape, VideoSettings()) as writer:
        for number, picture in enumerate(footage.pictures(sound=True)):
            picture.shift(3e6 * (number > 1))
            writer.write(picture)
    assert len(read_clip(tmp_path / "out.mp4")[0]) == 4


def test_sound_stays_in_step_across_chunks_with_and_without_it(tmp_path):
    kinds = {"a.mov": "pcm_mulaw", "b.mp4": None, "c.mp4": "aac"}
    chunks = [write_clip(tmp_path / name, numbered(30), sound=sound) for name, sound in kinds.items()]
    assert loudness(copy(Footage(chunks), tmp_path / "all.mp4"))[:17] == [True] * 6 + [False] * 6 + [True] * 5
    assert loudness(copy(Footage(chunks), tmp_path / "cut.mp4", 2, 4.1)) == [True] * 2 + [False] * 2
    with av.open(copy(Footage(chunks), tmp_path / "mute.mp4", sound=False)) as container:
        assert not container.streams.audio


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(("missing", "least_frames"), [(1, 50), (300, 50), (1000, 45), (40_000, 20)])
def test_what_was_written_plays_whenever_the_disk_fills_even_while_closing(missing, least_frames, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (60, 48, 64, 3), np.uint8)
    footage = Footage([write_clip(tmp_path / "a.mp4", noise)])
    whole = copy(footage, tmp_path / "whole.mp4").stat().st_size
    with pytest.raises(Failure, match=r"can't write .*out\.mp4"), room_for(whole - missing):
        copy(footage, tmp_path / "out.mp4")
    assert len(read_clip(tmp_path / "out.mp4")[0]) >= least_frames
