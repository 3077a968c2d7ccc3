"""Writing H.264 in an MP4 that browsers play, and that still plays if the program is killed."""

import math
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
from av.container import OutputContainer
from av.video.frame import PictureType
from av.video.stream import VideoStream

from pipelines.config.video import VideoSettings
from pipelines.drawing.sound import SoundTrack
from pipelines.errors import Failure
from pipelines.footage.files import DECODING_THREADS
from pipelines.footage.picture import Picture, Size, duplicate
from pipelines.footage.picture import VideoShape as VideoShape
from pipelines.formats.layout import writing

KEYFRAME_SECONDS = 2
SOUND_DELAY = 2.0
"""Seconds by which a source's sound may trail its pictures before it is taken to be missing."""

_LONGEST_SHOWING = 4 * 3600  # seconds, of one picture: MP4 keeps durations in 32 bits


class VideoWriter:
    """The video begins at its first picture, whatever that one's time. An odd side gains a pixel."""

    def __init__(self, path: Path, shape: VideoShape, settings: VideoSettings, tag: str = "") -> None:
        self._path = path
        self._size = even(shape.size)
        self._scale = _ticks_per_second(shape.rate)
        self._time_base = Fraction(1, self._scale)
        self._step = max(round(self._scale / shape.rate), 1)
        self._origin: float | None = None
        self._latest = -1
        self._closed = False
        self._container = open_mp4(path)
        if tag:
            self._container.metadata["comment"] = tag
        self._stream = add_h264(self._container, shape, settings, self._time_base)
        if settings.speed == "ultrafast":  # it keeps up on half the cores, and each thread costs memory
            self._stream.codec_context.thread_count = max(DECODING_THREADS // 2, 1)
        self._sound = SoundTrack(self._container) if shape.sound and settings.sound else None

    def write(self, picture: Picture) -> None:
        """Encode the picture and its sound. Its pixels are given the video's timestamps."""
        pixels = picture.pixels if picture.size == self._size else duplicate(picture.pixels, self._size)
        if self._origin is None:
            self._origin = picture.time
            copy_colours(pixels, self._stream)
        ticks = max(round((picture.time - self._origin) * self._scale), self._latest + 1)
        if (excess := ticks - self._latest - _LONGEST_SHOWING * self._scale) > 0:
            self._origin += excess / self._scale
            ticks -= excess
        pixels.pts, pixels.time_base, pixels.pict_type = ticks, self._time_base, PictureType.NONE
        self._latest = ticks
        with writing(self._path):
            self._encode(pixels)
            if self._sound is not None:
                for time, samples in picture.sound:
                    self._sound.write(time - self._origin, samples)
                self._sound.keep_up(picture.time - self._origin - SOUND_DELAY)

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        with writing(self._path), self._container:
            if self._origin is not None:
                self._encode(None)
                if self._sound is not None:
                    self._sound.keep_up((self._latest + self._step) / self._scale)
                    self._sound.finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with suppress(*((Failure,) if failure else ())):  # the first failure is the one to report
            self.close()

    def _encode(self, pixels: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(pixels):
            packet.duration = self._step  # only the last picture's is kept
            self._container.mux_one(packet)


def open_mp4(path: Path, fragment: float = 1.0) -> OutputContainer:
    """In fragments of so many seconds, each on disk at once. A clean close makes an ordinary MP4 of them."""
    options = {
        "movflags": "hybrid_fragmented+frag_keyframe+delay_moov",
        "frag_duration": str(round(fragment * 1e6)),
        "flush_packets": "1",
    }
    return av.open(f"file:{path.absolute()}", "w", "mp4", container_options=options)


def add_h264(
    container: OutputContainer, shape: VideoShape, settings: VideoSettings, time_base: Fraction, **more: str
) -> VideoStream:
    # A constant quantiser spares x264 its analysis of each frame: 40% of the time, at ultrafast.
    options = {"preset": settings.speed, "qp": str(settings.quality), **more}
    stream = container.add_stream("libx264", shape.rate, options, time_base=time_base)
    codec = stream.codec_context
    codec.width, codec.height = even(shape.size)
    codec.pix_fmt, codec.time_base, codec.sample_aspect_ratio = "yuv420p", time_base, shape.aspect
    codec.gop_size = max(round(KEYFRAME_SECONDS * shape.rate), 10)
    codec.max_b_frames = 0  # with uneven times, reordering loses the last picture
    codec.thread_type = "FRAME"
    return stream


def copy_colours(pixels: av.VideoFrame, stream: VideoStream) -> None:
    """Say in the stream what the pixels' colours mean."""
    codec = stream.codec_context
    codec.colorspace, codec.color_range = pixels.colorspace, pixels.color_range
    codec.color_primaries, codec.color_trc = pixels.color_primaries, pixels.color_trc


def even(size: Size) -> Size:
    return size[0] + size[0] % 2, size[1] + size[1] % 2


def _ticks_per_second(rate: Fraction) -> int:
    """A clock that counts both the nominal frames and milliseconds exactly, where a small one does."""
    exact = math.lcm(rate.numerator, 1000)
    return exact if exact <= 120_000 else 90_000
