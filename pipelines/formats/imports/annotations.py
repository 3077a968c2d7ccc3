"""Reading CVAT for video 1.1, and the layout by images in which datumaro writes it back."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from pipelines.errors import Failure
from pipelines.formats.corrections import FARTHEST
from pipelines.formats.exports.cvat import EXPORT_ATTRIBUTE, ID_ATTRIBUTE
from pipelines.formats.exports.shapes import join_rings
from pipelines.formats.imports.elements import elements
from pipelines.formats.imports.tracks import CvatTrack, Shape, overlaps
from pipelines.formats.rows import ring_from
from tracker.arrays import Floats, Ring
from tracker.raster import trace

_KINDS = "polygon", "box", "ellipse", "mask"
_MOST_VERTICES = 10_000
_MOST_MASK_PIXELS = 40_000_000
_MOST_PIXELS_OF_ALL_MASKS = 2_000_000_000
"""A few bytes can describe a mask that takes long to outline."""
_MOST_IN_A_PICTURE = 200
_EXPORT_NAME = re.compile(r"[0-9a-f]{10}-[0-9a-f]{10}")
_FRAME_NAME = re.compile(r"frame_(\d{6,9})(\.\w+)?$")


@dataclass
class Annotations:
    """Frames are the task's."""

    path: Path
    tracks: list[CvatTrack] = field(default_factory=list)
    exports: Counter[str] = field(default_factory=Counter)
    """The exports that its shapes say they are from."""
    size: tuple[int, int] | None = None
    source: str | None = None
    frames: range | None = None
    """Those that it covers, if its header can be believed."""
    is_job: bool = False
    """A job is a part of a task."""
    skipped: Counter[str] = field(default_factory=Counter)
    """Kinds of shape that have no area."""


def read_annotations(path: Path) -> Annotations:
    reader = _Reader(Annotations(path))
    for element in elements(path):
        try:
            reader.take(element)
        except (ValueError, KeyError, OverflowError) as error:
            fault = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:100]
            where = f"{element.tag} {element.get('id', '')}"[:40].strip()
            raise Failure(f"{path} is damaged in {where!r}: {fault}") from error
    return reader.finish()


class _Reader:
    def __init__(self, annotations: Annotations) -> None:
        self._file = annotations
        self._mask_pixels = 0
        self._named: dict[tuple[str, str], CvatTrack] = {}
        self._loose: dict[int, list[tuple[str, Shape]]] = defaultdict(list)
        """Shapes in images that say of no track that they are its."""

    def take(self, element: Element) -> None:
        if element.tag == "meta":
            self._meta(element)
        elif element.tag == "track":
            track = CvatTrack(element.attrib["label"])
            for child in element:
                if shape := self._shape(child, int(child.attrib["frame"])):
                    track.shapes.append(shape)
                    track.claimed = track.claimed or _attribute(child, ID_ATTRIBUTE)
            if len({shape.frame for shape in track.shapes}) < len(track.shapes):
                raise ValueError("it has two shapes in one frame")
            self._file.tracks.append(track)
        elif element.tag == "image":
            self._image(element)

    def finish(self) -> Annotations:
        tracks = [*self._file.tracks, *self._named.values(), *_linked(self._loose)]
        self._file.tracks = [track for track in tracks if track.shapes]
        for track in self._file.tracks:
            track.shapes.sort(key=lambda shape: shape.frame)
            if not any(shape.keyframe for shape in track.shapes):
                track.shapes = _each_for_its_frame(track.shapes)
        return self._file

    def _meta(self, meta: Element) -> None:
        tasks = [*meta.iter("task"), *meta.iter("job")]
        if len(tasks) > 1:
            raise Failure(f"{self._file.path} holds {len(tasks)} tasks of a project: export the one task")
        if (size := meta.find(".//original_size")) is not None:
            self._file.size = int(size.findtext("width", "")), int(size.findtext("height", ""))
        self._file.source = meta.findtext(".//source")
        for task in tasks:
            if _EXPORT_NAME.fullmatch(name := task.findtext("name", "")):  # as we wrote it
                self._file.exports[name] += 1
            if task.findtext("frame_filter", "").strip() not in ("", "step=1"):
                raise Failure(f"the task of {self._file.path} skips frames: make it with a frame step of 1")
            length, start, stop = (
                int(task.findtext(key) or 0) for key in ("size", "start_frame", "stop_frame")
            )
            if length == stop + 1 - start and task.find("stop_frame") is not None:  # datumaro's don't add up
                self._file.frames, self._file.is_job = range(start, stop + 1), task.tag == "job"

    def _image(self, image: Element) -> None:
        named = _FRAME_NAME.search(image.get("name", ""))  # the name outlasts datumaro's --reindex
        frame = int(named[1] if named else image.attrib["id"])
        if image.get("width") and image.get("height"):
            self._file.size = int(image.attrib["width"]), int(image.attrib["height"])
        shapes = [(shape, child) for child in image if (shape := self._shape(child, frame, keyframe="0"))]
        for shape, child in sorted(shapes, key=lambda pair: pair[0].outside):
            label, claimed = child.attrib["label"], _attribute(child, ID_ATTRIBUTE)
            if name := _attribute(child, "track_id") or claimed:
                track = self._named.setdefault((name, label), CvatTrack(label, claimed=claimed))
                if not track.shapes or track.shapes[-1].frame != frame:
                    track.shapes.append(shape)
                    continue
            if not shape.outside:
                self._loose[frame].append((label, shape._replace(keyframe=False)))
        if len(self._loose.get(frame, ())) > _MOST_IN_A_PICTURE:
            raise ValueError(f"it has over {_MOST_IN_A_PICTURE} shapes that are of no track")

    def _shape(self, element: Element, frame: int, keyframe: str = "1") -> Shape | None:
        if element.tag not in _KINDS:
            self._file.skipped[element.tag[:20]] += 1
            return None
        if element.tag == "mask":
            self._mask_pixels += int(element.attrib["width"]) * int(element.attrib["height"])
            if self._mask_pixels > _MOST_PIXELS_OF_ALL_MASKS:
                raise ValueError(
                    f"the masks cover over {_MOST_PIXELS_OF_ALL_MASKS:,} pixels: make them polygons"
                )
        numbers = _numbers(element)
        if not (np.abs(numbers).max() <= FARTHEST and len(numbers) <= _MOST_VERTICES and frame >= 0):
            raise ValueError(
                f"the shape in frame {frame} is out of range, or has over {_MOST_VERTICES:,} vertices"
            )
        if _EXPORT_NAME.fullmatch(export := _attribute(element, EXPORT_ATTRIBUTE)):
            self._file.exports[export] += 1
        flags = element.get("occluded"), element.get("outside"), element.get("keyframe", keyframe)
        return Shape(frame, element.tag, numbers, *(flag == "1" for flag in flags))


