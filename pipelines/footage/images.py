"""Reading a folder of numbered images as a video."""

import re
from collections.abc import Generator
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import cv2
import numpy as np

from pipelines.errors import Failure
from pipelines.footage.files import ASSUMED_RATE, Losses
from pipelines.footage.picture import Conformer, Picture, Size, check_size
from pipelines.footage.start_time import start_of
from pipelines.formats.manifest import IMAGE_SUFFIXES
from tracker.arrays import Bytes


class ImageFolder:
    """The images in the order of their numbers, evenly spaced in time."""

    aspect = Fraction(1)
    can_seek = True
    has_sound = False

    def __init__(self, path: Path, fps: Fraction | None = None) -> None:
        self.path = path
        self.began, self.began_from = start_of(path)
        self.remarks: list[str] = []
        """Sentences for the summary, on what was chosen for the user."""
        files = (file for file in path.iterdir() if not file.name.startswith("."))
        self._files = sorted((file for file in files if file.suffix.lower() in IMAGE_SUFFIXES), key=by_number)
        if not self._files:
            raise Failure(f"{path}: there are no images in this folder. For a folder of videos, use batch")
        first = next((pixels for file in self._files if (pixels := _read(file)) is not None), None)
        if first is None:
            raise Failure(f"{path}: not one image in this folder could be read")
        self.size = first.width, first.height
        self.rate = fps or ASSUMED_RATE
        self.rate_is_assumed = fps is None
        self.expected_frames: int | None = len(self._files)

    def pictures(
        self, size: Size, start: float, losses: Losses, *, sound: bool, skim: bool
    ) -> Generator[Picture]:
        """From the last image before `start`. One that can't be read leaves a gap in time."""
        conform = Conformer(str(self.path), size)
        for number in range(min(int(max(start, 0) * self.rate), len(self._files) - 1), len(self._files)):
            if (pixels := _read(self._files[number])) is None:
                losses.frames += 1
            else:
                yield Picture(conform(pixels), float(number / self.rate))


def by_number(path: Path) -> list[str | int]:
    """A sort key by which 9.png comes before 10.png."""
    parts = re.split(r"([0-9]+)", path.name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def _read(path: Path) -> av.VideoFrame | None:
    try:
        image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
    except (OSError, cv2.error):
        return None
    if image is None:
        return None
    check_size((image.shape[1], image.shape[0]), str(path))
    return av.VideoFrame.from_numpy_buffer(cast(Bytes, image), "bgr24")
