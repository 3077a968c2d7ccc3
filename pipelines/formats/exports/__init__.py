"""One module for each export, with `files(selection)` and `write(selection, destination)`."""

FORMATS = ("mot", "masks", "csv", "mots", "coco", "cvat", "yolo", "pedpy")
DEFAULT_LABEL = "person"
DEFAULT_MEAN_IOU = 0.8
