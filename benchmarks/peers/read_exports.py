"""Read each export with the library that its users have, and compare what comes back with the label images.

    read_exports.py FOLDER FRAMES

FOLDER holds masks/, mot.txt, mots.txt, coco/, cvat/ and yolo/, all made from one run of FRAMES frames.
Prints JSON: for each format, every object's frame, id, label and IoU (or box, in MOT).
"""

import json
import sys
from contextlib import redirect_stdout
from functools import lru_cache
from pathlib import Path

import cv2
import datumaro
import numpy as np
import supervision
import trackeval
from pycocotools import mask as rle
from pycocotools.coco import COCO

FOLDER, FRAMES = Path(sys.argv[1]), int(sys.argv[2])


@lru_cache(maxsize=1)
def label_image(frame):
    return cv2.imread(str(FOLDER / "masks" / f"{frame + 1:06d}.png"), cv2.IMREAD_UNCHANGED)


def compared(frame, track, label, mask):
    ours, theirs = label_image(frame) == track, mask > 0
    iou = np.count_nonzero(ours & theirs) / max(np.count_nonzero(ours | theirs), 1)
    return {"frame": frame, "id": int(track), "label": label, "iou": iou}


def through_trackeval(dataset, name):
    """Its loaders look for FOLDER/TRACKER/SEQUENCE.txt, and insist that some truth exists."""
    layout = {
        "GT_FOLDER": str(FOLDER),
        "GT_LOC_FORMAT": "{gt_folder}/{seq}.txt",
        "TRACKERS_FOLDER": str(FOLDER),
        "TRACKERS_TO_EVAL": ["."],
        "TRACKER_SUB_FOLDER": "",
        "SKIP_SPLIT_FOL": True,
        "SEQ_INFO": {name: FRAMES},
    }
    raw = dataset(layout)._load_raw_file(".", name, is_gt=False)
    for frame, (ids, shapes) in enumerate(zip(raw["tracker_ids"], raw["tracker_dets"], strict=True)):
        for track, shape in zip(ids, shapes, strict=True):
            yield frame, int(track), shape


def mot():
    for frame, track, box in through_trackeval(trackeval.datasets.MotChallenge2DBox, "mot"):
        yield {"frame": frame, "id": track, "box": box.tolist()}


def mots():
    for frame, track, code in through_trackeval(trackeval.datasets.MOTSChallenge, "mots"):
        yield compared(frame, track % 1000, track // 1000, rle.decode(code))


def coco():
    dataset = COCO(FOLDER / "coco" / "annotations.json")
    for entry in dataset.anns.values():
        frame = int(Path(dataset.imgs[entry["image_id"]]["file_name"]).stem) - 1
        label = dataset.cats[entry["category_id"]]["name"]
        yield compared(frame, entry["track_id"], label, dataset.annToMask(entry))


def cvat():
    dataset = datumaro.Dataset.import_from(str(FOLDER / "cvat" / "annotations.xml"), "cvat")
    labels = dataset.categories()[datumaro.AnnotationType.label]
    for item in dataset:
        frame = item.attributes["frame"]
        for shape in item.annotations:
            if not shape.attributes["outside"]:
                mask = rle.decode(rle.merge(rle.frPyObjects([list(shape.points)], *label_image(frame).shape)))
                yield compared(frame, int(shape.attributes["snaketrack_id"]), labels[shape.label].name, mask)


def yolo():
    paths = (str(FOLDER / "yolo" / name) for name in ("images", "labels", "data.yaml"))
    dataset = supervision.DetectionDataset.from_yolo(*paths)
    for path, _, found in dataset:
        frame = int(Path(path).stem) - 1
        for place, kind in enumerate(found.class_id if len(found) else ()):
            mask = np.asarray(found.mask[place])
            commonest = np.bincount(label_image(frame)[mask]).argmax()  # the format has no ids
            yield compared(frame, commonest, dataset.classes[kind], mask)


with redirect_stdout(sys.stderr):
    objects = {reader.__name__: list(reader()) for reader in (mot, mots, coco, cvat, yolo)}
json.dump(objects, sys.stdout)
