"""CVAT for video 1.1: a polygon track for each person, with few keyframes.

Every frame's polygon is written, as CVAT's own export does, for readers that don't interpolate. CVAT
imports only the keyframes.
"""

import json
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import TextIO
from xml.sax.saxutils import escape, quoteattr

import click
import cv2
import numpy as np
from numpy.typing import NDArray

from pipelines.errors import Failure
from pipelines.formats.exports.destination import Destination, Files
from pipelines.formats.exports.images import rows_with_images
from pipelines.formats.exports.keyframes import LONGEST_SPAN, Keyframer, area, iou
from pipelines.formats.exports.receipts import ROW, Scope, rows_of, save_receipt
from pipelines.formats.exports.selection import Selection
from pipelines.formats.exports.shapes import join_rings, signed_area
from pipelines.formats.rows import Row
from pipelines.runtime.threads import Worker
from tracker.arrays import Indices, Ring
from tracker.kernel import is_compiled
from tracker.raster import runs

ID_ATTRIBUTE = "snaketrack_id"
"""CVAT numbers the tracks anew, so ours travels in an attribute."""
EXPORT_ATTRIBUTE = "snaketrack_export"
"""Tells `import` which export a file was made from."""

_ATTRIBUTES = ID_ATTRIBUTE, EXPORT_ATTRIBUTE
_SLACKS = (0.015, 0.007)
"""How far a polygon may stray from its outline, in square roots of its area. The first to fit is used."""
_FIT = 0.97
_SPOOL_BYTES = 1 << 20
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class _Shape:
    frame: int
    polygon: Ring
    pixels: Indices
    """The runs inside the outline."""
    occluded: bool
    z_order: int


def files(selection: Selection) -> Files:
    images = _image_names(selection) if _needs_images(selection) else ()
    return Files("annotations.xml", ["labels.json", *images])


def write(selection: Selection, destination: Destination) -> None:
    if not (selection.quiet or is_compiled(iou)):
        click.echo("Compiling the keyframe search, the first time only: a few seconds.", err=True)
    if selection.images is None and not selection.has_footage:
        selection.notes.append(
            "A live run's clean pictures weren't kept: the frames are those of its videos."
        )
    if with_images := _needs_images(selection):
        selection.notes.append(f"Make the CVAT task from the pictures in {destination.prefix}images.")
    with destination.open("labels.json") as file:
        json.dump([_label_definition(label) for label in selection.classes], file, indent=2)
    scope, names = Scope.of(selection, with_images), _image_names(selection) if with_images else None
    with rows_with_images(selection, destination, names) as rows, destination.open() as file:
        stood_for = write_annotations(file, selection, scope, rows)
    try:
        with destination.path().open("rb") as annotations:
            save_receipt(selection.run, scope.export, scope, stood_for, annotations)
    except Failure as failure:
        selection.notes.append(f"The run keeps no record of this export for import: {failure.message}.")


def write_annotations(
    file: TextIO, selection: Selection, scope: Scope, rows: Iterator[Row]
) -> NDArray[np.void]:
    """Returns the run's rows that its tracks stand for, as a receipt has them."""
    file.write(_header(selection, scope))
    written = _write_tracks(file, selection, rows, scope)
    file.write("</annotations>\n")
    boxes = selection.run.boxes()
    boxes = boxes[slice(*np.searchsorted(boxes.frame, [selection.frames.start, selection.frames.stop]))]
    places = boxes.by_track()
    return np.concatenate(
        [np.empty(0, ROW), *(rows_of(boxes[places[id]], n) for n, id in enumerate(written))]
    )


def _needs_images(selection: Selection) -> bool:
    if selection.images is not None:
        return selection.images
    return selection.has_footage and not selection.is_whole_video


def _image_names(selection: Selection) -> Iterator[str]:
    return (f"images/frame_{place:06d}.jpg" for place in range(len(selection.frames)))


def _write_tracks(file: TextIO, selection: Selection, rows: Iterator[Row], scope: Scope) -> list[int]:
    """The rows come frame by frame and the file goes track by track, so each track is kept until it ends."""
    frames = range(scope.length) if scope.is_pictures else selection.frames
    written: list[int] = []
    leavers = selection.boxes.leavers()
    open_tracks: dict[int, _TrackWriter] = {}

    def add(shapes: dict[int, _Shape], leaving: list[int]) -> None:
        for track, shape in shapes.items():
            if track not in open_tracks:
                open_tracks[track] = _TrackWriter(track, selection, frames.step, scope)
            open_tracks[track].add(shape)
        for track in leaving:
            if track in open_tracks:
                open_tracks.pop(track).finish(file)
                written.append(track)

    # Keyframes are chosen once in a longest span. The shapes of the next are made meanwhile.
    with Worker("keyframes", backlog=LONGEST_SPAN) as worker:
        for frame, row in zip(frames, rows, strict=True):
            worker.do(partial(add, _shapes(row, frame, selection.size), leavers.get(row.frame, [])))
    return written


def _shapes(row: Row, frame: int, size: tuple[int, int]) -> dict[int, _Shape]:
    """By id, of the tracks that cover a pixel."""
    shapes = {}
    for depth, track in enumerate(row.tracks):
        if area(pixels := runs(track.outline, size)):
            polygon = _polygon(track.outline, pixels, size)
            shapes[track.id] = _Shape(frame, polygon, pixels, track.state == "occluded", depth)
    return shapes


