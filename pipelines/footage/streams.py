"""Which of a file's video streams is the footage."""

from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from pipelines.errors import Failure
from pipelines.footage.decoding import video_streams

_PACKETS = 300
"""Read to tell the streams apart, since a header may give no length, or a wrong one."""
_STILLS = 1 / 30
"""A stream with at most this share of another's pictures holds thumbnails."""


def choose_video(path: Path, container: InputContainer, legacy: bool) -> tuple[int, list[str]]:
    """The index of the largest moving picture, and a remark if there were others. It may read packets."""
    streams = video_streams(container)
    if not streams:
        raise Failure(f"{path}: there is no video in this file")
    if len(streams) > 1 and not legacy:
        streams = _moving(container, streams)
    if len(streams) == 1:
        return streams[0].index, []
    taken, *others = (f"{s.index} ({s.codec_context.width}×{s.codec_context.height})" for s in streams)
    remark = f"{path} has {len(streams)} video streams. Stream {taken} was taken, not {' or '.join(others)}."
    return streams[0].index, [remark]


def _moving(container: InputContainer, streams: list[VideoStream]) -> list[VideoStream]:
    seen: Counter[int] = Counter()
    with suppress(av.FFmpegError):  # damage is reported when the file is read
        seen.update(p.stream_index for p in islice(container.demux(tuple(streams)), _PACKETS) if p.size)
    least = max(_STILLS * max(seen.values(), default=0), 1)
    return [stream for stream in streams if seen[stream.index] > least] or streams[:1]
