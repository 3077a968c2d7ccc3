"""Drawing a run's video again from its saved tracks, with its corrections."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import compress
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
from pipelines.formats.drawn_from import mark_video
from pipelines.formats.ownership import Claim
from pipelines.formats.reader import Boxes, Run
from pipelines.formats.replay import Replay
from pipelines.formats.rows import Row
from pipelines.formats.survey_settings import are_excluded, newly_excluded
from pipelines.runtime.progress import Progress
from pipelines.runtime.threads import Worker, read_ahead
from tracker.analytics.counter import Counter
from tracker.analytics.counts import Counts
from tracker.arrays import Flags, Floats
from tracker.results import Event

LEAD_IN = 1.0
"""Seconds that are kept before and after a stretch with people."""
AROUND = 2.0
"""Likewise for a crossing or a visit."""


@dataclass(frozen=True, slots=True, kw_only=True)
class RenderOptions:
    """The options of the `render` command."""

    only_people: bool = False
    around: Floats | None = None
    """The (n, 2) starts and ends of the only moments to keep, by the run's times."""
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
        if rendered.frames == run.frame_count:
            mark_video(claim.drafts / path.name, run.folder, run.manifest, settings)
        with claim.publishing():
            run.check_unchanged()
    return rendered


def _render(
    run: Run, replay: Replay, draft: Path, settings: Settings, options: RenderOptions, progress: Progress
) -> Rendered:
    counter = make_counter(settings, run.size)
    excluded = newly_excluded(settings, run.segments[-1])
    boxes = run.boxes()
    boxes = boxes[~are_excluded(boxes.box, excluded)] if excluded else boxes
    wanted = np.ones(run.frame_count, bool)
    if options.around is not None:
        wanted = _near(run.times, options.around, AROUND)
    elif options.only_people:
        busy = run.times[np.unique(run.only_people(boxes).frame)]
        wanted = _near(run.times, np.column_stack([busy, busy]), LEAD_IN)
    if not wanted.any():
        raise Failure(
            f"there is nothing to render: {run.folder} has no {'people' if len(wanted) else 'frames'}"
        )
    overlay = Overlay(run.size, settings.video, counter)
    blur = Blur(run, replay) if options.blur else None
    counts = (state for frame, state in enumerate(_counts(run, boxes, counter)) if wanted[frame])

    progress.begin("Rendering", int(wanted.sum()))
    with (
        VideoWriter(draft, replay.footage.shape, settings.video) as writer,
        Worker("writer") as worker,
        read_ahead(_wanted_frames(run, replay, wanted, settings.video.sound)) as clean,
        closing(blur.apply(clean)) if blur else nullcontext(clean) as frames,
    ):
        for row, picture in frames:
            tracks = row.tracks
            if excluded and tracks:
                tracks = tuple(compress(tracks, ~are_excluded(np.array([t.box for t in tracks]), excluded)))
            overlay.draw(picture, tracks, next(counts))
            worker.do(partial(writer.write, picture))
            progress.advance()
    return Rendered(int(wanted.sum()), blur.covered_whole if blur else 0)


def _counts(run: Run, boxes: Boxes, counter: Counter) -> Iterator[Counts]:
    """The running counts at every frame, so that they take in what happens in those that are left out."""
    leavers, ends = boxes.leavers(), np.searchsorted(boxes.frame, np.arange(run.frame_count + 1))
    for frame, time in enumerate(run.times.tolist()):
        if frame in run.gaps:
            counter.finish()
        if counter.lines or counter.zones:
            here = boxes[ends[frame] : ends[frame + 1]]
            ids, (x, y), heights = here.id.tolist(), here.feet.T.tolist(), here.box[:, 3].tolist()
            counter.advance(time, zip(ids, x, y, heights, map(run.label_of, ids), strict=True))
            counter.end(Event("track_ended", time, {"track": track}) for track in leavers.get(frame, ()))
        yield counter.counts


def _near(times: Floats, spans: Floats, seconds: float) -> Flags:
    """Which of the times are within `seconds` of one of the (n, 2) starts and ends."""
    starts, ends = np.sort(spans, axis=0).T
    seconds += 0.001  # the spans are to the millisecond
    near: Flags = np.searchsorted(ends, times - seconds) < np.searchsorted(starts, times + seconds, "right")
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
