"""Load a YOLO data set as Ultralytics does for training, and a COCO one with pycocotools.

    read_training_sets.py YOLO_FOLDER COCO_FOLDER

Prints JSON: for each format and part, the names of each picture's classes.
"""

import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

YOLO, COCO_FOLDER = map(Path, sys.argv[1:])
RESULT = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # both libraries print
SETTINGS = TemporaryDirectory()
os.environ |= {"YOLO_OFFLINE": "true", "YOLO_CONFIG_DIR": SETTINGS.name}


def yolo():
    from ultralytics.data import YOLODataset, utils
    from ultralytics.utils import USER_CONFIG_DIR

    (USER_CONFIG_DIR / "Arial.ttf").touch()  # or it would download one
    data = utils.check_det_dataset(str(YOLO / "data.yaml"), autodownload=False)
    for part in "train", "val":
        dataset = YOLODataset(img_path=data[part], data=data, task="segment", augment=False, imgsz=64)
        examples = [dataset[place] for place in range(len(dataset))]
        assert all(example["masks"].any() for example in examples if len(example["cls"]))
        yield (
            part,
            {Path(one["im_file"]).name: [data["names"][int(n)] for n in one["cls"]] for one in examples},
        )


def coco():
    from pycocotools.coco import COCO

    for part, folder in {"train": COCO_FOLDER, "val": COCO_FOLDER / "val"}.items():
        dataset = COCO(folder / "annotations.json")
        assert len(dataset.anns) == len(dataset.dataset["annotations"])
        assert all((folder / "images" / image["file_name"]).is_file() for image in dataset.imgs.values())
        names = {number: category["name"] for number, category in dataset.cats.items()}
        held = {image["file_name"]: dataset.imgToAnns[number] for number, image in dataset.imgs.items()}
        yield part, {name: [names[one["category_id"]] for one in found] for name, found in held.items()}


with RESULT, SETTINGS:
    json.dump({"yolo": dict(yolo()), "coco": dict(coco())}, RESULT)
