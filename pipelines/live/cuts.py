"""Stretches of a tape written into a segment, without encoding: its original stream, and its clips."""

import math
import time
from contextlib import suppress
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Self

import av
from av.container import OutputContainer

from pipelines.drawing.writer import open_mp4
from pipelines.errors import Failure
from pipelines.formats import layout
from pipelines.formats.ownership import adding, sealing
from pipelines.live.tape import TICKS, Chunk, Playback
from pipelines.runtime.threads import Worker

_EVERY = 0.25
"""Seconds between writes."""
_LAST_SHOWING = TICKS // 25
"""Every other picture lasts until the next."""
_LATEST = 2.0
"""Seconds past its end after which a cut no longer waits for a camera that has fallen silent."""


class Cut:
    """One file, which grows until the tape has passed `until`."""

    def __init__(self, segment: Path, name: str, playback: Playback) -> None:
        self.segment, self.name, self.playback = segment, name, playback
        self.until = math.inf
        self.is_closed = False
        self._file: OutputContainer | None = None
        self._first_shown = self._last_shown = 0

    def write(self) -> None:
        """Write what has come, and close the file if that is all."""
        chunks = self.playback.chunks
        is_done = self.playback.is_over or time.monotonic() > self.until + _LATEST
        with layout.writing(self.segment / self.name):
            for _ in range(len(chunks)):
                if chunks[0].decoded > self.until * TICKS + 1:
                    is_done = True
                    break
                self._put(chunks.popleft())
        if is_done:
            self.close()

    def close(self) -> None:
        self.is_closed = self.playback.is_over = True
        if (file := self._file) is not None:
            self._file = None
            with sealing(self.segment, self.name):
                file.close()

    def _put(self, chunk: Chunk) -> None:
        if self._file is None:
            if not (chunk.packet.is_keyframe and self.segment.is_dir()):  # it may have expired already
                return
            self._file, self._first_shown = self._open(), chunk.shown
        if chunk.shown >= self._first_shown:  # any that is shown earlier needs the group before
            packet, origin = av.Packet(chunk.packet), self.playback.origin
            packet.stream, packet.is_keyframe = self._file.streams[0], chunk.packet.is_keyframe
            packet.pts, packet.dts = chunk.shown - origin, chunk.decoded - origin
            # The file ends with its last packet, which may be shown before others.
            self._last_shown = max(self._last_shown, chunk.shown)
            packet.duration = self._last_shown - chunk.shown + _LAST_SHOWING
            packet.time_base = Fraction(1, TICKS)
            self._file.mux_one(packet)

    def _open(self) -> OutputContainer:
        file = open_mp4(adding(self.segment, self.name), fragment=_EVERY)
        stream = file.add_stream_from_template(self.playback.encoding.template, opaque=True)
        stream.time_base = Fraction(1, TICKS)
        if stream.codec_context.name == "hevc":
            stream.codec_context.codec_tag = "hvc1"  # the only one that Apple's players take
        return file


class Cutter:
    """Writes a camera's cuts on a thread. A failure to write is raised by a later call."""

    def __init__(self) -> None:
        self._cuts: list[Cut] = []
        self._due = 0.0
        self._worker = Worker("cutter", backlog=round(10 / _EVERY))

    def begin(self, segment: Path, name: str, playback: Playback) -> Cut:
        self._cuts.append(Cut(segment, name, playback))
        self._due = 0.0
        return self._cuts[-1]

    def keep_up(self) -> None:
        if self._cuts and time.monotonic() >= self._due:
            self._due = time.monotonic() + _EVERY
            self._cuts = [cut for cut in self._cuts if not cut.is_closed]
            self._worker.do(partial(_write, list(self._cuts)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            with self._worker:
                for cut in self._cuts:
                    cut.playback.is_over = True
                self._worker.do(partial(_write, self._cuts))
        finally:
            for cut in self._cuts:
                with suppress(Failure):  # the first failure is the one to report
                    cut.close()


def _write(cuts: list[Cut]) -> None:
    for cut in cuts:
        if not cut.is_closed:
            cut.write()
