"""Files and folders of images, one after another on one timeline."""

import math
from collections.abc import Generator, Sequence
from contextlib import closing
from datetime import datetime
from fractions import Fraction
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from pipelines.errors import Failure, Misuse, explain
from pipelines.footage.files import Losses, VideoFile
from pipelines.footage.images import ImageFolder
from pipelines.footage.picture import Picture, VideoShape
from pipelines.footage.placed import Placed
from pipelines.footage.recorded import RecordedStream
from pipelines.footage.wall_clock import LONGEST_JOIN, later, localised

TIME_TOLERANCE = 1e-5
"""Stored times are rounded to microseconds."""

Part: TypeAlias = VideoFile | ImageFolder | RecordedStream


class _Join(NamedTuple):
    """Where an input begins on the timeline, and by the clock."""

    time: float
    clock: datetime | None
    correction: float | None
    """Seconds that a given start adds to the inputs' own. None until one of those is known."""


class Footage:
    """The inputs of a run. Making one proves that each has a picture; nothing is left open.

    Time 0 is the first picture, and each input begins one frame after the last has ended, or
    where it is `Placed`.
    Every picture has the size of the first. `fps` overrides the timestamps.
    `legacy` reads the inputs as they were read for runs of format version 1.

    Each picture's clock time is decided here, from its input's own start. `began` replaces the first input's,
    and moves the others along with it. An input with no start of its own goes on from the one before.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        fps: float | None = None,
        began: datetime | None = None,
        *,
        legacy: bool = False,
    ) -> None:
        rate = None if fps is None else Fraction(fps).limit_denominator(100_000)
        self.parts = (
            _recorded(paths) if isinstance(paths, Placed) else [_examine(p, rate, legacy) for p in paths]
        )
        first = self.parts[0]
        self.size, self.rate = first.size, first.rate
        self._given = began
        self.began = began or (first.began and localised(first.began))
        self.began_from: Literal["option", "recording", "name"] | None = (
            "option" if began else first.began_from
        )
        self.shape = VideoShape(first.size, first.rate, first.aspect, any(p.has_sound for p in self.parts))
        correction = began.timestamp() - first.began.timestamp() if began and first.began else None
        self._joins = [_Join(0.0, self.began, correction)]  # of the parts, as far as any reading has come
        if isinstance(paths, Placed):
            self._joins = [_Join(place.time, None, None) for place in paths.places]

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

        To `skim` is to do without some pictures where that saves decoding.
        """
        first = -math.inf if start is None else start - TIME_TOLERANCE
        last = math.inf if end is None else end - TIME_TOLERANCE
        join = self._joins[0]
        for number, part in enumerate(self.parts):
            join = self._joins[number] if number < len(self._joins) else join
            if number + 1 < len(self._joins) and self._joins[number + 1].time <= first:
                continue
            is_last = number + 1 == len(self.parts)
            # An input's last picture says where the next begins, which must be exact until `start` is found.
            skimming = skim and (is_last or first <= join.time)
            pictures = part.pictures(
                self.size, first - join.time, losses or Losses(), sound=sound, skim=skimming
            )
            length = 0.0
            with closing(pictures):
                for picture in pictures:
                    length = picture.time + float(1 / part.rate)
                    picture.clock = join.clock and later(join.clock, picture.time)
                    picture.shift(join.time)
                    if picture.time >= last:
                        return
                    if picture.time >= first:
                        yield picture
            if not is_last:
                join = self._join_after(join, length, number + 1)
                if not skimming and len(self._joins) == number + 1:
                    self._joins[number + 1 : number + 2] = [join]

    def follows_on(self, number: int) -> bool:
        """Whether an input has no start of its own. Cutting a video copies one date into every piece."""
        began = self.parts[number].began
        return began is None or (number > 0 and began == self.parts[number - 1].began)

    def _join_after(self, join: _Join, length: float, number: int) -> _Join:
        """That of input `number`, given the join and the length of the one before."""
        following = join._replace(time=join.time + length, clock=join.clock and later(join.clock, length))
        began = self.parts[number].began
        if began is None or self.follows_on(number):
            return following
        if self._given is None or following.clock is None:
            return following._replace(clock=localised(began))
        if join.correction is None:
            return following._replace(correction=following.clock.timestamp() - began.timestamp())
        since_given = began.timestamp() + join.correction - self._given.timestamp()
        return following._replace(clock=later(self._given, round(since_given, 6)))


def gap_between(before: Picture, after: Picture) -> float:
    """The seconds by which the clock jumps from one picture to the next, or 0 if it goes on."""
    if before.clock is None or after.clock is None:
        return 0.0
    jump = after.clock.timestamp() - before.clock.timestamp() - (after.time - before.time)
    return jump if abs(jump) > LONGEST_JOIN else 0.0


def up_to_gap(pictures: Generator[Picture]) -> Generator[Picture]:
    """The pictures that are one continuous view with the first."""
    with closing(pictures):
        before = None
        for picture in pictures:
            if before is not None and gap_between(before, picture):
                return
            yield (before := picture)


def _recorded(paths: Placed) -> list[Part]:
    ends = [*(place.time for place in paths.places[1:]), math.inf]
    parts = zip(paths, paths.places, ends, strict=True)
    return [RecordedStream(path, paths.size, place.lead, end - place.time) for path, place, end in parts]


def _examine(path: Path, fps: Fraction | None, legacy: bool) -> Part:
    try:
        if path.is_dir():
            return ImageFolder(path, fps, legacy=legacy)
        if path.is_file():
            return VideoFile(path, fps, legacy=legacy)
        if ":/" in str(path)[2:]:  # not repeated in the message: it may hold a password
            raise Misuse("an input is an address, not a file. For cameras and streams, use live")
        path.stat()
    except OSError as error:
        raise Failure(explain(error)) from None
    raise Failure(f"{path} is a pipe or a device, not a file. For cameras and streams, use live")
