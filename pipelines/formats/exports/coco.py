"""COCO instances, with polygons along the edges of pixels and our id as `track_id`."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import cv2
import msgspec
import numpy as np

from pipelines.formats.exports.destination import Destination, Files
from pipelines.formats.exports.images import rows_with_images
from pipelines.formats.exports.selection import Selection
from pipelines.formats.exports.shapes import join_rings, signed_area, visible_patches
from pipelines.formats.exports.training_set import TRAIN, VAL, Example, Member, extended
from pipelines.formats.rows import Row
from tracker.raster import Patch, trace

_FILES = {TRAIN: None, VAL: f"{VAL}annotations.json"}


class _Category(msgspec.Struct):
    id: int
    name: str


class _Image(msgspec.Struct):
    id: int
    file_name: str
    width: int
    height: int
    source: str
    """Which footage it is from. A `track_id` counts within that."""


class _Place(msgspec.Struct):
    """Of an annotation."""

    id: int
    image_id: int


class _Part(msgspec.Struct):
    categories: list[_Category] = []
    images: list[_Image] = []
    annotations: list[msgspec.Raw] = []


def files(selection: Selection) -> Files:
    member = Member(selection)
    images = [example.image for example in member.examples] if _has_images(selection) else []
    val = [str(_FILES[VAL])] if selection.val or selection.add else []
    return Files("annotations.json", [*images, *val], source=member.source)


def _has_images(selection: Selection) -> bool:
    return selection.has_footage if selection.images is None else selection.images


def write(selection: Selection, destination: Destination) -> None:
    with_images, member = _has_images(selection), Member(selection)
    if selection.images is None and not with_images:
        selection.notes.append("There are no images: a live run's clean pictures weren't kept.")
    others = {part: _of_others(destination.earlier(name), member) for part, name in _FILES.items()}
    known = max((part.categories for part in others.values()), key=len)
    classes = extended([category.name for category in known], selection)
    names = (example.image for example in member.examples) if with_images else None
    with rows_with_images(selection, destination, names) as rows:
        for part, name in _FILES.items():
            examples = [example for example in member.examples if example.part == part]
            if part == TRAIN or examples or others[part].images:
                with destination.path(name).open("wb") as file:
                    _write_part(file, member, classes, others[part], examples, islice(rows, len(examples)))
        next(rows, None)  # which ends the progress bar


def _of_others(path: Path | None, member: Member) -> _Part:
    """What a part of the data set holds of other footage."""
    part = msgspec.json.decode(path.read_bytes(), type=_Part) if path else _Part()
    source, ours = member.source, {f"{example.stem}.jpg" for example in member.examples}
    images = [image for image in part.images if image.source != source and image.file_name not in ours]
    kept = {image.id for image in images}
    return _Part(part.categories, images, [one for one in part.annotations if _place(one).image_id in kept])


def _place(annotation: msgspec.Raw) -> _Place:
    return msgspec.json.decode(annotation, type=_Place)


def _write_part(
    file: BinaryIO,
    member: Member,
    classes: dict[str, int],
    others: _Part,
    examples: list[Example],
    rows: Iterable[Row],
) -> None:
    selection, source = member.selection, member.source
    first_image = max((image.id for image in others.images), default=0) + 1
    first = max((_place(one).id for one in others.annotations[-1:]), default=0) + 1
    images = (_Image(first_image + one.frame, f"{one.stem}.jpg", *selection.size, source) for one in examples)
    file.write(b'{"info": {"description": "Tracked by Snaketrack"}, "licenses": []')
    _write_list(file, "categories", (_Category(number + 1, label) for label, number in classes.items()))
    _write_list(file, "images", chain(others.images, images))
    ours = _annotations(selection, classes, rows, first, first_image)
    _write_list(file, "annotations", chain(others.annotations, ours))
    file.write(b"}\n")


def _write_list(file: BinaryIO, key: str, entries: Iterable[object]) -> None:
    file.write(f',\n"{key}": ['.encode())
    for place, entry in enumerate(entries):
        file.write((b",\n" if place else b"\n") + msgspec.json.encode(entry))
    file.write(b"\n]")


def _annotations(
    selection: Selection, classes: dict[str, int], rows: Iterable[Row], first: int, first_image: int
) -> Iterator[dict[str, object]]:
    """Their ids count from `first`, and those of their images from `first_image` at frame 0."""
    seen = ((row, *pair) for row in rows for pair in visible_patches(row.tracks, selection.size))
    for number, (row, track, patch) in enumerate(seen, first):
        left, top, width, height = cv2.boundingRect(patch.mask.view(np.uint8))
        yield {
            "id": number,
            "image_id": first_image + row.frame,
            "category_id": classes[selection.label_of(track.id)] + 1,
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
