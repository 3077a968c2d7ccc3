"""A run's clean footage, read from any frame, forward or backward."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from pipelines.config.loading import restore_settings
from pipelines.errors import Failure
from pipelines.formats.empty_scene import saved_scene
from pipelines.formats.reader import Run
from pipelines.formats.replay import Replay
from pipelines.runtime.threads import read_ahead
from pipelines.web.review.trails import Trails
from tracker.following.stage import Shot, Stage
from tracker.frame import Frame

Kept = TypeVar("Kept")

FIRST_CHUNK = 32
"""Frames. Each chunk is twice as long as the last, since each costs a seek, up to:"""
CHUNK_PIXELS = 100_000_000
LONGEST_STEP = 5.0
"""Seconds between frames, beyond which the footage has a break."""


class Reel:
    """It only reads the run's frames and times, which never change, so any thread may use it."""

    def __init__(self, run: Run, replay: Replay) -> None:
        self.run, self._replay = run, replay
        resized = [part for part in run.segments if part.manifest.size != run.size]
        self.first = max((part.first_frame + part.frame_count for part in resized), default=0)
        """From here on, the pictures have the run's size."""
        breaks = np.flatnonzero(np.diff(run.elapsed) > LONGEST_STEP) + 1
        self._cuts = np.unique([0, self.first, *breaks, *run.gaps, run.frame_count])

    def onward(self, frame: int, *, forward: bool) -> range:
        """The frames from this one to a break in the footage, or its end."""
        if frame < self.first:
            name = self.run.segment_at(frame).folder.name
            raise Failure(f"the camera's picture had another size then: review the segment {name} by itself")
        after = int(self._cuts.searchsorted(frame, "right"))
        return range(frame, self._cuts[after]) if forward else range(frame, self._cuts[after - 1] - 1, -1)

    def stage(self, frame: int, **changes: object) -> Stage:
        """With the settings that the frame was tracked with, any `changes`, and what was learned there."""
        segment = self.run.segment_at(frame)
        settings = restore_settings(segment.manifest.settings)
        heights = segment.manifest.learned.get("heights") or settings.scale.heights
        scale = replace(settings.scale, heights=tuple(map(tuple, heights)))
        scene = saved_scene(segment.folder)
        fits = scene is not None and scene.shape[1::-1] == self.run.size
        return Stage(replace(settings, scale=scale, **changes), self.run.size, scene if fits else None)

    def shots(self, frames: range, stage: Stage, trails: Trails) -> Generator[Shot]:
        times, pixels = self.run.elapsed, stage.canvas.width * stage.canvas.height
        with read_ahead(self.read(frames, stage.canvas.fit, pixels)) as pictures:
            for frame, picture, tracks in zip(frames, pictures, trails.in_each(frames), strict=False):
                yield Shot(abs(float(times[frame] - times[frames[0]])), picture, *tracks)

    def read(self, frames: range, keep: Callable[[Frame], Kept], pixels: int) -> Generator[Kept]:
        """What is to `keep` of each frame, which has so many `pixels`. Going backward, a chunk is held."""
        if frames.step > 0:
            with closing(self._replay.pictures(frames.start, frames.stop)) as pictures:
                yield from (keep(one.frame) for n, one in enumerate(pictures) if n % frames.step == 0)
            return
        length = FIRST_CHUNK
        while frames:
            length = max(min(length, CHUNK_PIXELS // pixels), 1)
            chunk, frames, length = frames[:length], frames[length:], 2 * length
            held = list(self.read(chunk[::-1], keep, pixels))
            while held:
                yield held.pop()
