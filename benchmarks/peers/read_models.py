"""What Ultralytics itself finds in a picture: read_models.py PICTURE FOLDER [MODEL]...

It also exports small untrained ONNX models into FOLDER, and reads those. FOLDER/found.json gets the
corners, scores and labels for each model's path.
"""

import json
import os
import sys
from pathlib import Path

import cv2
import torch

EXPORTS = {
    "end-to-end": ("yolo26n.yaml", {"nms": False, "imgsz": (96, 160), "max_det": 40}),
    "older-dynamic": ("yolov8n.yaml", {"dynamic": True, "imgsz": (160, 160)}),
    "pose": ("yolov8n-pose.yaml", {"imgsz": (128, 128)}),
}
LEAST_SCORE = 0.1


def export(design, options, image, path):
    from ultralytics import YOLO
    from ultralytics.data.augment import LetterBox

    torch.manual_seed(0)
    model = YOLO(design)
    # Untrained, it would score every place alike. Normalising its layers on the picture spreads the scores.
    for name, layer in model.model.named_modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
            torch.nn.init.constant_(layer.weight, 0.3)  # or many would tie at a score of 1
        elif isinstance(layer, torch.nn.Conv2d) and layer.bias is not None and "cv3" in name:
            torch.nn.init.constant_(layer.bias, -2.2)
    fitted = LetterBox(options["imgsz"], auto="dynamic" in options)(image=image)
    with torch.no_grad():
        model.model.train()(torch.from_numpy(cv2.dnn.blobFromImage(fitted, 1 / 255, swapRB=True)))
    return Path(model.export(format="onnx", simplify=False, **options)).rename(path)


def find(path, image):
    from ultralytics.models.yolo.detect import DetectionPredictor
    from ultralytics.models.yolo.pose import PosePredictor

    kind = PosePredictor if path.stem == "pose" else DetectionPredictor
    predictor = kind(overrides={"conf": LEAST_SCORE, "save": False, "verbose": False, "rect": True})
    predictor.setup_model(str(path), verbose=False)
    predictor.args.imgsz = predictor.model.imgsz  # as exported, even where any size would do
    predictor.done_warmup = True  # warming up would import torchvision
    if path.name == "yolo26n_int8.tflite":  # exported before files said that they are end-to-end
        predictor.model.backend.end2end = True
    [result] = predictor(image)
    boxes = result.boxes
    return boxes.xyxy.tolist(), boxes.conf.tolist(), [result.names[int(number)] for number in boxes.cls]


def main(picture, folder, *models):
    # Ultralytics reads these as it is imported. Offline, it sends nothing.
    os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", YOLO_CONFIG_DIR=str(folder))
    os.chdir(folder)
    image = cv2.imread(str(picture))
    exported = [export(*recipe, image, folder / f"{name}.onnx") for name, recipe in EXPORTS.items()]
    found = {str(path): find(path, image) for path in (*models, *exported)}
    (folder / "found.json").write_text(json.dumps(found))


if __name__ == "__main__":
    main(*(Path(argument).absolute() for argument in sys.argv[1:]))
