"""Reading one video file."""

import copy
import os
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count
from pathlib import Path
from typing import Any, cast

import av
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.format import Flags
from av.stream import Discard
from av.video.stream import VideoStream

from pipelines.errors import Failure
from pipelines.footage.clock import Clock
from pipelines.footage.decoding import Decoder, Packet
from pipelines.footage.picture import Conformer, Picture, Size, Sound, check_size, quarter_turns
from pipelines.footage.start_time import recorded_start, start_of
from pipelines.footage.streams import choose_video

ASSUMED_RATE = Fraction(25)
DECODING_THREADS = min(os.cpu_count() or 1, 4)
ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
"""For `av.open`. Without this, PyAV 18 refuses a file whose tags aren't UTF-8; 19 has no such argument."""

_REORDERING = 1.0
"""Seconds by which a picture may be shown after it is decoded."""
_LONGEST_GROUP = 3000
"""Packets without a keyframe after which skipping gives way to decoding."""
_MOST_WAITING_SOUND = 4000
_SKIMMED_RATE = 20
"""Slower footage has no frames to spare."""


@dataclass(slots=True)
class Losses:
    """What a reading could not deliver."""

    frames: int = 0
    cut_short: set[Path] = field(default_factory=set)
    """Files that end before they should."""


class VideoFile:
    """What is known of a file once its first picture is decoded. It can be read any number of times."""

    def __init__(self, path: Path, fps: Fraction | None = None, *, legacy: bool = False) -> None:
        """`legacy` reads as for a run of format version 1: the largest stream, and no mirroring."""
        self.path, self._legacy = path, legacy
        self.remarks: list[str]
        """Sentences for the summary, on what was chosen for the user."""
        with ExitStack() as opened:
            container = opened.enter_context(_open(path))
            self._stream, self.remarks = choose_video(path, container, legacy)
            self.is_first_stream = self._stream == container.streams.video[0].index
            """Whether this is the video that other programs, such as CVAT, take from the file."""
            if len(container.streams.video) > 1:  # choosing has used up some packets
                container = opened.enter_context(_open(path))
            reading = _Reading(path, container, self._stream, Losses())
            check_size((reading.video.codec_context.width, reading.video.codec_context.height), str(path))
            traits = {flag for flag in Flags if container.format.flags & int(flag.value)}
            self.rate = fps or nominal_rate(reading.video)
            self.rate_is_assumed = fps is None and Flags.no_timestamps in traits
            self._is_timed = fps is None and not self.rate_is_assumed
            if not self._is_timed:
                reading.number_packets(self.rate)

            first, _ = next(reading.decode(reading.packets(), threads=1), (None, False))
            if first is None:
                raise Failure(f"{path}: not one picture in this file could be decoded")
            # Each field may be a packet of its own, and then only counting pictures gives the time.
            self.origin = None if first.interlaced_frame and not self._is_timed else reading.stamp(first)
            """The timestamp of the first picture, in seconds."""
            upright = Conformer(str(path))(first)
            self.size = upright.width, upright.height
            aspect = as_fraction(reading.video.sample_aspect_ratio) or Fraction(1)
            self.aspect = 1 / aspect if quarter_turns(first) % 2 else aspect

            self.began, self.began_from = start_of(path, recorded_start(container, reading.video))
            self.has_sound = self._is_timed and reading.sound_stream() is not None
            self.can_seek = self._is_timed and Flags.ts_discont not in traits
            self._length = reading.stated_length() if self.can_seek else 0.0
            guess = self._is_timed * (container.duration or 0) / av.time_base * self.rate
            self.expected_frames: int | None = reading.video.frames or round(guess) or None
            """As the header has it, which may be wrong."""

    def pictures(
        self, size: Size, start: float, losses: Losses, *, sound: bool, skim: bool
    ) -> Generator[Picture]:
        """From a keyframe before `start` to the end. Time 0 is the file's first picture."""
        conform = Conformer(str(self.path), size, unmirror=not self._legacy)
        clock = Clock(float(1 / self.rate), self.origin)
        # Up to 720p the tracker is the slower, and more decoders than cores to spare would only hold it up.
        threads = max(DECODING_THREADS - (size[0] * size[1] <= 1280 * 720), 1)
        held: Picture | None = None  # until the next picture says how much sound is its own
        with _open(self.path) as container:
            reading = _Reading(self.path, container, self._stream, losses, sound and self.has_sound)
            if not self._is_timed:
                reading.number_packets(self.rate)
            if skim and self.can_seek and self.rate >= _SKIMMED_RATE:
                reading.skim()
            packets = reading.packets()
            if start > _REORDERING and self.origin is not None:
                if self.can_seek:
                    reading.seek(self.origin + start - _REORDERING)
                packets = reading.skip(packets, clock, start - _REORDERING)
            for decoded, damaged in reading.decode(packets, threads):
                time = clock.tick(reading.stamp(decoded))
                if held is not None:
                    held.sound = reading.take_sound(clock, time)
                    yield held
                held = Picture(conform(decoded), time, damaged)
        if held is not None:
            if held.time + clock.step < 0.98 * self._length - 1:
                losses.cut_short.add(self.path)
            held.sound = reading.take_sound(clock, held.time + clock.step)
            yield held


