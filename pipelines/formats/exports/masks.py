"""A 16-bit PNG of track ids for every frame, from 000001.png."""

import cv2

from pipelines.formats.exports.destination import Destination, Files
from pipelines.formats.exports.numbering import KEY_FILE, number_tracks
from pipelines.formats.exports.selection import Selection
from tracker.raster import label_image

FILES = Files(others=(r"\d{6,}\.png", KEY_FILE))


def write(selection: Selection, destination: Destination) -> None:
    numbers = number_tracks(selection, destination, highest=2**16 - 1)
    for row in selection.rows():
        labels = label_image(((numbers[track.id], track.outline) for track in row.tracks), selection.size)
        destination.path(f"{row.frame + 1:06d}.png").write_bytes(cv2.imencode(".png", labels)[1].tobytes())
