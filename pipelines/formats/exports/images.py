"""The source's own pictures, for the formats that come with them."""

from collections.abc import Iterable
from contextlib import closing
from itertools import islice

import cv2

from pipelines.formats.exports.destination import Destination
from pipelines.formats.exports.selection import Selection
from pipelines.threads import read_ahead

IMAGE_FILES = r"images/\d{6,}\.jpg"


def image_name(frame: int) -> str:
    return f"{frame + 1:06d}.jpg"


def write_images(selection: Selection, destination: Destination, names: Iterable[str]) -> None:
    """Put each selected frame into images/, under the next of `names`."""
    from pipelines.video.replay import Replay  # an export without images needn't load the codecs

    frames = selection.frames
    pictures = Replay(selection.run, selection.moved_to).pictures(frames[0], frames[-1] + 1)
    with (
        closing(pictures),
        read_ahead(p.to_image() for p in islice(pictures, 0, None, frames.step)) as images,
    ):
        for name, image in zip(names, selection.counted(images, "Saving images"), strict=True):
            _, jpeg = cv2.imencode(".jpg", image)
            destination.path(f"images/{name}").write_bytes(jpeg.tobytes())
