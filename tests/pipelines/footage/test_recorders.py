"""Recorders' and phones' files give the pictures of the clean clip, or a message that names the cause."""

import struct
import subprocess
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from pipelines.config.video import VideoSettings
from pipelines.drawing.writer import VideoShape, VideoWriter
from pipelines.errors import Failure
from pipelines.footage.files import Losses, VideoFile
from pipelines.footage.images import ImageFolder
from tests.clips import SIZE, number_of, numbered, read_clip, write_clip

ORIENTATIONS = [matrix for a in (1, -1) for b in (1, -1) for matrix in ((a, 0, 0, b), (0, a, b, 0))]


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *map(str, arguments)], check=True)


def pictures(part):
    return list(part.pictures(part.size, 0, Losses(), sound=False, skim=False))


def numbers(part):
    return [number_of(picture.to_image()) for picture in pictures(part)]


def oriented(path, matrix):
    video = bytearray(write_clip(path, numbered(3, first=5), aspect=Fraction(4, 3)).read_bytes())
    a, b, c, d = (entry << 16 for entry in matrix)
    struct.pack_into(">5i", video, video.rfind(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(video)
    return path


@pytest.mark.parametrize("matrix", ORIENTATIONS, ids=str)
def test_every_orientation_is_as_ffmpeg_shows_it(matrix, tmp_path):
    path = oriented(tmp_path / "a.mp4", matrix)
    ffmpeg("-i", path, "-frames:v", 1, tmp_path / "shown.png")
    video = VideoFile(path)
    assert cv2.absdiff(pictures(video)[0].to_image(), cv2.imread(str(tmp_path / "shown.png"))).mean() < 2
    assert video.aspect == (Fraction(4, 3) if matrix[0] else Fraction(3, 4))


def two_streams(path, first, second):
    inputs = [write_clip(path.with_name(f"{n}.mp4"), images) for n, images in enumerate((first, second))]
    ffmpeg("-i", inputs[0], "-i", inputs[1], "-map", 0, "-map", 1, "-c", "copy", path)
    return path


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.avi"])
@pytest.mark.parametrize("size", [SIZE, (192, 128)])
def test_a_thumbnail_stream_is_passed_over(name, size, tmp_path):
    video = VideoFile(two_streams(tmp_path / name, numbered(1, size, first=99), numbered(20)))
    assert numbers(video) == list(range(20))
    assert (video.size, video.remarks, video.is_first_stream) == (SIZE, [], False)


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.ts"])
def test_of_two_real_streams_the_larger_is_taken_and_named(name, tmp_path):
    video = VideoFile(two_streams(tmp_path / name, numbered(20, (48, 32), first=50), numbered(20)))
    assert numbers(video) == list(range(20))
    assert "Stream 1 (96×64) was taken, not 0 (48×32)" in video.remarks[0]
    assert not video.is_first_stream


def test_of_two_equal_streams_the_first_is_taken(tmp_path):
    video = VideoFile(two_streams(tmp_path / "a.mkv", numbered(20), numbered(20, first=50)))
    assert (numbers(video), video.is_first_stream) == (list(range(20)), True)


def save(folder, name, count, size=SIZE, first=0):
    for number, image in enumerate(numbered(count, size, first)):
        cv2.imwrite(str(folder / name.format(number)), image)


@pytest.mark.parametrize(
    ("other", "count", "size"),
    [("{:03}-analyse.jpg", 5, SIZE), ("snapshot.jpg", 1, (192, 128)), ("{:03}-thumb.jpg", 13, (48, 32))],
)
def test_the_main_series_of_images_is_taken_and_the_rest_named(other, count, size, tmp_path):
    save(tmp_path, "{:03}-capture.jpg", 12)
    save(tmp_path, other, count, size, first=50)
    folder = ImageFolder(tmp_path)
    assert numbers(folder) == list(range(12))
    assert f"to 011-capture.jpg (12) were taken. Left out: {other.format(0)}" in folder.remarks[0]


@pytest.mark.parametrize(
    "names",
    [("{}-analyse.jpg", "{}-capture.jpg"), ("cam1_{}.jpg", "cam2_{}.jpg"), ("{}.jpg", "{}.png")],
    ids=str,
)
def test_two_like_series_are_refused_by_name(names, tmp_path):
    for name in names:
        save(tmp_path, name, 6)
    cv2.imwrite(str(tmp_path / "snapshot.jpg"), next(numbered(1)))
    with pytest.raises(Failure, match="more than one series") as refusal:
        ImageFolder(tmp_path)
    assert all(f"{name.format(0)} to {name.format(5)} (6)" in str(refusal.value) for name in names)


@pytest.mark.parametrize(
    "names",
    [
        ["a.png", "b.png", "c.png", "d.png"],
        ["1.jpg", "2.jpg", "3.png", "4.png"],
        ["cam1.png", "cam2.png", "cam3.png", "cam10.png"],
        ["1_09af33c1.png", "2_12345678.png", "3_87654321.png", "4_fe01ab9d.png"],
        ["09h59m58s.png", "09h59m59s.png", "10h00m00s.png", "10h00m01s.png"],
    ],
    ids=str,
)
def test_one_series_is_not_taken_for_several(names, tmp_path):
    for name, image in zip(names, numbered(4), strict=True):
        cv2.imwrite(str(tmp_path / name), image)
    folder = ImageFolder(tmp_path)
    assert (numbers(folder), folder.remarks) == ([0, 1, 2, 3], [])


def test_the_legacy_reading_is_that_of_the_runs_of_format_version_1(tmp_path):
    mirrored = VideoFile(oriented(tmp_path / "a.mp4", (-1, 0, 0, 1)), legacy=True)
    assert number_of(np.rot90(pictures(mirrored)[0].to_image(), 2)) == 5
    both = two_streams(tmp_path / "a.mkv", numbered(1, first=99), numbered(20))
    assert numbers(VideoFile(both, legacy=True)) == [99]
    save(tmp_path, "{}-a.png", 2)
    save(tmp_path, "{}-b.png", 2, first=50)
    assert numbers(ImageFolder(tmp_path, legacy=True)) == [0, 50, 1, 51]


COLOURS = [(20, 20, 20), (128, 128, 128), (120, 150, 200), (60, 140, 70), (190, 110, 60), (40, 50, 180)]


def as_hdr(path, transfer, pixels, white=203):
    """Stripes of `COLOURS`, by FFmpeg's zscale."""
    cv2.imwrite(str(still := path.with_suffix(".png")), np.uint8([COLOURS]).repeat(64, 0).repeat(16, 1))
    convert = f"zscale=pin=709:tin=709:p=2020:t={transfer}:m=2020_ncl:r=tv:npl={white},format={pixels}"
    tags = ["-color_primaries", "bt2020", "-color_trc", transfer, "-colorspace", "bt2020nc"]
    ffmpeg("-i", still, "-vf", f"format=gbrp,{convert}", "-c:v", "libx264", "-crf", 4, *tags, path)
    return VideoFile(path)


@pytest.mark.parametrize("pixels", ["yuv420p10le", "yuv422p10le"])
@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_has_ordinary_colours_in_stills_and_video(transfer, pixels, tmp_path):
    (picture,) = pictures(as_hdr(tmp_path / "hdr.mov", transfer, pixels))
    assert picture.to_image()[32, 8::16] == pytest.approx(np.array(COLOURS), abs=6)
    with VideoWriter(tmp_path / "a.mp4", VideoShape(SIZE, Fraction(10)), VideoSettings(quality=4)) as writer:
        writer.write(picture)
    assert read_clip(tmp_path / "a.mp4")[1][0][32, 8::16] == pytest.approx(np.array(COLOURS), abs=6)
    with av.open(tmp_path / "a.mp4") as container:
        codec = container.streams.video[0].codec_context
        assert (codec.color_primaries, codec.color_trc, codec.colorspace) == (1, 1, 1)  # BT.709


def test_highlights_are_squeezed_rather_than_cut_off(tmp_path):
    videos = (as_hdr(tmp_path / f"{white}.mov", "smpte2084", "yuv420p10le", white) for white in (1200, 2400))
    bright, brighter = (pictures(video)[0].frame.y[32, 24] for video in videos)
    assert 200 < bright < brighter <= 235
