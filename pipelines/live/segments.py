"""A recording without end, cut into run folders."""

import time
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, Self

import msgspec

from pipelines.drawing.overlay import Overlay
from pipelines.drawing.writer import VideoShape
from pipelines.footage.files import ASSUMED_RATE
from pipelines.footage.picture import Picture
from pipelines.formats import layout
from pipelines.formats.manifest import Manifest, Source
from pipelines.live.cameras import Camera
from pipelines.live.cuts import Cut, Cutter
from pipelines.live.feeds import Feed
from pipelines.live.folder import LiveFolder
from pipelines.live.scene import Scene
from pipelines.live.tape import TICKS
from pipelines.runtime.threads import Worker
from pipelines.stream.health import RecentHealth
from pipelines.stream.recording import Recording
from pipelines.stream.tracking import Result, Stream
from tracker.results import Event

_PRUNING_SECONDS = 600.0
_SCENE_SECONDS = 5.0
"""When a segment's picture of the empty scene is first saved, so that it can be reviewed while it grows."""


class Segments:
    """Writes to the newest segment, in which times count from its first picture.

    Finishing a segment and deleting old ones happen on another thread, so that no picture waits for them.
    """

    def __init__(
        self, camera: Camera, folder: LiveFolder, feed: Feed, cutter: Cutter, health: RecentHealth
    ) -> None:
        self._camera, self._folder, self._feed, self._cutter = camera, folder, feed, cutter
        self._health = health
        self._original: Cut | None = None
        self._recording: Recording | None = None
        self._origin = self._latest = self._pruned = time.monotonic()
        self._early_events: list[tuple[Event, datetime]] = []
        folder.prune()  # a full disk may be why we were restarted
        self._janitor = Worker("janitor")

    @property
    def is_open(self) -> bool:
        return self._recording is not None

    @property
    def path(self) -> Path:
        assert self._recording is not None
        return self._recording.folder

    def is_over(self, now: float) -> bool:
        """A file holds one encoding, so a camera that comes back with another begins a new segment."""
        if self._original is not None and self._original.playback.is_over:
            return True
        return self.is_open and now - self._origin >= self._camera.settings.live.segment_seconds

    def begin(self, stream: Stream, scene: Scene, first: Picture, clock: datetime) -> None:
        settings, feed, place = scene.settings, self._feed, self._folder.new_segment(clock)
        playback = feed.tape.play(first.time) if settings.live.record == "original" else None
        manifest = Manifest(
            sources=(Source(self._camera.source.shown),),
            size=first.size,
            frame_rate=float(feed.rate) if feed.rate else None,
            start_clock=clock,
            live=True,
            segment_name=place.name,
            steady_start=round(self._folder.clock.read(first.time), 6),
            boot=self._folder.clock.boot,
            original_lead=round(first.time - playback.origin / TICKS, 6) if playback else None,
            review_taken=scene.review,
            online=True,
            settings=msgspec.to_builtins(settings),
        )
        if settings.live.record == "annotated":
            shape = VideoShape(first.size, feed.rate or ASSUMED_RATE, feed.aspect)
            overlay = Overlay(first.size, settings.video, stream.counter)
            self._recording = Recording(place, manifest, overlay=overlay, video=(shape, settings.video))
        else:
            self._recording = Recording(place, manifest)
        self._original = self._cutter.begin(place, layout.ORIGINAL, playback) if playback else None
        self._stream, self._origin, self._scene_is_saved = stream, first.time, False
        while self._early_events:
            self._recording.write_event(*self._early_events.pop(0))

    def write(self, result: Result, damaged: bool) -> tuple[Event, ...]:
        """Returns the result's events as they were written."""
        assert self._recording is not None
        self._latest = result.moment.time
        events = tuple(_shifted(event, self._origin) for event in result.moment.events)
        moment = replace(result.moment, time=result.moment.time - self._origin, events=events)
        self._recording.write(replace(result, moment=moment))
        self._recording.manifest.frames_damaged += damaged
        if moment.time >= _SCENE_SECONDS and not self._scene_is_saved:
            self._save_scene(self._recording)
            self._scene_is_saved = True
        return events

    def write_event(self, event: Event, clock: datetime) -> Event:
        """Returns it as it was written. One from before a segment's first picture has the time 0."""
        if self._recording is None:
            event = _shifted(event, origin=event.time)
            self._early_events.append((event, clock))
        else:
            event = _shifted(event, self._origin)
            self._recording.write_event(event, clock)
        return event

    def count_drops(self, dropped: int) -> None:
        if self._recording is not None:
            self._recording.manifest.frames_dropped += dropped

    def end(self) -> None:
        """Finish the open segment, if there is one."""
        if (recording := self._recording) is not None:
            self._save_scene(recording)
            if self._original is not None:
                self._original.until, self._original = self._latest, None
            self._janitor.do(partial(_finish, recording))
            self._recording, self._pruned = None, -_PRUNING_SECONDS

    def tidy(self) -> None:
        """Apply the caps after each segment, and now and then in between."""
        if time.monotonic() - self._pruned >= _PRUNING_SECONDS:
            self._pruned = time.monotonic()
            self._janitor.do(partial(self._folder.prune, self._recording.folder if self._recording else None))

    def _save_scene(self, recording: Recording) -> None:
        recording.manifest.health = self._health.of_segment(self._origin)
        recording.manifest.remarks = list(recording.manifest.doubts.values())
        recording.save_scene(self._stream.tracker)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        """A segment that was not ended is closed as unfinished."""
        with self._janitor:
            if self._recording is not None:
                self._recording.__exit__(*failure)


def _shifted(event: Event, origin: float) -> Event:
    details = dict(event.details)
    if "last_seen" in details:
        details["last_seen"] = round(float(details["last_seen"]) - origin, 6)
    return Event(event.kind, max(event.time - origin, 0.0), details)


def _finish(recording: Recording) -> None:
    with recording:
        recording.finish()
