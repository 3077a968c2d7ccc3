"""Several cameras watched side by side, from the first connection to the last closed file."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import closing

from msgspec.structs import replace

from pipelines.config.bundled import bundled
from pipelines.config.settings import Settings
from pipelines.drawing.overlay import Overlay
from pipelines.errors import Failure
from pipelines.footage.timeline import Footage
from pipelines.live.connection import LONGEST_ATTEMPT
from pipelines.live.watcher import Watcher
from pipelines.runtime.loading import loading_tracker
from pipelines.stream.phrases import by_label, plural
from pipelines.stream.tracking import Stream

log = logging.getLogger(__name__)

_TICK = 0.1
_LAST_DELIVERIES = 3.0
"""Seconds for which the alerts that still wait may hold up the end."""
_WARMING_FRAMES = 40
"""How many frames with someone in view it takes to have called every kernel."""


def watch(watchers: Sequence[Watcher], stop: threading.Event, duration: float | None = None) -> None:
    """Run until `stop` is set, `duration` has passed or no camera is left. Raises if any of them failed."""
    try:
        for watcher in watchers:
            watcher.notifier.start()
            watcher.start()
        # A lone camera's wrong password ends the command, so it is worth the wait. Several wait for no one.
        watchers[0].settled.wait(LONGEST_ATTEMPT + 1 if len(watchers) == 1 else 0)
        for settings in {w.camera.settings.refine: w.camera.settings for w in watchers}.values():
            if any(watcher.monitor.state != "failed" for watcher in watchers):
                warm_up(settings, stop)
        for watcher in watchers:
            watcher.feed.begin()
        deadline = time.monotonic() + (float("inf") if duration is None else duration)
        while time.monotonic() < deadline and any(w.is_alive() for w in watchers) and not stop.wait(_TICK):
            for watcher in watchers:
                watcher.notifier.tell(watcher.monitor.readings())
        was_interrupted = stop.is_set()
    finally:
        stop.set()
        for watcher in watchers:
            watcher.feed.stop()
        for watcher in watchers:
            watcher.join()
        patience = time.monotonic() + 0.5
        for watcher in watchers:
            watcher.feed.join(patience - time.monotonic())
        patience = time.monotonic() + _LAST_DELIVERIES
        for watcher in watchers:
            watcher.notifier.close(patience)
    _conclude(watchers, was_interrupted)


def warm_up(settings: Settings, stop: threading.Event) -> None:
    """Track the start of the sample, so that no camera waits for the compiler when someone first appears."""
    with loading_tracker(log.info):
        sample = Footage([bundled("videos") / "sample.mp4"])
    stream = Stream(replace(settings, lines={}, zones={}, exclude=(), alerts={}), sample.size, online=True)
    overlay = Overlay(sample.size, settings.video)
    busy_frames = 0
    with closing(sample.pictures()) as pictures:
        for picture in pictures:
            [result] = stream.push(picture)
            overlay.draw(picture, result.moment.tracks)
            busy_frames += bool(result.moment.tracks)
            if busy_frames == _WARMING_FRAMES or stop.is_set():
                break
    stream.tracker.background_image()


def _conclude(watchers: Sequence[Watcher], was_interrupted: bool) -> None:
    problems = []
    for monitor in (watcher.monitor for watcher in watchers):
        if monitor.frames:
            figures = plural(monitor.frames, "frame"), monitor.dropped, plural(monitor.tracks, "track")
            log.info("%s: %s tracked, %d dropped, %s (%s)", monitor.name, *figures, by_label(monitor.labels))
        for doubt in monitor.doubts.values():
            log.warning("%s: %s", monitor.name, doubt)
        if monitor.state == "failed":
            problems.append(f"{monitor.name}: {monitor.problem}")
    if not problems and not was_interrupted and not any(watcher.monitor.frames for watcher in watchers):
        problems = [f"{w.monitor.name}: {w.monitor.problem or 'no picture came'}" for w in watchers]
    if problems:
        raise Failure("; ".join(problems))
