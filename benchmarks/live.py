"""Live cameras: the time from arrival to result, four busy cameras or many quiet ones, and memory.

    python -m benchmarks.live [latency] [cameras] [site] [memory] [--seconds N] [--frames N]

The cameras are mediamtx and ffmpeg on this machine, which share the two cores.
"""

import argparse
import json
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np
import psutil

from benchmarks.cameras import RtspServer, as_camera_clip
from benchmarks.clips import cached
from benchmarks.data import MissingError
from benchmarks.scenes import Scene, Walker, crowd
from benchmarks.sequences import sequence
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK, measure, run
from pipelines.config.settings import Settings
from pipelines.footage.picture import Picture, Size
from pipelines.formats.reader import Run, open_run
from pipelines.live.cameras import Camera, load_cameras
from pipelines.live.feeds import Feed, feed_for
from pipelines.live.monitor import Latest, Monitor
from pipelines.live.session import watch
from pipelines.live.source import Source
from pipelines.live.watcher import Outputs, Watcher

FPS = 25
_VISITOR = Walker((3, -0.05, 0.75), (9, 1.05, 0.75))


def footage(size: Size) -> Iterator[tuple[str, Path]]:
    """Clips as a camera would send them. The real one is left out where the data is absent."""
    scene = Scene(crowd(6, seconds=10), size=size, fps=FPS, seconds=10)
    yield "rendered, 6 people", cached(("camera", size), lambda path: as_camera_clip(scene, path))
    with suppress(MissingError):
        command = ["ffmpeg", "-nostdin", "-v", "error", "-y", "-i", sequence("adl-rundle-6").video, "-an"]
        command += ["-vf", f"fps={FPS},scale={size[0]}:{size[1]}"]
        command += ["-preset", "veryfast", "-bf", 0, "-g", 2 * FPS]
        yield "adl-rundle-6", cached(command, lambda path: run([*command, path]))


class Stopwatch(Monitor):
    """Keeps each picture's lag."""

    def __init__(self) -> None:
        super().__init__("benchmark", stall_seconds=4)
        self.lags: list[float] = []

    def note_result(self, latest: Latest, lag: float) -> None:
        super().note_result(latest, lag)
        self.lags.append(lag)


def latency(scratch: Path, seconds: float) -> str:
    rows = []
    for name, clip in footage((1920, 1080)):
        with RtspServer(clip, scratch) as server:
            server.start()
            [camera], stop = load_cameras(server.url()), threading.Event()
            feed = feed_for(camera.source, camera.settings)
            watcher = Watcher(camera, feed, Outputs(scratch / "latency" / name), stop)
            watcher.monitor = clock = Stopwatch()
            watch([watcher], stop, seconds)
        figures = np.percentile(clock.lags, [50, 95])
        rows.append([name, clock.frames, clock.dropped, *(f"{1000 * figure:.1f}" for figure in figures)])
    delays = "to result, median ms", "95%, ms"
    return table(["1080p over RTSP", "frames", "dropped", *delays], rows)


def cameras(scratch: Path, seconds: float) -> str:
    rows, paths = [], ["a", "b", "c", "d"]
    for name, clip in footage((1280, 720)):
        folder, listing = scratch / "cameras" / name, scratch / "cameras.yaml"
        with RtspServer(dict.fromkeys(paths, clip), scratch) as server:
            server.start()
            listing.write_text(
                json.dumps({"cameras": {path: {"source": server.url(path)} for path in paths}})
            )
            cost = measure([*SNAKETRACK, "live", listing, "-o", folder, "--port", 0, "--duration", seconds])
        manifests = [segment.manifest for path in paths for segment in open_run(folder / path).segments]
        frames, dropped = sum(m.frames_read for m in manifests), sum(m.frames_dropped for m in manifests)
        rows.append(
            [name, frames, dropped, f"{cost.cpu_seconds / cost.seconds:.2f}", f"{cost.megabytes:.0f}"]
        )
    return table(["Four cameras, 720p at 25 fps", "frames", "dropped", "cores used", "MB"], rows)


