"""One module for each export, with `FILES` to say what it makes and `write(selection, destination)`."""

FORMATS = ("mot", "masks", "csv", "mots", "coco", "cvat", "yolo")
DEFAULT_LABEL = "person"
DEFAULT_MEAN_IOU = 0.8
