"""The settings of the user's own detector."""

from pathlib import Path
from typing import Any

from pipelines.config.arguments import parse_path
from tracker.options import Options


class DetectorSettings(Options, frozen=True):
    """A detector finds people who never move. None is needed, and none is ever downloaded."""

    model: str | None = None
    """A YOLO model as Ultralytics exports it: an .onnx or .tflite file."""
    classes: tuple[str, ...] = ()
    """Those that count. By default people, motor vehicles, birds, cats and dogs; all if none is `person`."""


def with_models_in(folder: Path, changes: dict[str, Any]) -> dict[str, Any]:
    """The changes of a settings file in `folder`, with the paths of its models taken from there."""
    for section in (changes, *changes.get("cameras", {}).values()):
        if model := section.get("detector", {}).get("model"):
            section["detector"]["model"] = str(folder / parse_path(model))
    return changes
