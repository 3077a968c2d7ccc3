"""A 16-bit PNG of track ids for every frame, from 000001.png."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from pipelines.formats.exports.destination import Destination, Files
from pipelines.formats.exports.encoders import encoders
from pipelines.formats.exports.numbering import key_files, number_tracks
from pipelines.formats.exports.selection import Selection
from tracker.raster import label_image

_HIGHEST_ID = 2**16 - 1


def files(selection: Selection) -> Files:
    return Files(others=[*map(_name, selection.frames), *key_files(selection, _HIGHEST_ID)])


def write(selection: Selection, destination: Destination) -> None:
    numbers = number_tracks(selection, destination, _HIGHEST_ID)
    with encoders() as workers:
        for row in selection.rows():
            labels = label_image(((numbers[track.id], track.outline) for track in row.tracks), selection.size)
            next(workers).do(partial(_save, labels, destination.path(_name(row.frame))))


def _name(frame: int) -> str:
    return f"{frame + 1:06d}.png"


def _save(labels: NDArray[np.uint16], path: Path) -> None:
    # Most rows repeat the one above, so this filter makes the files a third smaller than the default.
    path.write_bytes(
        cv2.imencode(".png", labels, (cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_UP))[1].data
    )