class _TrackWriter:
    def __init__(self, track: int, selection: Selection, stride: int, scope: Scope) -> None:
        self._track, self._label, self._stride = track, selection.label_of(track), stride
        self._task = range(scope.length)
        values = {ID_ATTRIBUTE: track, EXPORT_ATTRIBUTE: scope.export}
        self._attributes = "".join(
            f'<attribute name="{name}">{value}</attribute>' for name, value in values.items()
        )
        self._keyframer = Keyframer(selection.size, selection.mean_iou)
        self._waiting: list[_Shape] = []
        """Shapes in unbroken sequence, from the latest keyframe on. None is written yet."""
        self._text = SpooledTemporaryFile(_SPOOL_BYTES, "w+", encoding="utf-8")  # noqa: SIM115

    def add(self, shape: _Shape) -> None:
        if self._waiting and shape.frame != self._waiting[-1].frame + self._stride:
            self._leave_view()
        self._waiting.append(shape)
        if len(self._waiting) > LONGEST_SPAN:
            self._advance()

    def finish(self, file: TextIO) -> None:
        self._leave_view()
        file.write(f'  <track id="{self._track}" label={quoteattr(_name(self._label))} source="auto">\n')
        with self._text:
            self._text.seek(0)
            shutil.copyfileobj(self._text, file)
        file.write("  </track>\n")

    def _advance(self) -> None:
        polygons = [shape.polygon for shape in self._waiting]
        is_key = self._keyframer.choose(polygons, [shape.pixels for shape in self._waiting]).tolist()
        for shape, keyframe in zip(self._waiting[:-1], is_key, strict=False):
            self._write(shape, shape.frame, keyframe)
        del self._waiting[:-1]

    def _leave_view(self) -> None:
        if len(self._waiting) > 1:
            self._advance()
        last = self._waiting.pop()
        self._write(last, last.frame, keyframe=True)
        # An open track would run to the end of the task, and a shape past the end is refused.
        if last.frame < self._task[-1]:
            self._write(last, min(last.frame + self._stride, self._task[-1]), keyframe=True, outside=True)

    def _write(self, shape: _Shape, frame: int, keyframe: bool, outside: bool = False) -> None:
        points = ";".join(["%.2f,%.2f"] * len(shape.polygon)) % tuple(shape.polygon.ravel().tolist())
        self._text.write(
            f'    <polygon frame="{frame}" keyframe="{keyframe:d}" outside="{outside:d}" '
            f'occluded="{shape.occluded:d}" z_order="{shape.z_order}" points="{points}">'
            f"{self._attributes}</polygon>\n"
        )


def _polygon(outline: Sequence[Ring], pixels: Indices, size: tuple[int, int]) -> Ring:
    """One ring with few vertices to drag, clockwise from the head so that CVAT pairs like with like."""
    scale = area(pixels) ** 0.5
    rings = [_clockwise_from_top(ring) for ring in outline if len(ring) >= 3]
    rings.sort(key=lambda ring: ring[0, 1])
    for slack in _SLACKS:
        simpler = (
            cv2.approxPolyDP(ring.astype(np.float32), slack * scale, closed=False)[:, 0] for ring in rings
        )
        if kept := [ring.astype(np.float64).round(2) for ring in simpler if len(ring) >= 3]:
            polygon = join_rings(kept)
            if iou(polygon, pixels, size) >= _FIT:
                return polygon
    return join_rings(rings)


def _clockwise_from_top(ring: Ring) -> Ring:
    if signed_area(ring) < 0:
        ring = ring[::-1]
    # The very highest vertex would jump about on a flat top. The one nearest a point above it stays put.
    (left, top), (right, bottom) = ring.min(axis=0), ring.max(axis=0)
    start = np.square(ring - ((left + right) / 2, top - (bottom - top) / 4)).sum(axis=1).argmin()
    return np.concatenate([ring[start:], ring[:start]])


def _name(label: str) -> str:
    """A detector's label may hold characters that XML can't."""
    return _NOT_IN_XML.sub("\ufffd", label)


def _label_definition(label: str) -> dict[str, object]:
    """A label as the Raw tab of CVAT's label editor takes it."""
    text = {"mutable": False, "input_type": "text", "default_value": "", "values": [""]}
    return {
        "name": _name(label),
        "type": "any",
        "attributes": [{"name": name, **text} for name in _ATTRIBUTES],
    }


def _header(selection: Selection, scope: Scope) -> str:
    width, height = selection.size
    attributes = "".join(
        f"""
            <attribute>
              <name>{name}</name>
              <mutable>False</mutable>
              <input_type>text</input_type>
              <default_value></default_value>
              <values></values>
            </attribute>"""
        for name in _ATTRIBUTES
    )
    labels = "".join(
        f"""
        <label>
          <name>{escape(_name(label))}</name>
          <type>any</type>
          <attributes>{attributes}
          </attributes>
        </label>"""
        for label in selection.classes
    )
    return f"""<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta>
    <task>
      <size>{scope.length}</size>
      <name>{scope.export}</name>
      <mode>interpolation</mode>
      <start_frame>0</start_frame>
      <stop_frame>{scope.length - 1}</stop_frame>
      <original_size><width>{width}</width><height>{height}</height></original_size>
      <labels>{labels}
      </labels>
    </task>
  </meta>
"""
