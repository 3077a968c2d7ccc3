"""MOTChallenge results: `frame,id,left,top,width,height,confidence,-1,-1,-1`, all counted from 1."""

from pipelines.formats.exports.destination import Destination, Files
from pipelines.formats.exports.numbering import key_files, number_tracks
from pipelines.formats.exports.selection import Selection

_HIGHEST_ID = 999_999
"""TrackEval allocates an array as long as the highest id."""
_LINE = "{},{},{:.2f},{:.2f},{:.2f},{:.2f},{:.3f},-1,-1,-1\n"


def files(selection: Selection) -> Files:
    return Files("mot.txt", key_files(selection, _HIGHEST_ID), is_single=True)


def write(selection: Selection, destination: Destination) -> None:
    numbers = number_tracks(selection, destination, _HIGHEST_ID)
    with destination.open() as file:
        for boxes in selection.box_batches():
            left, top, width, height = boxes.box.T
            frames, ids = (boxes.frame + 1).tolist(), map(numbers.get, boxes.id.tolist())
            columns = (left + 1, top + 1, width, height, boxes.confidence)
            file.writelines(map(_LINE.format, frames, ids, *(column.tolist() for column in columns)))
