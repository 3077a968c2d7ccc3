"""The threads that read a source and fill its inbox."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, nullcontext
from fractions import Fraction
from itertools import dropwhile
from pathlib import Path
from queue import SimpleQueue
from typing import TypeAlias

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from pipelines.config.settings import Settings
from pipelines.errors import Failure
from pipelines.footage.decoding import Decoder, Packet, main_video
from pipelines.footage.files import ASSUMED_RATE, DECODING_THREADS, as_fraction
from pipelines.footage.picture import Conformer, Picture, VideoShape
from pipelines.footage.timeline import Footage
from pipelines.live import connection
from pipelines.live.inbox import Arrival, End, Inbox, Outage
from pipelines.live.source import Source
from pipelines.live.tape import Tape
from pipelines.live.taping import COPIED, Copier, Encoder
from pipelines.live.timing import Pace, Timeline, wall_clock

FIRST_RETRY = 0.25
LONGEST_RETRY = 4.0

_LONGEST_BACKLOG = 1.0
"""Seconds that a packet may wait for the decoder before we skip to the next keyframe."""
_LONGEST_KEYFRAME_WAIT = 30.0
_LONGEST_LAG = 2.0
"""Seconds by which an alert may be behind the tape."""
_HIGHEST_RATE = 1000
_ONE_THREAD_PIXELS = 2_500_000

_Backlog: TypeAlias = SimpleQueue[tuple[Packet, float] | None]


class Feed(ABC):
    """Reads in the background from `start` until `stop`."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self.inbox = Inbox()
        self.tape = Tape(settings.live.clip_before + _LONGEST_LAG)
        """It is filled only if something will be cut from it."""
        self.tried = threading.Event()
        """Set once the source has been opened, or has failed to open, for the first time."""
        self.error: Exception | None = None
        """Why reading was given up."""
        self.rate: Fraction | None = None
        """The nominal frame rate, if the source states one."""
        self.aspect = Fraction(1)
        """A pixel's width over its height."""
        self._source, self._settings, self._video = source, settings.live, settings.video
        self._is_taped = settings.live.record == "original" or bool(settings.alerts)
        self._encoder: Encoder | None = None
        self._wanted, self._stopped = threading.Event(), threading.Event()
        # A daemon, because nothing can interrupt a read from a hung driver.
        self._thread = threading.Thread(target=self._run, name="feed", daemon=True)

    @property
    def silence(self) -> float:
        """Seconds since the source last gave a sign of life."""
        return 0.0

    def start(self) -> None:
        self._thread.start()

    def begin(self) -> None:
        """The tracker is ready. Pictures until now were not its to miss."""
        self._wanted.set()
        self.inbox.collect_drops()

    def stop(self) -> None:
        self._stopped.set()
        self._wanted.set()

    def join(self, timeout: float) -> None:
        self._thread.join(timeout)

    def _run(self) -> None:
        try:
            self._read()
        except Exception as error:
            self.error = error
        self.inbox.put(End(self.error))
        self.tried.set()

    def _deliver(self, picture: Picture, received: float, is_copied: bool = False) -> None:
        picture.clock = wall_clock(picture.time)
        if self._is_taped and not is_copied:
            if self._encoder is None:
                shape = VideoShape(picture.size, self.rate or ASSUMED_RATE, self.aspect)
                self._encoder = Encoder(self.tape, picture, shape, self._video)
            self._encoder.add(picture)
        if self._wanted.is_set():
            self.inbox.put(Arrival(picture, received))

    @abstractmethod
    def _read(self) -> None: ...


class FileFeed(Feed):
    """A file, played once at its own pace."""

    def _read(self) -> None:
        footage = Footage([Path(self._source.address)])
        self.rate, self.aspect = footage.rate, footage.shape.aspect
        self.tried.set()
        self._wanted.wait()
        pace = Pace(longest_pause=float("inf"))
        with closing(footage.pictures()) as pictures:
            for picture in pictures:
                picture.time = pace.due(picture.time, time.monotonic())
                if self._stopped.wait(picture.time - time.monotonic()):
                    return
                self._deliver(picture, picture.time)


