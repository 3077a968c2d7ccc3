from contextlib import closing
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from pipelines.config.video import VideoSettings
from pipelines.drawing.writer import VideoWriter
from pipelines.errors import Failure
from pipelines.footage.timeline import Footage
from pipelines.formats.layout import SCENE_PICTURE, VIDEO
from pipelines.formats.reader import open_run
from pipelines.web.review.pictures import Pictures
from tests.pipelines.web.review.staged import stage, stage_live

SIZE = 128, 32
EVEN = np.arange(200) * 40
UNEVEN = np.cumsum(np.random.default_rng(0).choice([10, 33, 40, 500], 200))
WANDER = [0, 1, 199, 198, 197, 100, 99, 130, 61, *range(60, 10, -1), 150, 151, 0]


def film(path, milliseconds, codec="libx264"):
    """Each frame shows its number as eight bars."""
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 25, {"g": "12", "bf": "2"})
        stream.codec_context.width, stream.codec_context.height = SIZE
        if milliseconds is UNEVEN:
            stream.codec_context.time_base = Fraction(1, 1000)
        for number, stamp in enumerate(milliseconds):
            bars = np.unpackbits(np.uint8([[number]]), axis=1).repeat(16, 1).repeat(32, 0) * 255
            frame = av.VideoFrame.from_ndarray(bars, "gray")
            frame.pts, frame.time_base = int(stamp), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def image_of(pictures, frame):
    return cv2.imdecode(np.frombuffer(pictures.jpeg(frame), np.uint8), cv2.IMREAD_GRAYSCALE)


def numbers_shown(run, frames, moved_to=()):
    with closing(Pictures(run, moved_to)) as pictures:
        return [np.packbits(image_of(pictures, frame)[16, 8::16] > 128)[0] for frame in frames]


def stage_film(folder, source, first=0):
    return stage(
        folder, times=[one.time for one in Footage([source]).pictures()][first:], source=source, size=SIZE
    )


def record(folder, source, first, times):
    """Write the annotated video of a run that began at the source's frame `first`."""
    footage = Footage([source])
    with VideoWriter(folder / VIDEO, footage.shape, VideoSettings()) as video:
        for picture, time in zip(list(footage.pictures())[first:], times, strict=False):
            picture.time = time
            video.write(picture)


@pytest.mark.parametrize(
    ("name", "stamps", "codec"),
    [
        ("uneven.mkv", UNEVEN, "libx264"),
        ("uneven.mp4", UNEVEN, "libx264"),
        ("raw.h264", EVEN, "libx264"),
        ("recorder.ts", EVEN, "libx264"),
        ("old.avi", EVEN, "mpeg4"),
    ],
)
def test_every_frame_is_the_one_asked_for_in_any_order(tmp_path, name, stamps, codec):
    run = stage_film(tmp_path / "run", film(tmp_path / name, stamps, codec))
    assert numbers_shown(run, WANDER) == WANDER


def test_a_run_of_a_range_counts_from_its_own_start(tmp_path):
    run = stage_film(tmp_path / "run", film(tmp_path / "clip.mkv", UNEVEN), first=70)
    assert numbers_shown(run, [100, 0, 1]) == [170, 70, 71]


def test_without_the_source_the_annotated_video_is_shown(tmp_path):
    source = film(tmp_path / "clip.mkv", EVEN)
    times = 7 + np.cumsum(np.random.default_rng(1).uniform(0.003, 0.3, 200))
    run = stage(tmp_path / "run", times=times, size=SIZE)
    record(run.folder, source, 0, times)
    assert "annotated video, whose" in Pictures(run).note
    assert numbers_shown(run, WANDER) == WANDER


def test_a_live_folder_is_one_film(tmp_path):
    source = film(tmp_path / "clip.mkv", EVEN)
    for first, segment in zip((0, 50), stage_live(tmp_path / "live"), strict=True):
        record(segment, source, first, np.arange(first, first + 50) / 10)
    frames = [47, 48, 49, 50, 51, 99, 50, 49, 3, 52]
    assert numbers_shown(open_run(tmp_path / "live"), frames) == frames


def test_moved_footage_can_be_named_and_other_footage_is_refused(tmp_path):
    run = stage_film(tmp_path / "run", film(tmp_path / "clip.mkv", EVEN))
    moved = (tmp_path / "clip.mkv").rename(tmp_path / "renamed.mkv")
    assert numbers_shown(run, [42], [moved]) == [42]
    with pytest.raises(Failure, match="not the footage"):
        Pictures(run, [film(tmp_path / "other.mkv", UNEVEN)])


def test_with_no_video_at_all_the_empty_scene_stands_in(tmp_path):
    run = stage(tmp_path / "run", size=SIZE)
    assert image_of(Pictures(run), 5).shape == SIZE[::-1]
    (run.folder / SCENE_PICTURE).touch()  # as a power cut can leave it
    assert image_of(Pictures(run), 5).shape == SIZE[::-1]
    cv2.imwrite(str(run.folder / SCENE_PICTURE), np.full(SIZE[::-1], 200, np.uint8))
    assert image_of(Pictures(run), 5).mean() == pytest.approx(200, abs=2)
