"""Files and folders of images, one after another on one timeline."""

import math
from collections.abc import Generator, Sequence
from contextlib import closing
from datetime import datetime
from fractions import Fraction
from pathlib import Path

from pipelines.drawing.writer import VideoShape
from pipelines.errors import Failure, Misuse, explain
from pipelines.footage.files import Losses, VideoFile
from pipelines.footage.images import ImageFolder
from pipelines.footage.picture import Picture

TIME_TOLERANCE = 1e-5
"""Stored times are rounded to microseconds."""


class Footage:
    """The inputs of a run. Making one proves that each has a picture; nothing is left open.

    Time 0 is the first picture, and each input begins one frame after the last has ended.
    Every picture has the size of the first. `fps` overrides the timestamps, and `began` the files' own dates.
    """

    def __init__(
        self, paths: Sequence[Path], fps: float | None = None, began: datetime | None = None
    ) -> None:
        rate = None if fps is None else Fraction(fps).limit_denominator(100_000)
        self.parts = [_examine(path, rate) for path in paths]
        first = self.parts[0]
        self.size, self.rate, self.began = first.size, first.rate, began or first.began
        if began is not None:
            for part in self.parts:
                part.began = None
        self.shape = VideoShape(first.size, first.rate, first.aspect, any(p.has_sound for p in self.parts))
        self._offsets = [0.0]  # of the parts, as far as any reading has come

    def expected_frames(self, start: float | None = None, end: float | None = None) -> int | None:
        """A guess from the headers, good only for a progress bar."""
        counts = [part.expected_frames for part in self.parts]
        total = sum(count or 0 for count in counts) if all(counts) else math.inf
        count = min(total, math.inf if end is None else end * self.rate) - (start or 0) * self.rate
        return round(count) if 0 < count < math.inf else None

    def pictures(
        self,
        start: float | None = None,
        end: float | None = None,
        *,
        sound: bool = False,
        skim: bool = False,
        losses: Losses | None = None,
    ) -> Generator[Picture]:
        """The pictures from `start` up to, but without, `end`. They keep their times on the timeline.

        To `skim` is to do without some pictures of the last input, where that saves decoding.
        """
        first = -math.inf if start is None else start - TIME_TOLERANCE
        last = math.inf if end is None else end - TIME_TOLERANCE
        for number, part in enumerate(self.parts):
            if number + 1 < len(self._offsets) and self._offsets[number + 1] <= first:
                continue
            offset, length = self._offsets[number], 0.0
            is_last = number + 1 == len(self.parts)  # the others' last pictures say where the next begins
            pictures = part.pictures(
                self.size, first - offset, losses or Losses(), sound=sound, skim=skim and is_last
            )
            with closing(pictures):
                for picture in pictures:
                    length = picture.time + float(1 / part.rate)
                    picture.shift(offset)
                    if picture.time >= last:
                        return
                    if picture.time >= first:
                        yield picture
            self._offsets[number + 1 : number + 2] = [offset + length]


def _examine(path: Path, fps: Fraction | None) -> VideoFile | ImageFolder:
    try:
        if path.is_dir():
            return ImageFolder(path, fps)
        if path.is_file():
            return VideoFile(path, fps)
        if ":/" in str(path)[2:]:  # not repeated in the message: it may hold a password
            raise Misuse("an input is an address, not a file. For cameras and streams, use live")
        path.stat()
    except OSError as error:
        raise Failure(explain(error)) from None
    raise Failure(f"{path} is a pipe or a device, not a file. For cameras and streams, use live")
