"""What a report covers: a run, a live folder, or one camera's recordings in a batch's folder."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from pathlib import Path, PurePath
from typing import NamedTuple

from pipelines.errors import Failure
from pipelines.footage.wall_clock import LONGEST_JOIN, localised
from pipelines.formats import layout
from pipelines.formats.evidence import is_live_folder
from pipelines.formats.ownership import Record
from pipelines.formats.reader import Run, open_run
from pipelines.stream.phrases import plural

_SHELVES = {layout.EARLIER_RUNS, layout.EARLIER_REPORTS, layout.EARLIER_SCENES}


class Period(NamedTuple):
    """`--from` and `--to`, in POSIX time. The start is in it, and the end is not."""

    start: float = -math.inf
    end: float = math.inf


class Recording(NamedTuple):
    run: Run
    name: str = ""
    """Within a batch."""
    lead: float = 0.0
    """Where recordings have no clock, the seconds of those before this one."""
    repeats_until: float = -math.inf
    """The clock time up to which the one before has the same footage."""


class _Listed(NamedTuple):
    start: float
    end: float
    name: str


@dataclass
class Recordings:
    """A batch's runs are opened one at a time, so that there may be any number of them."""

    folder: Path
    run: Run
    """The only one, or a batch's last."""
    start_clock: datetime | None
    """That of the first, at its time 0."""
    has_clocks: bool
    seconds: float
    """About how long it is from the first frame to the last."""
    listed: list[_Listed] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    @classmethod
    def of_run(cls, run: Run) -> "Recordings":
        filled = [place for place, segment in enumerate(run.segments) if segment.frame_count]
        if not filled:
            raise Failure(f"{run.folder} holds no frames to report on")
        first, last = (next(run.parts(range(place, place + 1))) for place in (filled[0], filled[-1]))
        seconds = float(last.elapsed[-1] - first.elapsed[0])
        return cls(run.folder, run, first.start_clock, first.has_clocks and last.has_clocks, seconds)

    @property
    def title(self) -> str:
        """A name that gives away neither a path nor a camera's address."""
        manifest = self.run.manifest
        if self.listed or manifest.live or not manifest.sources:
            return self.folder.resolve().name
        first, *others = (PurePath(source.path).name for source in manifest.sources)
        return f"{first} to {others[-1]}" if others else first

    def period(self, start: datetime | None, end: datetime | None, start_clock: datetime | None) -> Period:
        """A time without an offset is by the report's clock, which may not be this computer's."""
        shown = start_clock or (self.start_clock and localised(self.start_clock))
        zone = None if shown is None or shown.utcoffset() == shown.astimezone().utcoffset() else shown.tzinfo
        limits = (start, -math.inf), (end, math.inf)
        return Period(
            *(at.replace(tzinfo=at.tzinfo or zone).timestamp() if at else far for at, far in limits)
        )

    def within(self, period: Period) -> Iterator[Recording]:
        """In the order of time. The period is by their own clocks."""
        if not self.listed:
            yield Recording(self.run)
        lead, covered = 0.0, -math.inf
        for start, end, name in self.listed:
            if not self.has_clocks:
                yield Recording(open_run(self.folder / name), name, lead - start)
            elif start < period.end and period.start <= end:
                is_repeat = covered - start > LONGEST_JOIN
                yield Recording(open_run(self.folder / name), name, 0, covered if is_repeat else -math.inf)
            lead, covered = lead + end - start, max(covered, end)


def parts_within(run: Run, period: Period) -> Iterator[Run]:
    """With a segment to either side, so that whoever crosses as the period begins or ends is seen to."""
    clocks = [segment.manifest.start_clock for segment in run.segments]
    if not all(clocks):
        return run.parts()
    starts = [clock.timestamp() for clock in clocks if clock]
    wanted = [
        place
        for place, (start, following) in enumerate(pairwise([*starts, math.inf]))
        if following < start or (start < period.end and period.start < following)
    ]
    return run.parts(range(min(wanted, default=0) - 1, max(wanted, default=0) + 2))


def open_recordings(folder: Path) -> Recordings:
    is_run = (folder / layout.MANIFEST).exists() or not folder.is_dir() or is_live_folder(folder)
    places = folder.resolve(), *folder.resolve().parents
    if is_run or not any(map(_is_batch, places)):
        return Recordings.of_run(open_run(folder))
    found = (manifest.parent.relative_to(folder) for manifest in folder.rglob(layout.MANIFEST))
    kept = (path for path in found if not any(part[0] == "." or part in _SHELVES for part in path.parts))
    return _of_batch(folder, sorted(path.as_posix() for path in kept))


def _is_batch(folder: Path) -> bool:
    return (folder / layout.SUMMARY).is_file() and Record(folder).work_of(layout.SUMMARY) == "batch"


def _of_batch(folder: Path, names: list[str]) -> Recordings:
    timed, untimed, sizes = list[_Listed](), list[_Listed](), {}
    for name in names:
        if (run := open_run(folder / name)).frame_count:
            length = float(run.elapsed[-1] - run.elapsed[0]) * run.frame_count / max(run.frame_count - 1, 1)
            clock = run.clock(0) if run.has_clocks else None
            start = clock.timestamp() if clock else float(run.elapsed[0])
            (timed if clock else untimed).append(_Listed(start, start + length, name))
            sizes[run.size] = name
    if not (listed := sorted(timed) or untimed):
        raise Failure(f"{folder} holds no frames to report on")
    _check_one_camera(folder, sorted(timed), list(sizes.values()))
    cautions = []
    if timed and untimed:
        left_out = f"{plural(len(untimed), 'recording')}, such as {untimed[0].name}"
        cautions.append(f"Left out for want of a clock time: {left_out}.")
    elif untimed[1:]:
        cautions.append("The recordings have no clock times. They are laid end to end, by their names.")
    first, last = (open_run(folder / one.name) for one in (listed[0], listed[-1]))
    seconds = listed[-1].end - listed[0].start if timed else sum(one.end - one.start for one in listed)
    return Recordings(folder, last, first.start_clock, bool(timed), seconds, listed, cautions)


def _check_one_camera(folder: Path, timed: list[_Listed], of_each_size: list[str]) -> None:
    advice = f"a report is of one camera, so name a folder within {folder} that has only its recordings"
    if of_each_size[1:]:
        raise Failure(f"{of_each_size[0]} and {of_each_size[1]} differ in size: {advice}")
    for one, following in pairwise(timed):
        shorter = min(one.end - one.start, following.end - following.start)
        if one.end - following.start > max(shorter / 2, min(LONGEST_JOIN, 0.9 * shorter)):
            raise Failure(f"{one.name} and {following.name} were recorded at the same time: {advice}")
