"""MOTChallenge results: `frame,id,left,top,width,height,confidence,-1,-1,-1`, all counted from 1."""

from pipelines.formats.exports.destination import Destination, Files
from pipelines.formats.exports.selection import Selection

FILES = Files("mot.txt", is_single=True)

_LINE = "{},{},{:.2f},{:.2f},{:.2f},{:.2f},{:.3f},-1,-1,-1\n"


def write(selection: Selection, destination: Destination) -> None:
    with destination.open() as file:
        for boxes in selection.box_batches():
            left, top, width, height = boxes.box.T
            columns = (boxes.frame + 1, boxes.id, left + 1, top + 1, width, height, boxes.confidence)
            file.writelines(map(_LINE.format, *(column.tolist() for column in columns)))
