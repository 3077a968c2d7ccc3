"""COCO instances, with polygons along the edges of pixels and our id as `track_id`."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

import cv2
import msgspec
import numpy as np

from pipelines.formats.exports.destination import Destination, Files
from pipelines.formats.exports.images import image_files, image_name, rows_with_images
from pipelines.formats.exports.selection import Selection
from pipelines.formats.exports.shapes import join_rings, signed_area, visible_patches
from pipelines.formats.rows import Row
from tracker.raster import Patch, trace


def files(selection: Selection) -> Files:
    return Files("annotations.json", image_files(selection.frames) if _has_images(selection) else ())


def _has_images(selection: Selection) -> bool:
    return not selection.run.manifest.live if selection.images is None else selection.images


def write(selection: Selection, destination: Destination) -> None:
    with_images = _has_images(selection)
    if selection.images is None and not with_images:
        selection.notes.append("There are no images: a live run's clean pictures weren't kept.")
    names = map(image_name, selection.frames) if with_images else None
    categories = ({"id": number + 1, "name": label} for label, number in selection.classes.items())
    with rows_with_images(selection, destination, names) as rows, destination.path().open("wb") as file:
        file.write(b'{"info": {"description": "Tracked by Snaketrack"}, "licenses": []')
        _write_list(file, "categories", categories)
        _write_list(file, "images", _images(selection))
        _write_list(file, "annotations", _annotations(selection, rows))
        file.write(b"}\n")


def _write_list(file: BinaryIO, key: str, entries: Iterable[object]) -> None:
    file.write(f',\n"{key}": ['.encode())
    for place, entry in enumerate(entries):
        file.write((b",\n" if place else b"\n") + msgspec.json.encode(entry))
    file.write(b"\n]")


def _images(selection: Selection) -> Iterator[dict[str, object]]:
    width, height = selection.size
    for frame in selection.frames:
        yield {"id": frame + 1, "file_name": image_name(frame), "width": width, "height": height}


def _annotations(selection: Selection, rows: Iterable[Row]) -> Iterator[dict[str, object]]:
    seen = ((row, *pair) for row in rows for pair in visible_patches(row.tracks, selection.size))
    for number, (row, track, patch) in enumerate(seen, 1):
        left, top, width, height = cv2.boundingRect(patch.mask.view(np.uint8))
        yield {
            "id": number,
            "image_id": row.frame + 1,
            "category_id": selection.classes[selection.label_of(track.id)] + 1,
            "track_id": track.id,
            "score": track.confidence,
            "iscrowd": 0,
            "area": patch.area,
            "bbox": [patch.left + left, patch.top + top, width, height],
            "segmentation": _polygons(patch),
        }


def _polygons(patch: Patch) -> list[list[int]]:
    rings = trace(patch.mask, (patch.left, patch.top))
    # Readers take the union of an object's polygons, which would fill its holes.
    if len({signed_area(ring) > 0 for ring in rings}) > 1:
        rings = (join_rings(rings),)
    return [ring.astype(np.int64).ravel().tolist() for ring in rings]
