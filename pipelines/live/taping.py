"""Two ways to fill a tape: with the camera's own packets, or by encoding its pictures."""

import io
from collections import deque
from dataclasses import dataclass
from fractions import Fraction

import av
from av.video.frame import PictureType
from av.video.stream import VideoStream

from pipelines.config.video import VideoSettings
from pipelines.drawing.writer import KEYFRAME_SECONDS, add_h264, copy_colours, even
from pipelines.footage.decoding import Packet
from pipelines.footage.picture import Picture, VideoShape, duplicate
from pipelines.live.tape import TICKS, Encoding, Tape

COPIED = "h264", "hevc"
"""Codecs that are kept as they come. MJPEG and raw pictures are far larger, and browsers don't play them."""

_MOST_UNDECODED = 32


@dataclass(slots=True)
class _Waiting:
    packet: Packet
    shown: int | None = None


class Copier:
    """Holds each packet until its picture has been given a time, so that the two have the same."""

    def __init__(self, tape: Tape, stream: VideoStream) -> None:
        self._tape, self._stream = tape, stream
        self._waiting: deque[_Waiting] = deque()
        self._size: tuple[int, int] | None = None

    def expect(self, packet: Packet) -> None:
        """Before it is decoded."""
        self._waiting.append(_Waiting(packet))
        if len(self._waiting) > _MOST_UNDECODED:
            self._release()

    def place(self, stamp: int | None, time: float) -> None:
        """The picture with this timestamp has been given its time. Any before it will never come."""
        codec = self._stream.codec_context
        if self._size != (codec.width, codec.height):  # known for sure only once a picture is decoded
            self._size = codec.width, codec.height
            self._tape.load(Encoding(self._stream))
        for waiting in self._waiting:
            if waiting.shown is None and waiting.packet.pts == stamp:
                waiting.shown = round(time * TICKS)
                break
        while self._waiting and _is_done(self._waiting[0], stamp):
            self._release()

    def close(self) -> None:
        while self._waiting:
            self._release()

    def _release(self) -> None:
        """A packet must be decoded before any that comes after it is shown."""
        limits = (one.shown - ahead for ahead, one in enumerate(self._waiting) if one.shown is not None)
        decoded, first = min(limits, default=0), self._waiting.popleft()
        if self._size is not None:
            self._tape.add(first.packet, first.shown or 0, decoded)


def _is_done(waiting: _Waiting, stamp: int | None) -> bool:
    own = waiting.packet.pts
    return waiting.shown is not None or (stamp is not None and (own is None or own < stamp))


class Encoder:
    """For a source whose packets can't be kept. Nothing is drawn on the pictures."""

    def __init__(self, tape: Tape, first: Picture, shape: VideoShape, settings: VideoSettings) -> None:
        self._tape, self._size = tape, even(shape.size)
        self._holder = av.open(io.BytesIO(), "w", "mp4")
        stream = add_h264(self._holder, shape, settings, Fraction(1, TICKS), tune="zerolatency")
        self._codec = stream.codec_context
        self._codec.thread_count = 1
        copy_colours(first.pixels, stream)
        self._holder.start_encoding()
        self._encoding = Encoding(stream)
        self._keyframe_due = 0.0

    def add(self, picture: Picture) -> None:
        self._tape.load(self._encoding)
        pixels = picture.pixels if picture.size == self._size else duplicate(picture.pixels, self._size)
        pixels.pts, pixels.time_base = round(picture.time * TICKS), Fraction(1, TICKS)
        pixels.pict_type = PictureType.NONE
        if picture.time >= self._keyframe_due:  # by time, since such sources seldom say their rate
            pixels.pict_type, self._keyframe_due = PictureType.I, picture.time + KEYFRAME_SECONDS
        for packet in self._codec.encode(pixels):
            self._tape.add(packet, packet.pts or 0, packet.pts or 0)
