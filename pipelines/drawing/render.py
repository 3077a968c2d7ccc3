"""Drawing a run's video again from its saved tracks, with its corrections."""

from collections.abc import Generator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipelines.config.counting import make_counter
from pipelines.config.settings import Settings
from pipelines.drawing.blur import Blur
from pipelines.drawing.overlay import Overlay
from pipelines.drawing.writer import VideoWriter
from pipelines.errors import Failure
from pipelines.footage.picture import Picture
from pipelines.formats.ownership import Claim
from pipelines.formats.reader import Boxes, Run
from pipelines.formats.replay import Replay
from pipelines.formats.rows import Row
from pipelines.runtime.progress import Progress
from pipelines.runtime.threads import Worker, read_ahead
from tracker.arrays import Flags, Floats
from tracker.results import Event, Moment

LEAD_IN = 1.0
"""Seconds that are kept before and after a stretch with people."""


@dataclass(frozen=True, slots=True, kw_only=True)
class RenderOptions:
    """The options of the `render` command."""

    only_people: bool = False
    blur: bool = False
    moved_to: Sequence[Path] = ()
    overwrite: bool = False


class Rendered(NamedTuple):
    frames: int
    blurred_whole: int


def render_run(
    run: Run, path: Path, settings: Settings, options: RenderOptions, progress: Progress
) -> Rendered:
    """Write the video to `path`, which appears only once it is whole."""
    replay = Replay(run, options.moved_to)
    if path.suffix.lower() != ".mp4":
        raise Failure(f"{path}: the video is an MP4, so its name must end in .mp4")
    if not path.parent.is_dir():
        raise Failure(f"{path.parent} is not a folder")
    inputs = [part.path for part in replay.footage.parts]
    with Claim(
        path.parent, f"render {path.name}", [path.name], overwrite=options.overwrite, inputs=inputs
    ) as claim:
        rendered = _render(run, replay, claim.drafts / path.name, settings, options, progress)
        with claim.publishing():
            run.check_unchanged()
    return rendered


def _render(
    run: Run, replay: Replay, draft: Path, settings: Settings, options: RenderOptions, progress: Progress
) -> Rendered:
    counter = make_counter(settings, run.size)
    boxes = run.boxes()
    wanted = np.ones(run.frame_count, bool)
    if options.only_people:
        wanted = near_people(run.times, run.only_people(boxes))
    if not wanted.any():
        raise Failure(
            f"there is nothing to render: {run.folder} has no {'people' if len(wanted) else 'frames'}"
        )
    overlay = Overlay(run.size, settings.video, counter)
    blur = Blur(run, replay) if options.blur else None
    leavers = boxes.leavers()

    progress.begin("Rendering", int(wanted.sum()))
    with (
        VideoWriter(draft, replay.footage.shape, settings.video) as writer,
        Worker("writer") as worker,
        read_ahead(_wanted_frames(run, replay, wanted, settings.video.sound)) as clean,
        closing(blur.apply(clean)) if blur else nullcontext(clean) as frames,
    ):
        for row, picture in frames:
            if row.frame in run.gaps:
                counter.finish()
            ends = (Event("track_ended", row.time, {"track": track}) for track in leavers.get(row.frame, ()))
            counter.update(Moment(row.time, row.tracks, tuple(ends)))
            overlay.draw(picture, row.tracks, counter.counts)
            worker.do(partial(writer.write, picture))
            progress.advance()
    return Rendered(int(wanted.sum()), blur.covered_whole if blur else 0)


def near_people(times: Floats, boxes: Boxes) -> Flags:
    """Which frames are within `LEAD_IN` of one that has a track."""
    busy = times[np.unique(boxes.frame)]
    near: Flags = np.searchsorted(busy, times - LEAD_IN) < np.searchsorted(busy, times + LEAD_IN, "right")
    return near


def _wanted_frames(run: Run, replay: Replay, wanted: Flags, sound: bool) -> Generator[tuple[Row, Picture]]:
    """The rows and their pictures, whose times close up over what is left out."""
    stretches = np.flatnonzero(np.diff(wanted, prepend=False, append=False)).reshape(-1, 2).tolist()
    if not all(part.can_seek for part in replay.footage.parts):  # each jump would read from the beginning
        stretches = [[stretches[0][0], stretches[-1][1]]]
    left_out = np.concatenate([[0], np.cumsum(np.diff(run.times) * ~wanted[:-1])])
    for start, stop in stretches:
        with closing(replay.pictures(start, stop, sound=sound)) as pictures:
            for row, picture in zip(run.rows(start, stop), pictures, strict=True):
                if wanted[row.frame]:
                    picture.shift(-float(left_out[row.frame]))
                    yield row, picture
