"""A camera's own stream, as one segment kept it."""

from collections.abc import Generator
from contextlib import closing
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from pipelines.errors import Failure, explain
from pipelines.footage.files import Losses, VideoFile
from pipelines.footage.matching import SAME_FRAME
from pipelines.footage.picture import Picture, Size, duplicate

LONGEST_TAIL = 1.0
"""Seconds by which a recording that is growing, or was killed, may lag its rows."""


class RecordedStream:
    """Read like a `VideoFile`, but opened only when it is needed, since a folder may have thousands."""

    began = began_from = expected_frames = None
    can_seek, has_sound, rate_is_assumed = True, False, False
    remarks = ()

    def __init__(self, path: Path, size: Size, lead: float, length: float) -> None:
        self.path, self.size, self._lead, self._length = path, size, lead, length

    @property
    def rate(self) -> Fraction:
        return self._file.rate

    @property
    def aspect(self) -> Fraction:
        return self._file.aspect

    def pictures(
        self, size: Size, start: float, losses: Losses, *, sound: bool, skim: bool
    ) -> Generator[Picture]:
        """Time 0 is the segment's. The last picture is given again, to stand in for any that are missing."""
        shift, last = (self._file.origin or 0.0) - self._lead, None
        with closing(self._file.pictures(size, start - shift, losses, sound=sound, skim=skim)) as pictures:
            for picture in pictures:
                picture.shift(shift)
                if last is not None:
                    yield last
                if picture.time > self._length - SAME_FRAME:
                    return
                last = picture if picture.time > -SAME_FRAME else None
        if last is not None:
            tail = min(last.time + LONGEST_TAIL, self._length - 2 * SAME_FRAME)
            yield from (last, Picture(duplicate(last.pixels), max(tail, last.time), damaged=True))

    @cached_property
    def _file(self) -> VideoFile:
        try:
            return VideoFile(self.path)
        except OSError as error:
            raise Failure(explain(error)) from None
