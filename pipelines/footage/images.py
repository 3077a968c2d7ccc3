"""Reading a folder of numbered images as a video."""

import re
from collections import defaultdict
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
from pipelines.footage.suffixes import IMAGE_SUFFIXES
from tracker.arrays import Bytes

# The number of a camera belongs to the name of its series, and a random id does not.
_COUNTER = re.compile(
    r"(?<![a-z0-9])[0-9a-f]{8,}(?:-[0-9a-f]{4,})*|(?<!cam)(?<!camera)(?<!ch)(?<!channel)(?<!\d)\d+"
)
_AS_LONG = 0.9
"""A second series with this share of the pixels of the first could as well be the one that is meant."""


class ImageFolder:
    """One series of images in the order of their numbers, evenly spaced in time."""

    aspect = Fraction(1)
    can_seek = True
    has_sound = False

    def __init__(self, path: Path, fps: Fraction | None = None, *, legacy: bool = False) -> None:
        """`legacy` reads as for a run of format version 1: every image, of whatever series."""
        self.path = path
        self.began, self.began_from = start_of(path)
        self.remarks: list[str] = []
        """Sentences for the summary, on what was chosen for the user."""
        files = (file for file in path.iterdir() if not file.name.startswith("."))
        self._files = sorted((file for file in files if file.suffix.lower() in IMAGE_SUFFIXES), key=by_number)
        if not self._files:
            raise Failure(f"{path}: there are no images in this folder. For a folder of videos, use batch")
        if not legacy and len(series := split_series(self._files)) > 1:
            self._files = self._choose(series)
        first = _first(self._files)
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

    def _choose(self, series: list[list[Path]]) -> list[Path]:
        """The series with the most pixels in all, which thumbnails, snapshots and marked copies are not."""
        weighed = [
            (len(files) * first.width * first.height if (first := _first(files)) else 0, files)
            for files in series
        ]
        (most, taken), (second, rival), *_ = weighed = sorted(weighed, key=lambda entry: -entry[0])
        if second > _AS_LONG * most:
            raise Failure(
                f"{self.path} holds more than one series of images: {_named(taken)} and {_named(rival)}. "
                "Put the one to track in a folder of its own"
            )
        others = [_named(files) for _, files in weighed[1:]]
        listed = ", ".join(others[:3]) + " and more" * (len(others) > 3)
        self.remarks.append(f"Of the images in {self.path}, {_named(taken)} were taken. Left out: {listed}.")
        return taken


def split_series(files: list[Path]) -> list[list[Path]]:
    """Group the names that differ only in their numbers. Names that follow no pattern are one series."""
    series: defaultdict[str, list[Path]] = defaultdict(list)
    has_twins = len({file.stem for file in files}) < len(files)  # as 1.jpg and its mask, 1.png
    for file in files:
        series[_COUNTER.sub("0", (file.name if has_twins else file.stem).casefold())].append(file)
    groups = list(series.values())
    return groups if max(map(len, groups)) >= len(groups) else [files]


def _named(files: list[Path]) -> str:
    return files[0].name if len(files) == 1 else f"{files[0].name} to {files[-1].name} ({len(files):,})"


def _first(files: list[Path]) -> av.VideoFrame | None:
    return next((pixels for file in files if (pixels := _read(file)) is not None), None)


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
