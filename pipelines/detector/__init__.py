"""The user's own detector: a YOLO model, a function, or a file of its findings."""

from pipelines.detector.yolo import load_model as load_model
