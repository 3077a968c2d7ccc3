"""Where a run of files gets its detections: a model, a function, a file of them, or nowhere."""

from collections.abc import Generator, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from pipelines.config.arguments import parse_path
from pipelines.config.detector import DetectorSettings
from pipelines.detector.mot import DetectionFile
from pipelines.detector.search import Detector, Function
from pipelines.detector.threads import detect_ahead
from pipelines.footage.picture import Picture
from pipelines.formats.manifest import Source
from tracker.detections import Detections
from tracker.frame import Frame

if TYPE_CHECKING:
    from tracker import Tracker


class Detecting:
    """A `file` or a `function` replaces the settings' model. Making one proves that it can be read."""

    def __init__(self, settings: DetectorSettings, function: Function | None, file: Path | None) -> None:
        self._file = None if file is None else DetectionFile(file)
        self._detector = None if self._file else Detector.open(settings, function)
        self._frames = 0
        self.classes = self._detector.classes if self._detector else () if self._file else None
        """Those that count. Empty if any may come, and None if nothing is detected."""
        self.record: dict[str, Any] = msgspec.to_builtins(settings)
        """The settings, and under `used` what really ran, for run.json."""
        if file is not None:
            self.record["used"] = {"kind": "detections", **msgspec.to_builtins(Source.of(file))}
        elif function is not None:
            name = getattr(function, "__qualname__", type(function).__qualname__)
            self.record["used"] = {"kind": "function", "name": name}
        elif settings.model is not None:
            model = Source.of(parse_path(settings.model))
            self.record["used"] = {"kind": "model", **msgspec.to_builtins(model)}

    def skip(self, pictures: Iterable[Picture]) -> None:
        """Take the pictures before the run's first. A file's frames are numbered from the footage's start."""
        if self._file is not None:
            self._frames = sum(1 for _ in pictures)

    def along(
        self, pictures: Iterable[tuple[Picture, Frame]], tracker: "Tracker"
    ) -> Generator[tuple[Picture, Frame, Detections | None]]:
        """Each of one tracker's pictures with its detections, if it has any."""
        if self._detector is not None:
            yield from detect_ahead(self._detector, tracker, pictures)
            return
        for picture, frame in pictures:
            self._frames += 1
            yield picture, frame, self._file.in_frame(self._frames) if self._file else None

    def remarks(self, is_at_end: bool) -> list[str]:
        """What was assumed of a file and, once the footage has ended, whether it goes on."""
        if (file := self._file) is None:
            return []
        beyond = (
            f"{file.path} goes on to frame {file.last_frame:,}, but the footage has {self._frames:,}. "
            "It may be of other footage."
        )
        return file.remarks + [beyond] * (is_at_end and file.last_frame > self._frames)
