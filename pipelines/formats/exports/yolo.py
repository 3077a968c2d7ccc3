"""YOLO segmentation: images/, a text file of polygons for each in labels/, and data.yaml."""

from collections.abc import Iterator

import cv2
import numpy as np
import yaml

from pipelines.errors import Failure
from pipelines.formats.exports.destination import Destination, Files
from pipelines.formats.exports.images import image_files, image_name, rows_with_images
from pipelines.formats.exports.selection import Selection
from pipelines.formats.exports.shapes import join_rings, visible_patches
from pipelines.formats.rows import Row
from tracker.arrays import Ring
from tracker.raster import Patch

_WITHIN_PIXEL = 0.25
"""Some readers round a point to its pixel and some truncate it. From here both reach the same one."""


def files(selection: Selection) -> Files:
    images = image_files(selection.frames) if selection.images is not False else []
    return Files(others=[*images, *map(_label_file, selection.frames), "data.yaml"])


def write(selection: Selection, destination: Destination) -> None:
    with_images = selection.images is not False
    if with_images and selection.run.manifest.live:
        raise Failure(
            "YOLO needs images, and a live run's clean pictures weren't kept: "
            "add --no-images for the labels alone"
        )
    images = map(image_name, selection.frames) if with_images else None
    with rows_with_images(selection, destination, images) as rows:
        for row in rows:
            with destination.open(_label_file(row.frame)) as file:
                file.writelines(_lines(row, selection))
    with destination.open("data.yaml") as file:
        names = list(selection.classes)
        yaml.safe_dump({"train": "images", "val": "images", "nc": len(names), "names": names}, file)


def _label_file(frame: int) -> str:
    return f"labels/{frame + 1:06d}.txt"


def _lines(row: Row, selection: Selection) -> Iterator[str]:
    for track, patch in visible_patches(row.tracks, selection.size):
        points = (_border(patch) / selection.size).ravel().tolist()
        kind = selection.classes[selection.label_of(track.id)]
        yield f"{kind}{' %.6f' * len(points) % tuple(points)}\n"


def _border(patch: Patch) -> Ring:
    """A polygon through the outermost pixels, not round them: YOLO's readers paint the edge too."""
    borders, _ = cv2.findContours(patch.mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    ring = join_rings([border[:, 0].astype(np.float64) for border in borders])
    return np.resize(ring, (max(len(ring), 3), 2)) + np.add((patch.left, patch.top), _WITHIN_PIXEL)
