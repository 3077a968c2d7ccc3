"""One look by a model or a function: the part of the picture that it is shown, and the classes that count."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import compress
from typing import Any, Self, TypeAlias

import av
import numpy as np

from pipelines.config.arguments import parse_path
from pipelines.config.checked_yaml import suggestion
from pipelines.config.detector import DetectorSettings
from pipelines.detector.yolo import load_model
from pipelines.errors import Failure, Misuse
from pipelines.footage.picture import Picture, planes
from tracker.arrays import Bytes
from tracker.detections import PERSON, Detections, Window

Function: TypeAlias = Callable[[Bytes], Any]
"""From a BGR image to anything that `Detections.of` takes."""

USUAL_CLASSES = frozenset({PERSON, "car", "bus", "truck", "motorcycle", "bird", "cat", "dog"})
"""The animals are those that get taken for people. Not `bicycle`, whose rider is a person, nor furniture."""
MODEL_WORKERS = 2


class Crop:
    """A copy of a window of a picture, which may then be drawn on."""

    def __init__(self, picture: Picture, window: Window) -> None:
        self.window = left, top, right, bottom = window
        left, top = left - left % 2, top - top % 2  # two rows and columns share their colour
        self._pixels = av.VideoFrame(right - left, bottom - top, "yuv420p")
        self._pixels.colorspace = picture.pixels.colorspace
        for whole, part, step in zip(planes(picture.pixels), planes(self._pixels), (1, 2, 2), strict=True):
            part[:] = whole[top // step :, left // step :][: part.shape[0], : part.shape[1]]

    def to_image(self) -> Bytes:
        image = self._pixels.to_ndarray(format="bgr24", threads=1)
        return np.ascontiguousarray(image[self.window[1] % 2 :, self.window[0] % 2 :], np.uint8)


@dataclass(frozen=True, slots=True)
class Detector:
    function: Function
    classes: Collection[str] = ()
    """In lower case. With none, all count."""
    workers: int = 1
    """How many looks may run at once. A user's function is not taken to be thread-safe."""

    @classmethod
    def open(cls, settings: DetectorSettings, function: Function | None = None) -> Self | None:
        """The `function`, or else the settings' model, if there is either. Raises `Failure`."""
        chosen = {name.lower() for name in settings.classes}
        if function is not None:
            return cls(function, chosen)
        if settings.model is None:
            return None
        model = load_model(parse_path(settings.model))
        known = [name.lower() for name in model.names.values()]
        if known and (unknown := sorted(chosen.difference(known))):
            hint = (
                suggestion(unknown[0], known) or f" It has {', '.join(known[:12])}{'…' * (len(known) > 12)}"
            )
            raise Misuse(f"detector.classes: {settings.model} has no class {unknown[0]!r}.{hint}")
        return cls(model, chosen or (USUAL_CLASSES if PERSON in known or not known else ()), MODEL_WORKERS)

    def search(self, crop: Crop) -> Detections:
        """What is in the crop, in the pixels of the whole frame."""
        given = self.function(crop.to_image())
        try:
            found = Detections.of(given)
        except (TypeError, ValueError) as error:
            raise Failure(
                f"the detector must give (boxes, scores, labels) or a supervision.Detections, "
                f"but gave a {type(given).__name__}: {error}"
            ) from error
        labels = found.labels
        counts = np.array([not self.classes or label.lower() in self.classes for label in labels], bool)
        boxes = found.boxes[counts] + np.tile(crop.window[:2], 2)
        return Detections(boxes, found.scores[counts], tuple(compress(labels, counts)), crop.window)
