"""Finding the frames of one reading of some footage in another."""

from collections.abc import Iterator

from pipelines.footage.picture import Picture, duplicate

SAME_FRAME = 0.0004
"""Seconds within which two times are those of one frame."""


class Matcher:
    """Goes by time, because another reading may rescue other frames from a damaged file."""

    def __init__(self, pictures: Iterator[Picture]) -> None:
        self._pictures = pictures
        self._ahead: Picture | None = None

    def picture_at(self, time: float) -> Picture | None:
        """Times must rise. The next picture stands in for one that is missing; past the end there is none."""
        if self._ahead is None or self._ahead.time < time - SAME_FRAME:
            self._ahead = next((one for one in self._pictures if one.time >= time - SAME_FRAME), None)
        if self._ahead is not None and self._ahead.time > time + SAME_FRAME:
            return Picture(duplicate(self._ahead.pixels), time, damaged=True)
        picture, self._ahead = self._ahead, None
        return picture