class _Reading:
    """One pass through an open file."""

    def __init__(
        self, path: Path, container: InputContainer, stream: int, losses: Losses, sound: bool = False
    ) -> None:
        self.video = video = cast(VideoStream, container.streams[stream])
        self._path, self._container, self._losses = path, container, losses
        self._sound = self.sound_stream() if sound else None
        self._heard: deque[av.AudioFrame] = deque(maxlen=_MOST_WAITING_SOUND)
        self._tick = float(as_fraction(video.time_base) or 0)
        # AVI stores only the order of decoding, and FFmpeg's guess at the order of showing can be wrong.
        self._has_only_dts = container.format.name == "avi"
        self._numbers: Iterator[int] | None = None

    def number_packets(self, rate: Fraction) -> None:
        """Stamp the packets evenly. Unlike a count of pictures, that is the same wherever decoding begins."""
        self._numbers, self._tick, self._has_only_dts = count(), float(1 / rate), True

    def sound_stream(self) -> AudioStream | None:
        streams = self._container.streams.audio
        return next((s for s in streams if s.codec_context is not None and s.codec_context.sample_rate), None)

    def stamp(self, decoded: av.VideoFrame) -> float | None:
        stamp = decoded.dts if self._has_only_dts or decoded.pts is None else decoded.pts
        return None if stamp is None else stamp * self._tick

    def stated_length(self) -> float:
        """The seconds of video that the header promises, or 0."""
        if self.video.duration:
            return self.video.duration * self._tick
        if len(self._container.streams) > 1:  # the sound may be the longer
            return 0.0
        return (self._container.duration or 0) / av.time_base - (self.video.start_time or 0) * self._tick

    def seek(self, stamp: float) -> None:
        """Go to the keyframe before `stamp`."""
        with suppress(av.FFmpegError, OverflowError):  # skipping gets there too
            self._container.seek(int(stamp / self._tick), stream=self.video)

    def skim(self) -> None:
        """Leave undecoded the pictures from which no other is predicted: about half, in most files."""
        if not self._has_only_dts:
            self.video.codec_context.skip_frame = "NONREF"

    def packets(self) -> Iterator[Packet]:
        streams = [self.video] if self._sound is None else [self.video, self._sound]
        for stream in self._container.streams:
            if stream not in streams:
                stream.discard = Discard.all
        try:
            for packet in self._container.demux(tuple(streams)):
                if packet.size:
                    if self._numbers is not None:
                        packet.dts = next(self._numbers)
                    yield packet
        except av.FFmpegError:
            self._losses.cut_short.add(self._path)

    def skip(self, packets: Iterator[Packet], clock: Clock, time: float) -> Iterator[Packet]:
        """Pass undecoded over whole groups of pictures before `time`, keeping the clock going."""
        group: list[Packet] = []
        ahead = copy.copy(clock)
        for packet in packets:
            if packet.stream_index == self.video.index:
                if ahead.latest is not None and (ahead.latest >= time or len(group) > _LONGEST_GROUP):
                    group.append(packet)
                    break
                if packet.is_keyframe:
                    group.clear()
                    clock.origin, clock.latest = ahead.origin, ahead.latest
                ahead.tick(None if packet.dts is None else packet.dts * self._tick)
            group.append(packet)
        yield from group
        yield from packets

    def decode(self, packets: Iterator[Packet], threads: int) -> Iterator[tuple[av.VideoFrame, bool]]:
        decoder = Decoder(self.video, threads)
        index = self.video.index
        try:
            for packet in packets:
                if packet.stream_index == index:
                    yield from decoder.decode(packet)
                else:
                    with suppress(av.FFmpegError):  # the writer fills the gap with silence
                        self._heard.extend(cast("av.Packet[AudioStream]", packet).decode())
            yield from decoder.decode(None)
        finally:
            self._losses.frames += decoder.lost

    def take_sound(self, clock: Clock, until: float) -> list[Sound]:
        """What has been decoded of the sound that begins before `until`."""
        taken = []
        for _ in range(len(self._heard)):
            samples = self._heard.popleft()
            if samples.time is not None and clock.origin is not None:
                if (time := samples.time - clock.origin) < until:
                    taken.append((time, samples))
                else:
                    self._heard.append(samples)
        return taken


def _open(path: Path) -> InputContainer:
    if not path.stat().st_size:
        raise Failure(f"{path}: the file is empty")
    try:
        # The prefix keeps a colon in the name from being taken for a protocol.
        return cast(
            InputContainer, av.open(f"file:{path.absolute()}", options={"pattern_type": "none"}, **ANY_TAGS)
        )
    except av.FFmpegError as error:
        cause = (
            error.strerror
            if isinstance(error, OSError)
            else "this is not a video, or it is too damaged to open"
        )
        if not isinstance(error, OSError) and path.suffix.lower() in (".mp4", ".mov", ".m4v"):
            cause = "this is not a video, or its index is missing, as when a recording or a copy is cut off"
        raise Failure(f"{path}: {cause}") from None


def nominal_rate(stream: Any) -> Fraction:
    """The nominal rate. Some headers give the ticks of their clock instead."""
    rates = (as_fraction(stream.guessed_rate), as_fraction(stream.average_rate))
    return next((rate for rate in rates if rate and 0.001 <= rate < 1000), ASSUMED_RATE)


def as_fraction(rational: Any) -> Fraction | None:
    """PyAV's rationals differ in type from release to release. None if it is unknown."""
    return Fraction(rational.numerator, rational.denominator) if rational and rational.denominator else None
