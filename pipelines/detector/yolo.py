"""A YOLO model as Ultralytics exports it: the picture that it takes, and the two layouts of its output."""

from os import PathLike
from pathlib import Path

import cv2
import numpy as np

from pipelines.detector.runtimes import Network, Onnx, Tensor, TfLite
from pipelines.errors import Failure, explain
from tracker.arrays import Bytes, Floats
from tracker.detections import PERSON, Detections

RUNTIMES: dict[str, tuple[type[Onnx | TfLite], str]] = {
    ".onnx": (Onnx, "onnx"),
    ".tflite": (TfLite, "litert"),
}
"""For each suffix, its runtime and the extra that installs it."""

MIN_SCORE = 0.1
# These are Ultralytics' defaults.
SIZE, STRIDE, GREY = 640, 32, 114
MAX_OVERLAP, MAX_BOXES = 0.7, 300

_TASKS = ("detect", "segment", "pose")
"""Those whose output starts with upright boxes and their scores."""


def load_model(path: str | PathLike[str], min_score: float = MIN_SCORE) -> "Yolo":
    """A function from a BGR image to its detections, of all classes.

    Raises:
        Failure: if the file isn't such a model, or its runtime isn't installed.
    """
    path = Path(path)
    if path.suffix.lower() not in RUNTIMES:
        raise Failure(
            f"{path}: a detector must be an .onnx or .tflite file. "
            "Ultralytics makes one from a .pt file with: yolo export model=MODEL.pt format=onnx"
        )
    runtime, extra = RUNTIMES[path.suffix.lower()]
    try:
        model = Yolo(runtime(path.read_bytes()), min_score)
        model(np.zeros((STRIDE, STRIDE, 3), np.uint8))  # only its output shows what a model is
    except ImportError as error:
        raise Failure(
            f"{path} needs the `{extra}` extra ({error}). In Snaketrack's folder: pip install '.[{extra}]'"
        ) from error
    except OSError as error:
        raise Failure(explain(error)) from error
    except NotYoloError as error:
        raise Failure(f"{path} is not a YOLO detector that Snaketrack can read: {error}") from None
    except Exception as error:  # the runtimes' errors have no other class in common
        cause = " ".join(str(error).split())[:200]
        raise Failure(f"{path} is damaged, or is not a YOLO model: {cause}") from error
    return model


class NotYoloError(ValueError):
    """The network runs, but it takes or gives something else."""


