"""Run folders whose tracks are staged, so that the review's tests don't depend on the tracker."""

from contextlib import closing, contextmanager
from datetime import UTC, datetime

import numpy as np

from pipelines.formats.manifest import Manifest, Source
from pipelines.formats.reader import open_run
from pipelines.formats.writer import RunWriter
from pipelines.web.review.desk import Desk
from pipelines.web.review.pictures import Pictures
from pipelines.web.review.routes import review_routes
from pipelines.web.server import Server
from tracker.results import Moment, Track

SIZE = 640, 360


def walk(track_id, *waypoints, hidden=(0, 0)):
    """A function of time that gives the track. Waypoints are a time and the feet's x and y."""
    times, xs, ys = np.transpose(waypoints)

    def at(time):
        if not times[0] <= time < times[-1]:
            return None
        x, y = np.interp(time, times, xs), np.interp(time, times, ys)
        if hidden[0] <= time < hidden[1]:
            return Track(track_id, (x - 15, y - 80, 30, 80), (), 0.3, "occluded")
        ring = np.array([(x, y - 80), (x + 15, y - 55), (x + 8, y), (x - 8, y), (x - 15, y - 55)])
        return Track(track_id, (x - 15, y - 80, 30, 80), (ring,), 0.9)

    return at


def stage(folder, walks=(), times=None, source=None, overwrite=False, **facts):
    """Write a run, by default ten seconds at 10 fps whose footage is gone, and open it."""
    sources = (Source.of(source) if source else Source(str(folder.parent / "gone.mp4"), "0:0"),)
    with RunWriter(folder, Manifest(**{"sources": sources, "size": SIZE, **facts}), overwrite) as writer:
        for time in np.arange(100) / 10 if times is None else times:
            writer.write(Moment(time, tuple(track for at in walks if (track := at(time)))))
        writer.finish()
    return open_run(folder)


def stage_live(folder, walks=()):
    """Write a live folder of two segments of five seconds, and return their folders."""
    segments = [folder / "2026-03-14T09-30-00Z", folder / "2026-03-14T09-30-05Z"]
    start = datetime(2026, 3, 14, 9, 30, tzinfo=UTC)
    for segment, times in zip(segments, np.arange(100).reshape(2, 50) / 10, strict=True):
        stage(segment, walks, times, live=True, start_clock=start)
    return segments


@contextmanager
def served(folder, port=0):
    run = open_run(folder)
    with (
        closing(Pictures(run)) as pictures,
        Server(review_routes(Desk(run, pictures.note), pictures), port=port) as server,
    ):
        yield server.url
