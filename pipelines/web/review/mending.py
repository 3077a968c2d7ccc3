"""The gestures that mend an outline, and the corrections that they come to."""

from collections.abc import Generator
from contextlib import closing
from itertools import groupby

import numpy as np

from pipelines.errors import Failure
from pipelines.formats.corrections import Draw, Step
from pipelines.formats.reader import Run
from pipelines.web.review.gestures import Mending, Paint
from pipelines.web.review.job import Job
from pipelines.web.review.reel import Reel
from pipelines.web.review.trails import track_in
from tracker.following.mending import Carrier, outlined, painted
from tracker.raster import fill
from tracker.results import Track


def mend(gesture: Mending, run: Run, reel: Reel | None, job: Job) -> Step:
    """Without the footage, only the one frame is mended."""
    frame, size = gesture.frame, run.segment_at(gesture.frame).manifest.size
    before, scale = track_in(run, gesture.track, frame), np.divide(size, run.size)
    if isinstance(gesture, Paint):
        after = painted(
            before, size, np.multiply(gesture.stroke, scale), gesture.radius * scale[0], inside=gesture.inside
        )
    else:
        after = outlined(before, size, [np.multiply(ring, scale) for ring in gesture.outline])
    if np.array_equal(fill(before.outline, size), fill(after.outline, size)):
        raise Failure(f"that leaves the outline of track {before.id} as it is")
    rows = {frame: after}
    if reel and frame >= reel.first:
        ways = (reel.onward(frame, forward=forward) for forward in (True, False))
        job.work_through([_carry(reel, frames, before, rows) for frames in ways])
    runs = ([at for _, at in alike] for _, alike in groupby(enumerate(sorted(rows)), lambda n: n[1] - n[0]))
    return Step(
        tuple(Draw.of(before.id, frames[0], map(rows.__getitem__, frames)) for frames in runs), "mend"
    )


def _carry(reel: Reel, frames: range, before: Track, rows: dict[int, Track]) -> Generator[int]:
    run, start = reel.run, frames[0]
    with closing(reel.read(frames, lambda whole: whole, run.size[0] * run.size[1])) as pictures:
        carrier = Carrier(next(pictures), before, rows[start])
        for frame, picture in zip(frames[1:], pictures, strict=True):
            (row,) = run.rows(frame, frame + 1)
            track = next((track for track in row.tracks if track.id == before.id), None)
            if track is None or carrier.is_done:
                return
            if mended := carrier.carry(picture, abs(float(run.times[frame] - run.times[start])), track):
                rows[frame] = mended
            yield frame