def _attribute(shape: Element, name: str) -> str:
    return next(((child.text or "").strip() for child in shape if child.get("name") == name), "")


def _numbers(shape: Element) -> Floats:
    if shape.tag == "polygon":
        return ring_from(shape.attrib["points"])
    if shape.tag == "mask":
        return _border(shape)
    degrees = float(shape.get("rotation", 0))
    if shape.tag == "ellipse":
        return np.array([*(float(shape.attrib[key]) for key in ("cx", "cy", "rx", "ry")), degrees])
    left, top, right, bottom = (float(shape.attrib[key]) for key in ("xtl", "ytl", "xbr", "ybr"))
    return np.array([(left + right) / 2, (top + bottom) / 2, (right - left) / 2, (bottom - top) / 2, degrees])


def _border(mask: Element) -> Ring:
    """Its `rle` is the lengths of the runs, row after row, from one that is outside it."""
    left, top, width, height = (int(mask.attrib[key]) for key in ("left", "top", "width", "height"))
    lengths = [int(length) for length in mask.attrib["rle"].split(",")]
    if sum(lengths) != width * height or width * height > _MOST_MASK_PIXELS or min(lengths) < 0:
        raise ValueError("a mask's runs don't fit its size")
    pixels = np.repeat(np.arange(len(lengths)) % 2 == 1, lengths).reshape(height, width)
    return join_rings(trace(pixels, (left, top)) or [np.zeros((1, 2))])


def _each_for_its_frame(shapes: list[Shape]) -> list[Shape]:
    """Keyframes that show these shapes, and nothing between or after them."""
    keys = []
    for shape, following in pairwise([*shapes, None]):
        assert shape is not None
        keys.append(key := shape._replace(keyframe=True))
        if following is None or following.frame > shape.frame + 1:
            keys.append(key._replace(frame=shape.frame + 1, outside=True))
    return keys


def _linked(loose: dict[int, list[tuple[str, Shape]]]) -> list[CvatTrack]:
    """Each shape goes on from the one of its label that it overlaps most in the frame before."""
    tracks: list[CvatTrack] = []
    latest: list[CvatTrack] = []
    for frame in sorted(loose):
        free, latest = [track for track in latest if track.shapes[-1].frame == frame - 1], []
        bounds = np.reshape([track.shapes[-1].bounds for track in free], (-1, 4))
        labels = np.array([track.label for track in free], object)
        for label, shape in loose[frame]:
            if (fits := overlaps(shape.bounds, bounds) * (labels == label)).any():
                track, labels[fits.argmax()] = free[fits.argmax()], None
            else:
                tracks.append(track := CvatTrack(label))
            track.shapes.append(shape)
            latest.append(track)
    return tracks
