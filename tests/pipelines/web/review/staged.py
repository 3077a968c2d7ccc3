"""Run folders whose tracks are staged, so that the review's tests don't depend on the tracker."""

from contextlib import contextmanager
from datetime import UTC, datetime

import cv2
import numpy as np
from msgspec.structs import replace

from benchmarks.scenes import Scene
from pipelines.formats.manifest import Manifest, Source
from pipelines.formats.reader import open_run
from pipelines.formats.writer import RunWriter
from pipelines.web.review.routes import serving
from pipelines.web.review.trails import track_in
from tests.following import box_iou
from tracker.raster import fill, trace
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
    with serving(open_run(folder), port=port) as server:
        yield server.url


class Film:
    """Rendered footage, and runs of it that have only some of the truth."""

    def __init__(self, folder, *movers, seconds=6):
        scene = Scene(movers, size=SIZE, seconds=seconds)
        self.shots, self.video, self.backdrop = list(scene), scene.write(folder / "film.mp4"), scene.backdrop

    def track(self, track_id, person, frames=range(10**6), alter=lambda track: track):
        def at(time):
            shot = self.shots[frame := round(time * 10)]
            if frame in frames and person in shot.boxes:
                return alter(Track(track_id, shot.boxes[person], trace(shot.labels == person), 0.9))
            return None

        return at

    def stage(self, folder, *tracks, scene=None):
        run = stage(folder, tracks, [shot.time for shot in self.shots], self.video)
        cv2.imwrite(str(folder / "scene.jpg"), self.backdrop if scene is None else scene)
        return run

    def frames_on(self, person, run, track):
        """Those in which a track's box is on a person."""
        boxes = open_run(run.folder).boxes_of(track)
        return {
            frame
            for frame, box in zip(boxes.frame.tolist(), boxes.box, strict=True)
            if box_iou(box, self.shots[frame].boxes.get(person, (0, 0, 1, 1))) > 0.5
        }

    def outline_iou(self, person, run, track, frame):
        ours, true = (
            fill(track_in(open_run(run.folder), track, frame).outline, SIZE),
            self.shots[frame].labels == person,
        )
        return (ours & true).sum() / (ours | true).sum()


def without_legs(track):
    left, top, width, height = track.box
    mask = fill(track.outline, SIZE)
    mask[round(top + 0.65 * height) :] = False
    return replace(track, box=(left, top, width, 0.65 * height), outline=trace(mask))
