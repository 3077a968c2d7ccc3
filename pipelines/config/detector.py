"""The settings of the user's own detector."""

from tracker.options import Options


class DetectorSettings(Options, frozen=True):
    """A detector finds people who never move. None is needed, and none is ever downloaded."""

    model: str | None = None
    """A YOLO model as Ultralytics exports it: an .onnx or .tflite file."""