def site(scratch: Path, seconds: float) -> str:
    """Two cameras see people all the time and one a walker now and then. The rest see only noise."""
    busy, visited, empty = (
        cached(("site", name), lambda path, cast=cast: as_camera_clip(_site_scene(cast), path))
        for name, cast in {"busy": crowd(4, seconds=10), "visited": [_VISITOR], "empty": []}.items()
    )
    rule = {
        "zones": {"all": [[0, 0], [1280, 0], [1280, 720], [0, 720]]},
        "alerts": {"arrival": {"zone": "all"}},
    }
    rows = []
    for count in (8, 16):
        clips = {f"camera-{n}": clip for n, clip in enumerate([busy, busy, visited, *[empty] * (count - 3)])}
        folder, listing = scratch / f"site-{count}", scratch / "site.yaml"
        with RtspServer(clips, scratch) as server:
            server.start()
            sources = {name: {"source": server.url(name)} for name in clips}
            listing.write_text(json.dumps({"live": {"record": "original"}, **rule, "cameras": sources}))
            cost = measure([*SNAKETRACK, "live", listing, "-o", folder, "--port", 0, "--duration", seconds])
        runs = [open_run(folder / name) for name in clips]
        manifests = [segment.manifest for run in runs for segment in run.segments]
        frames, dropped = sum(m.frames_read for m in manifests), sum(m.frames_dropped for m in manifests)
        load = f"{cost.cpu_seconds / seconds:.2f}", f"{cost.megabytes:.0f}"
        rows.append([count, frames, dropped, *load, f"{max(_waits(runs[2]), default=np.nan):.2f}"])
    headings = "frames", "dropped", "cores, start included", "MB", "longest from walking in to tracked, s"
    return table(["720p cameras at 15 fps", *headings], rows)


def _site_scene(cast: list[Walker]) -> Scene:
    return Scene(cast, size=(1280, 720), fps=15, seconds=10)


def _waits(run: Run) -> Iterator[float]:
    """For each of the visitor's tracks: the time since their middle came into view, by how far in it is."""
    (began, start, _), (ended, end, _) = _VISITOR.waypoints
    speed, boxes = (end - start) * run.size[0] / (ended - began), run.boxes()
    firsts = (places[0] for places in boxes.by_track().values())
    return (float(boxes.feet[first, 0]) / speed for first in firsts if run.times[boxes.frame[first]] > 8)


class Parade(Feed):
    """Someone new every ten frames, sent as fast as the frames are tracked."""

    def __init__(self, camera: Camera, frames: int) -> None:
        super().__init__(camera.source, camera.settings)
        self.turn = threading.Semaphore()
        self.readings: list[tuple[int, float, float]] = []
        """The frame, the resident megabytes and the time, at each twentieth of the run."""
        self._frames = frames

    def _read(self) -> None:
        starts = [(0.5 + 0.8 * n, 0.55 + 0.13 * (n % 4)) for n in range(20)]
        walkers = [Walker((start, -0.1, y), (start + 4, 1.1, y)) for start, y in starts]
        images = [cv2.cvtColor(s.image, cv2.COLOR_BGR2YUV_I420) for s in Scene(walkers, fps=10, seconds=20)]
        self.tried.set()
        self._wanted.wait()
        began = time.monotonic()
        for number, image in enumerate(islice(cycle(images), self._frames), 1):
            self.turn.acquire()
            pixels = av.VideoFrame.from_ndarray(image.astype(np.uint8), format="yuv420p")
            self._deliver(Picture(pixels, began + number / 10), time.monotonic())
            if number % (self._frames // 20) == 0:
                self.readings.append((number, psutil.Process().memory_info().rss / 1e6, time.monotonic()))


def memory(scratch: Path, frames: int) -> str:
    lines = {"middle": ((192.0, 0.0), (192.0, 288.0))}
    camera, stop = Camera(None, Source("file", "parade", ""), Settings(lines=lines)), threading.Event()
    parade = Parade(camera, frames)

    class Pacemaker(Monitor):
        def note_result(self, latest: Latest, lag: float) -> None:
            super().note_result(latest, lag)
            parade.turn.release()

    watcher = Watcher(camera, parade, Outputs(scratch / "memory"), stop)
    watcher.monitor = Pacemaker("benchmark", stall_seconds=4)
    watch([watcher], stop)
    rows, baseline = [], parade.readings[1][1]
    for (before, _, then), (frame, megabytes, now) in (parade.readings[:2], parade.readings[-2:]):
        speed = (frame - before) / (now - then)
        rows.append(
            [f"frame {frame:,}", f"{megabytes:.1f}", f"{megabytes / baseline - 1:+.1%}", f"{speed:.0f}"]
        )
    title = (
        f"384×288, {watcher.monitor.tracks:,} tracks, {len(open_run(scratch / 'memory').segments)} segments"
    )
    return table([title, "MB", "growth", "frames a second"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="any of latency, cameras, site and memory; all by default")
    parser.add_argument("--seconds", type=float, default=30, help="how long each camera is watched")
    parser.add_argument("--frames", type=int, default=100_000, help="the length of the long run")
    given = parser.parse_args()
    # Memory goes first, so that what the others leave behind cannot hide its growth.
    parts = {
        "memory": (memory, given.frames),
        "latency": (latency, given.seconds),
        "cameras": (cameras, given.seconds),
        "site": (site, given.seconds),
    }
    if unknown := set(given.parts) - set(parts):
        parser.error(f"there is no part called {unknown.pop()}")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as scratch:
        for name, (part, length) in parts.items():
            if name in (given.parts or parts):
                print(part(Path(scratch), length), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
