"""How faithful and how quick the exports are, on the tracks of pets09-s2l1 or of a given run folder.

python -m benchmarks.exports [RUN_FOLDER]
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import numpy as np

from benchmarks.cvat_model import shown_polygons
from benchmarks.peers import in_peers
from benchmarks.sequences import sequence
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK, measure, run
from pipelines.formats.reader import open_run
from tracker.raster import fill

NAMES = {
    "mot": "mot.txt",
    "csv": "tracks.csv",
    "masks": "masks",
    "mots": "mots.txt",
    "coco": "coco",
    "cvat": "cvat",
    "yolo": "yolo",
}
READERS = {"mots": "trackeval", "coco": "pycocotools", "cvat": "datumaro", "yolo": "supervision"}


@dataclass(frozen=True)
class Keyframes:
    share: float
    """Of the visible shapes. The markers that close a track count as keyframes, but not as shapes."""
    vertices: float
    ious: list[float]
    """Of each polygon that CVAT makes up between keyframes, with our outline."""


def judge_keyframes(folder: Path, annotations: Path) -> Keyframes:
    shapes = list(ElementTree.parse(annotations).iter("polygon"))
    keys = [shape for shape in shapes if shape.get("keyframe") == "1"]
    given = {(int(key.get("frame")), int(key.findtext("attribute"))) for key in keys}
    shown, tracked = shown_polygons(annotations), open_run(folder)
    ious = []
    for row in tracked.rows():
        for track in row.tracks:
            if (place := (row.frame, track.id)) in shown and place not in given:
                ours, theirs = fill(track.outline, tracked.size), fill([np.array(shown[place])], tracked.size)
                ious.append(np.count_nonzero(ours & theirs) / np.count_nonzero(ours | theirs))
    vertices = mean(key.get("points").count(",") for key in keys)
    return Keyframes(len(keys) / sum(shape.get("outside") == "0" for shape in shapes), vertices, ious)


def main() -> None:
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        folder = Path(sys.argv[1]).resolve() if sys.argv[1:] else scratch / "run"
        if not sys.argv[1:]:
            run([*SNAKETRACK, "track", sequence("pets09-s2l1").video, "-o", folder, "--no-video"])
        costs = {
            kind: measure([*SNAKETRACK, "export", folder, "--format", kind, "-o", scratch / name])
            for kind, name in NAMES.items()
        }
        read = json.loads(run(in_peers("read_exports.py", scratch, open_run(folder).frame_count)))
        keyframes = judge_keyframes(folder, scratch / "cvat" / "annotations.xml")
    ious = {kind: f"{mean(found['iou'] for found in read[kind]):.3f}" for kind in READERS}
    rows = [
        (kind, READERS.get(kind, ""), ious.get(kind, ""), f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}")
        for kind, cost in costs.items()
    ]
    print(table(("Format", "Read back by", "Mean mask IoU", "Seconds", "MB"), rows))
    header = ("CVAT keyframes", "Vertices in one", "Mean IoU between them", "Least IoU")
    figures = (
        f"{keyframes.share:.1%}",
        f"{keyframes.vertices:.0f}",
        f"{mean(keyframes.ious):.3f}",
        f"{min(keyframes.ious):.3f}",
    )
    print(table(header, [figures]))


if __name__ == "__main__":
    main()
