"""MOTS text: `frame id class height width rle`, with frames from 1 and masks that don't overlap."""

import numpy as np

from pipelines.formats.exports.destination import Destination, Files
from pipelines.formats.exports.numbering import key_files, number_tracks
from pipelines.formats.exports.selection import Selection
from pipelines.formats.exports.shapes import visible_patches
from tracker.raster import Patch

_CAR, _PEDESTRIAN, _IGNORED = 1, 2, 10
_CLASSES = {"car": _CAR, "vehicle": _CAR, "other": _IGNORED}
_IDS_PER_CLASS = 1000


def files(selection: Selection) -> Files:
    return Files("mots.txt", key_files(selection, _IDS_PER_CLASS - 1), is_single=True)


def write(selection: Selection, destination: Destination) -> None:
    numbers = number_tracks(selection, destination, highest=_IDS_PER_CLASS - 1)
    width, height = selection.size
    kinds = {track: _class_of(track, selection) for track in selection.track_ids}
    if _IGNORED in kinds.values():
        selection.notes.append(
            f"MOTS has only cars and pedestrians: the rest are class {_IGNORED}, to ignore."
        )
    with destination.open() as file:
        for row in selection.rows():
            for track, patch in visible_patches(row.tracks, selection.size):
                kind = kinds[track.id]
                instance = kind * _IDS_PER_CLASS + numbers[track.id]
                code = compress(run_lengths(patch, selection.size))
                file.write(f"{row.frame + 1} {instance} {kind} {height} {width} {code}\n")


def _class_of(track: int, selection: Selection) -> int:
    """A name of the user's own, such as `staff`, is taken for a kind of pedestrian. A detector's is not."""
    is_detected = track in selection.run.labels and track not in selection.run.given_labels
    return _CLASSES.get(selection.label_of(track).lower(), _IGNORED if is_detected else _PEDESTRIAN)


def run_lengths(patch: Patch, size: tuple[int, int]) -> list[int]:
    """How many pixels are out, in, out and so on, down one column of the picture after another."""
    width, height = size
    columns, rows = np.nonzero(np.diff(patch.mask.T, axis=1, prepend=False, append=False))
    # A run that reaches the foot of one column and goes on at the head of the next is one run.
    places, repeats = np.unique((columns + patch.left) * height + rows + patch.top, return_counts=True)
    changes = places[(repeats == 1) & (places < width * height)]
    lengths: list[int] = np.diff(np.concatenate([[0], changes, [width * height]])).tolist()
    return lengths


def compress(lengths: list[int]) -> str:
    """COCO's text for run lengths: signed, five bits to a letter, each less the last but one."""
    letters = bytearray()
    for place, length in enumerate(lengths):
        value = length - lengths[place - 2] if place > 2 else length
        while not -16 <= value < 16:
            letters.append(ord("0") + (value & 31 | 32))
            value >>= 5
        letters.append(ord("0") + (value & 31))
    return letters.decode()
