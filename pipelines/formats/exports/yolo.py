"""YOLO segmentation: images/, a text file of polygons for each in labels/, and data.yaml."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import msgspec
import numpy as np
import yaml

from pipelines.errors import Failure
from pipelines.formats.exports.destination import Destination, Files
from pipelines.formats.exports.images import rows_with_images
from pipelines.formats.exports.selection import Selection
from pipelines.formats.exports.shapes import join_rings, visible_patches
from pipelines.formats.exports.training_set import VAL, Example, Member, extended
from pipelines.formats.rows import Row
from tracker.arrays import Ring
from tracker.raster import Patch

_DESCRIPTION = "data.yaml"
_WITHIN_PIXEL = 0.25
"""Some readers round a point to its pixel and some truncate it. From here both reach the same one."""


class _Description(msgspec.Struct):
    """What we need of a data.yaml."""

    names: list[str] | dict[int, str]
    train: str | list[str] = ""
    val: str | list[str] | None = None


def files(selection: Selection) -> Files:
    member = Member(selection)
    images = [example.image for example in member.examples if selection.images is not False]
    names = [*images, *map(_label_file, member.examples), _DESCRIPTION]
    return Files(others=names, source=member.source, yielding=_DESCRIPTION)


def write(selection: Selection, destination: Destination) -> None:
    with_images = selection.images is not False
    if with_images and not selection.has_footage:
        raise Failure(
            "YOLO needs images, and a live run's clean pictures weren't kept: "
            "add --no-images for the labels alone"
        )
    examples = Member(selection).examples
    classes = _describe(selection, destination, {example.part for example in examples})
    images = (example.image for example in examples) if with_images else None
    with rows_with_images(selection, destination, images) as rows:
        for row, example in zip(rows, examples, strict=True):
            with destination.open(_label_file(example)) as file:
                file.writelines(_lines(row, selection, classes))


def _describe(selection: Selection, destination: Destination, parts: set[str]) -> dict[str, int]:
    """Write data.yaml, unless it is the user's, and return the numbers of the classes."""
    path, joined = destination.earlier(_DESCRIPTION), destination.joined or ()
    if path and _DESCRIPTION not in destination.claim.names:
        return _users_classes(path, selection, parts)
    if joined and not path:
        raise Failure(
            f"{destination.claim.folder} has lost its {_DESCRIPTION}, which says what its classes are"
        )
    classes = extended(list(_classes(_read(path))) if path else [], selection)
    has_val = VAL in parts or any(name.startswith(VAL) for name in joined)
    with destination.open(_DESCRIPTION) as file:
        folders = {"train": "images", "val": f"{VAL * has_val}images"}
        yaml.safe_dump({**folders, "nc": len(classes), "names": list(classes)}, file)
    return classes


def _users_classes(path: Path, selection: Selection, parts: set[str]) -> dict[str, int]:
    description = _read(path)
    classes = _classes(description)
    lacks = [
        f"the class {label!r}"
        for label in sorted({*map(selection.label_of, selection.track_ids)} - {*classes})
    ]
    for part in sorted(parts):
        key, given = ("val", description.val) if part == VAL else ("train", description.train)
        folders = given if isinstance(given, list) else [given or ""]
        if (path.parent / part / "images").resolve() not in [
            (path.parent / one).resolve() for one in folders
        ]:
            lacks.append(f"{part}images under {key}")
    if lacks:
        raise Failure(f"{path} is yours, so it is never changed: add {' and '.join(lacks)} to it")
    return classes


def _read(path: Path) -> _Description:
    try:
        return msgspec.convert(yaml.safe_load(path.read_bytes()), _Description)
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise Failure(f"{path} doesn't give a data set's classes: {error}") from error


def _classes(description: _Description) -> dict[str, int]:
    names = description.names
    return {
        label: number for number, label in (names.items() if isinstance(names, dict) else enumerate(names))
    }


def _label_file(example: Example) -> str:
    return f"{example.part}labels/{example.stem}.txt"


def _lines(row: Row, selection: Selection, classes: dict[str, int]) -> Iterator[str]:
    for track, patch in visible_patches(row.tracks, selection.size):
        points = (_border(patch) / selection.size).ravel().tolist()
        yield f"{classes[selection.label_of(track.id)]}{' %.6f' * len(points) % tuple(points)}\n"


def _border(patch: Patch) -> Ring:
    """A polygon through the outermost pixels, not round them: YOLO's readers paint the edge too."""
    borders, _ = cv2.findContours(patch.mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    ring = join_rings([border[:, 0].astype(np.float64) for border in borders])
    return np.resize(ring, (max(len(ring), 3), 2)) + np.add((patch.left, patch.top), _WITHIN_PIXEL)
