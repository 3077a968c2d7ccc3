"""What CVAT makes of a source: every picture of its first video stream."""

from contextlib import suppress
from pathlib import Path

import av

from pipelines.footage.decoding import main_video
from pipelines.footage.files import ANY_TAGS


def plain_frame_count(path: Path) -> int | None:
    """None if those aren't the pictures that we track, as in a folder: by name, 10.jpg precedes 2.jpg."""
    if path.is_file():
        with suppress(av.FFmpegError), av.open(f"file:{path.absolute()}", "r", **ANY_TAGS) as container:
            video = main_video(container)
            if video is not None and video.index == container.streams.video[0].index:
                return sum(1 for packet in container.demux(video) if packet.size and not packet.is_discard)
    return None
