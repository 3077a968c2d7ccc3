"""How a run's video is told from another run's, even of the same footage."""

import zlib
from pathlib import Path

from av.container import InputContainer

from pipelines.formats.layout import VIDEO
from pipelines.formats.manifest import Manifest
from pipelines.formats.ownership import Record

_PREFIX = "Snaketrack run "


def video_tag(manifest: Manifest) -> str:
    """The MP4's comment."""
    return _PREFIX + manifest.identity


def is_own_video(video: InputContainer, folder: Path, manifest: Manifest) -> bool:
    """Of the annotated video in `folder`. For one without a tag, the folder's record must vouch."""
    tag = video.metadata.get("comment", "")
    return tag == video_tag(manifest) if tag.startswith(_PREFIX) else Record(folder).owns(VIDEO)


def badge_size(manifest: Manifest) -> tuple[int, int]:
    """The run's id as a picture's size, which a page on a disk may read of a file beside it."""
    number = zlib.crc32(manifest.identity.encode())
    return 1 + number % 4096, 1 + number // 4096 % 4096


def badge(manifest: Manifest) -> str:
    return '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}"/>\n'.format(*badge_size(manifest))