class Yolo:
    def __init__(self, network: Network, min_score: float = MIN_SCORE) -> None:
        self._network, self._min_score = network, min_score
        metadata, shape = network.metadata, network.shape
        self._task = metadata.get("task", "detect")
        if self._task not in _TASKS:
            raise NotYoloError(f"its task is {self._task!r}")
        design = f"{metadata.get('head')} {metadata.get('description')}".partition(" trained on ")[0]
        if "rtdetr" in design.lower():  # its output has the shape of an end-to-end one, but not the meaning
            raise NotYoloError("it is an RT-DETR")
        if len(shape) != 4 or not {shape[1], shape[3]} & {1, 3}:
            raise NotYoloError(f"it takes {shape}, which is no picture")
        if shape[0] not in (1, None):
            raise NotYoloError(f"it takes {shape[0]} pictures at once. Export it with batch=1")
        self._channels_last = shape[3] in (1, 3)
        channels, height, width = (shape[3], *shape[1:3]) if self._channels_last else shape[1:]
        self._conversion = cv2.COLOR_BGR2GRAY if channels == 1 else cv2.COLOR_BGR2RGB
        self._stride = None if height and width else int(metadata.get("stride", STRIDE))
        usual_height, usual_width = np.broadcast_to(metadata.get("imgsz", SIZE), 2).tolist()
        self.size: tuple[int, int] = (width or usual_width, height or usual_height)
        """The width and height into which a picture is fitted."""
        names = metadata.get("names", {})
        numbered = names.items() if isinstance(names, dict) else enumerate(names)
        self.names = {int(number): str(name) for number, name in numbered}
        """Of the classes, by number. It is empty if the file has none."""
        self._end_to_end = bool(metadata.get("end2end") or metadata.get("args", {}).get("nms"))

    def __call__(self, image: Bytes) -> Detections:
        height, width = image.shape[:2]
        fitted, gains, corner = _letterbox(image, self.size, self._stride)
        pixels = np.atleast_3d(cv2.cvtColor(fitted, self._conversion))
        pixels = pixels if self._channels_last else pixels.transpose(2, 0, 1)
        outputs = self._network(np.divide(pixels[None], 255, dtype=np.float32, order="C"))
        rows = self._read(outputs, *fitted.shape[1::-1])
        boxes = ((rows[:, :4] - np.tile(corner, 2)) / np.tile(gains, 2)).clip(
            0, (width, height, width, height)
        )
        seen = (boxes[:, 2:] > boxes[:, :2]).all(axis=1)
        labels = tuple(self.names.get(n, str(n or PERSON)) for n in map(round, rows[seen, 5].tolist()))
        return Detections(boxes[seen], rows[seen, 4].clip(0, 1), labels)

    def _read(self, outputs: list[Tensor], width: int, height: int) -> Floats:
        """A row for each thing, best first: its corners in the fitted picture's pixels, score and class."""
        tables = [output[0] for output in outputs if output.ndim == 3]  # masks have four dimensions
        if len(tables) != 1:
            raise NotYoloError(f"it gives {', '.join(str(output.shape) for output in outputs)}")
        table = tables[0]
        end_to_end = self._end_to_end or table.shape[1] == 6
        rows = (self._finished(table) if end_to_end else self._candidates(table)).astype(np.float64)
        # TFLite exports give fractions of the picture, but for end-to-end ones that take channels first.
        if isinstance(self._network, TfLite) and (self._channels_last or not end_to_end):
            rows[:, :4] *= width, height, width, height
        return rows if end_to_end else _suppress_overlaps(rows)

    def _finished(self, table: Tensor) -> Tensor:
        """The end-to-end layout has a row for each thing: corners, score and class."""
        # The first YOLOv5 gives six columns for one class too, of which the last is a second score.
        if not self.names and np.abs(table[:, 5] - table[:, 5].round()).max(initial=0) > 0.25:
            raise NotYoloError("its classes aren't whole numbers")
        return table[table[:, 4] > self._min_score, :6]

    def _candidates(self, table: Tensor) -> Tensor:
        """The older layout has a column for each anchor: centre, size, then a score for each class."""
        classes = len(self.names) or len(table) - 4
        spare = len(table) - 4 - classes  # key points, or a mask's weights
        plausible = classes > 0 and (self.names or len(table) < table.shape[1])
        if not plausible or spare < 0 or (spare > 0) != (self._task != "detect"):
            raise NotYoloError(f"it gives {(1, *table.shape)}")
        scores = table[4 : 4 + classes]
        best = scores.max(axis=0)
        if scores.min() < -0.1 or best.max() > 1.1:  # quantisation may overshoot a little
            raise NotYoloError("its scores don't lie between 0 and 1")
        kept = best > self._min_score
        centres, halves = table[:2, kept], table[2:4, kept] / 2
        return np.vstack([centres - halves, centres + halves, best[kept], scores[:, kept].argmax(axis=0)]).T


def _letterbox(
    image: Bytes, size: tuple[int, int], stride: int | None
) -> tuple[Bytes, tuple[float, float], tuple[int, int]]:
    """The image scaled to fit and centred on grey, with the scale of each axis and the place of its corner.

    With a `stride`, the margins only make the size a multiple of it.
    """
    height, width = image.shape[:2]
    gain = min(size[0] / width, size[1] / height)
    width, height = max(round(width * gain), 1), max(round(height * gain), 1)
    across, down = (-width % stride, -height % stride) if stride else (size[0] - width, size[1] - height)
    left, top = across // 2, down // 2
    scaled = cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)
    fitted = cv2.copyMakeBorder(
        scaled, top, down - top, left, across - left, cv2.BORDER_CONSTANT, value=(GREY,) * 3
    )
    return np.asarray(fitted, np.uint8), (width / image.shape[1], height / image.shape[0]), (left, top)


def _suppress_overlaps(rows: Floats) -> Floats:
    """Non-maximum suppression, within each class."""
    boxes = np.hstack([rows[:, :2], rows[:, 2:4] - rows[:, :2]])
    kept = cv2.dnn.NMSBoxesBatched(
        boxes.tolist(), rows[:, 4].tolist(), rows[:, 5].astype(int).tolist(), 0, MAX_OVERLAP
    )
    return rows[list(kept[:MAX_BOXES])]