class CameraFeed(Feed):
    """A camera, connected to again for as long as it takes.

    Receiving and decoding have a thread each. Otherwise a slow decoder's backlog would pile up unseen in the
    network's buffers.
    """

    def __init__(self, source: Source, settings: Settings) -> None:
        super().__init__(source, settings)
        self._conform = Conformer(source.shown)
        self._timeline = Timeline()
        self._was_admitted = False
        self._heard = self._decoded = time.monotonic()

    @property
    def silence(self) -> float:
        return time.monotonic() - self._heard

    def _read(self) -> None:
        pause = FIRST_RETRY
        while not self._stopped.is_set():
            attempt = time.monotonic()
            try:
                with connection.connect(self._source, self._settings) as container:
                    self._was_admitted = True
                    self.tried.set()
                    reason = self._receive(container)
            except av.FFmpegError as error:
                reason = connection.describe(error, self._source, self._settings)
                if not self._was_admitted and connection.is_hopeless(error, self._source):
                    raise Failure(reason) from None
            if reason is None:
                pause, self._heard = FIRST_RETRY, attempt + 1 / self._settings.snapshot_rate
                self._stopped.wait(self._heard - time.monotonic())
                self._heard = time.monotonic()
            if reason is None or self._stopped.is_set():
                continue
            self.inbox.put(Outage(reason))
            self.tried.set()
            lasted = time.monotonic() - attempt
            self._stopped.wait(pause - lasted)
            pause = FIRST_RETRY if lasted > LONGEST_RETRY else min(2 * pause, LONGEST_RETRY)

    def _receive(self, container: InputContainer) -> str | None:
        """Pass packets to the decoder until the connection is of no more use, and say why.

        One that has given a snapshot needs no reason.
        """
        stream = main_video(container)
        if stream is None:
            return "the stream has no video"
        self._timeline.restart()
        is_timed = connection.has_timestamps(container)
        pace = (
            Pace(self._settings.stall_seconds) if is_timed and connection.comes_in_bulk(container) else None
        )
        backlog: _Backlog = SimpleQueue()
        opened = received = self._decoded = time.monotonic()
        pictures = 0
        decoding = threading.Thread(target=self._decode, args=(stream, is_timed, backlog), daemon=True)
        decoding.start()
        try:
            for packet in connection.packets(container):
                # A read that times out shakes one last packet loose, which is no sign of life.
                if self._stopped.is_set() or time.monotonic() - received > self._settings.stall_seconds:
                    return "the camera sends no pictures"
                if packet.stream_index == stream.index and packet.size:
                    stamp = _seconds(packet.pts if packet.dts is None else packet.dts, stream)
                    if pace and stamp is not None:
                        self._stopped.wait(pace.due(stamp, time.monotonic()) - time.monotonic())
                    received = time.monotonic()
                    backlog.put((packet, received))
                    pictures += 1
                    if self._decoded == opened:  # waiting for the first keyframe is no stall
                        self._heard = received
                if received - self._decoded > _LONGEST_KEYFRAME_WAIT + self._settings.stall_seconds:
                    return "the camera's pictures cannot be decoded"
        finally:
            backlog.put(None)
            decoding.join()
        if pictures == 1 and not is_timed:
            return None if self._decoded > opened else connection.UNREADABLE
        return connection.CLOSED

    def _decode(self, stream: VideoStream, is_timed: bool, backlog: _Backlog) -> None:
        try:
            arrivals: Iterator[tuple[Packet, float]] = iter(backlog.get, None)
            if stream.codec_context.name == "hevc":  # its decoder would make grey pictures of them
                arrivals = dropwhile(lambda arrival: not arrival[0].is_keyframe, arrivals)
            is_copied = self._is_taped and is_timed and stream.codec_context.name in COPIED
            with closing(Copier(self.tape, stream)) if is_copied else nullcontext() as copier:
                self._pass_on(arrivals, stream, is_timed, copier)
        except Exception as error:
            self.error = error
            self._stopped.set()

    def _pass_on(
        self,
        arrivals: Iterator[tuple[Packet, float]],
        stream: VideoStream,
        is_timed: bool,
        copier: Copier | None,
    ) -> None:
        """What is skipped to catch up is still recorded."""
        pixels = stream.codec_context.width * stream.codec_context.height
        decoder = Decoder(stream, 1 if pixels <= _ONE_THREAD_PIXELS else DECODING_THREADS)
        is_skipping = False
        for packet, received in arrivals:
            is_late = time.monotonic() - received > _LONGEST_BACKLOG
            is_skipping = is_late or (is_skipping and not packet.is_keyframe)
            if copier:
                copier.expect(packet)
            if is_skipping:
                self.inbox.count_drop()
                if copier:
                    copier.place(packet.pts, self._timeline.place(_seconds(packet.pts, stream), received))
                continue
            for decoded, damaged in decoder.decode(packet):
                self._note_shape(stream, is_timed)
                taken = self._timeline.place(_seconds(decoded.pts, stream) if is_timed else None, received)
                if copier:
                    copier.place(decoded.pts, taken)
                self._deliver(Picture(self._conform(decoded), taken, damaged), received, copier is not None)
                self._heard = self._decoded = time.monotonic()

    def _note_shape(self, stream: VideoStream, is_timed: bool) -> None:
        """Ask the decoder first: the stream was studied too briefly for FFmpeg's guess to be good."""
        codec = stream.codec_context
        rate = as_fraction(codec.framerate) or as_fraction(stream.average_rate)
        self.rate = rate if is_timed and rate and rate < _HIGHEST_RATE else None
        self.aspect = as_fraction(codec.sample_aspect_ratio) or Fraction(1)


def feed_for(source: Source, settings: Settings) -> Feed:
    return FileFeed(source, settings) if source.kind == "file" else CameraFeed(source, settings)


def _seconds(ticks: int | None, stream: VideoStream) -> float | None:
    return None if ticks is None or not stream.time_base else ticks * float(stream.time_base)
