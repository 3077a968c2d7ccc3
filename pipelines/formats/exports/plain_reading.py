"""What CVAT makes of a source: every picture of its first video stream."""

from contextlib import suppress
from pathlib import Path

import av

from pipelines.footage.files import ANY_TAGS, VideoFile
from pipelines.footage.picture import is_mirrored


def plain_frame_count(path: Path, legacy: bool) -> int | None:
    """None if those may not be the pictures that we track, as in a folder: by name, 10.jpg precedes 2.jpg."""
    if not path.is_file() or not VideoFile(path, legacy=legacy).is_first_stream:
        return None
    with suppress(av.FFmpegError), av.open(f"file:{path.absolute()}", "r", **ANY_TAGS) as container:
        count, first = 0, None
        for packet in container.demux(container.streams.video[0]):
            count += bool(packet.size) and not packet.is_discard
            first = first or next(iter(packet.decode()), None)
        # Many readers take a tag that mirrors for one that turns.
        return None if first is None or is_mirrored(first) else count
    return None
