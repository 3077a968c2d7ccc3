"""Decoding that carries on past damage, and knows which pictures it touched."""

from typing import Any, TypeAlias

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from pipelines.footage.picture import MOST_PIXELS

Packet: TypeAlias = "av.Packet[Any]"

LONGEST_SMEAR = 300
"""Pictures after which damage is taken to have healed, for cameras that never send a whole keyframe."""


def video_streams(container: InputContainer) -> list[VideoStream]:
    """The largest first. Cover art is not video, nor is the text that FFmpeg offers to draw."""
    if container.format.name in ("tty", "bin", "xbin", "idf", "adf"):
        return []
    streams = [
        stream
        for stream in container.streams.video
        if stream.codec_context is not None and not stream.disposition & av.stream.Disposition.attached_pic
    ]
    return sorted(streams, key=lambda s: -s.codec_context.width * s.codec_context.height)


def main_video(container: InputContainer) -> VideoStream | None:
    """The largest picture, for a camera, whose streams can't be read ahead."""
    return next(iter(video_streams(container)), None)


class Decoder:
    """Decodes a video stream packet by packet, where `container.decode` would stop at the first bad one."""

    def __init__(self, stream: VideoStream, threads: int = 1) -> None:
        """Each thread after the first delays the pictures by one frame."""
        self.lost = 0
        """Pictures that could not be decoded."""
        self._smear = 0
        self._codec = stream.codec_context
        self._codec.thread_type = "AUTO"
        self._codec.thread_count = threads
        self._codec.options = {"max_pixels": str(2 * MOST_PIXELS)}

    def decode(self, packet: "Packet | None") -> list[tuple[av.VideoFrame, bool]]:
        """The pictures that are now complete, each with whether it is damaged. None asks for the rest."""
        if packet is not None and not packet.size:  # the decoder would take it for the end
            return []
        try:
            decoded = self._codec.decode(packet)
        except av.FFmpegError:
            decoded, self._smear = [], LONGEST_SMEAR
        if self._smear and not decoded and packet is not None:  # also those that needed a lost keyframe
            self.lost += 1
        return [(frame, self._is_damaged(frame)) for frame in decoded]

    def _is_damaged(self, frame: av.VideoFrame) -> bool:
        """Later pictures are predicted from a damaged one, so it smears until the next keyframe."""
        if frame.is_corrupt:
            self._smear = LONGEST_SMEAR
        else:
            self._smear = 0 if frame.key_frame else max(self._smear - 1, 0)
        return self._smear > 0
