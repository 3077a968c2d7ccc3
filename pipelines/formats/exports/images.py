"""The source's own pictures, for the formats that come with them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import cv2

from pipelines.formats.exports.destination import Destination
from pipelines.formats.exports.encoders import encoders
from pipelines.formats.exports.selection import Selection
from pipelines.formats.rows import Row
from pipelines.runtime.threads import read_ahead

if TYPE_CHECKING:
    from pipelines.footage.picture import Picture

_BT_601 = (2, 5, 6)
"""FFmpeg's numbers for the only colour space that OpenCV knows: unspecified, BT.470BG and SMPTE 170M."""


@contextmanager
def rows_with_images(
    selection: Selection, destination: Destination, names: Iterable[str] | None
) -> Iterator[Iterator[Row]]:
    """The selected rows. As each is taken, its picture is saved under the next of any `names`."""
    if names is None:
        yield selection.rows()
        return
    from pipelines.formats.replay import Replay  # an export without images needn't load the codecs

    frames = selection.frames
    footage = Replay(selection.run, selection.moved_to).pictures(frames[0], frames[-1] + 1)
    with read_ahead(footage) as pictures, encoders() as workers:

        def rows() -> Iterator[Row]:
            selected = islice(pictures, 0, None, frames.step)
            for row, picture, name in zip(selection.rows(), selected, names, strict=True):
                next(workers).do(partial(_save, picture, destination.path(name)))
                yield row

        yield rows()


def _save(picture: "Picture", path: Path) -> None:
    # OpenCV converts several times as fast, and its blocky colours are those that JPEG stores anyway.
    image = picture.frame.to_image() if picture.pixels.colorspace in _BT_601 else picture.to_image()
    path.write_bytes(cv2.imencode(".jpg", image)[1].data)
