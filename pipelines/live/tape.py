"""The last few seconds of a camera as encoded video, from which its recordings and clips are cut."""

import io
import threading
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

import av
from av.video.stream import VideoStream

from pipelines.footage.decoding import Packet

TICKS = 90_000
"""To a second."""
LONGEST_PAUSE = 3600 * TICKS
"""Within one file. MP4 keeps a picture's duration in 32 bits."""
MOST_BYTES = 64_000_000
"""Of the past. Some cameras send a keyframe only once a minute, or never again."""


class Encoding:
    """What a file must be told of a stream before its first packet. It outlasts the connection."""

    def __init__(self, stream: VideoStream) -> None:
        codec = stream.codec_context
        self._traits = codec.name, codec.width, codec.height, codec.extradata
        self._holder = av.open(io.BytesIO(), "w", "mp4")
        self.template = self._holder.add_stream_from_template(stream, opaque=True)

    def is_like(self, other: "Encoding") -> bool:
        return self._traits == other._traits


class Chunk(NamedTuple):
    """One encoded picture. Its times are `time.monotonic` in ticks, so they match the rows'."""

    packet: Packet
    shown: int
    decoded: int
    """Always rising, and never later than `shown`."""


@dataclass(slots=True, eq=False)
class Playback:
    """The chunks from one moment on. Whoever writes them takes them from the left."""

    encoding: Encoding
    origin: int
    """The ticks at which the first was shown or, if it is yet to come, at which they were asked for."""
    chunks: deque[Chunk] = field(default_factory=deque)
    is_over: bool = False
    """No more will come."""


class Tape:
    """One thread adds to it, and any may play it."""

    def __init__(self, seconds: float) -> None:
        self.encoding: Encoding | None = None
        self._ticks = round(seconds * TICKS)
        self._groups: deque[list[Chunk]] = deque()
        """Each begins with a keyframe."""
        self._bytes = self._latest = 0
        self._playing: list[Playback] = []
        self._lock = threading.Lock()

    def load(self, encoding: Encoding) -> None:
        """A stream begins. If it is like the last, as after most outages, what is playing goes on."""
        with self._lock:
            if self.encoding is None or not self.encoding.is_like(encoding):
                self.encoding = encoding
                self._stop_playing()
                self._forget()

    def add(self, packet: Packet, shown: int, decoded: int) -> None:
        pause, self._latest = decoded - self._latest, max(decoded, self._latest + 1)
        chunk = Chunk(packet, max(shown, self._latest), self._latest)
        with self._lock:
            if pause > LONGEST_PAUSE and self._groups:
                self._stop_playing()
            if pause > self._ticks and packet.is_keyframe:  # a clip doesn't begin before an outage
                self._forget()
            self._playing = [playback for playback in self._playing if not playback.is_over]
            for playback in self._playing:
                playback.chunks.append(chunk)
            if packet.is_keyframe:
                self._groups.append([])
            if self._groups:
                self._groups[-1].append(chunk)
                self._bytes += packet.size
            while self._bytes > MOST_BYTES or self._has_spare_group(chunk.shown - self._ticks):
                self._bytes -= sum(old.packet.size for old in self._groups.popleft())

    def play(self, since: float) -> Playback:
        """From the last keyframe before `since`, or else from the first that there is."""
        ticks = round(since * TICKS)
        with self._lock:
            assert self.encoding is not None
            first = max(sum(group[0].shown <= ticks for group in self._groups) - 1, 0)
            chunks = deque(chunk for group in list(self._groups)[first:] for chunk in group)
            self._playing.append(Playback(self.encoding, chunks[0].shown if chunks else ticks, chunks))
            return self._playing[-1]

    def _stop_playing(self) -> None:
        for playback in self._playing:
            playback.is_over = True

    def _forget(self) -> None:
        self._groups.clear()
        self._bytes = 0

    def _has_spare_group(self, oldest: int) -> bool:
        return len(self._groups) > 1 and self._groups[1][0].shown <= oldest
