"""A run under review: what the page asks about it, and what the page changes."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np

from pipelines.errors import Failure
from pipelines.footage.wall_clock import localised
from pipelines.formats.corrections import Correction, Split
from pipelines.formats.layout import SCENE_FILE
from pipelines.formats.reader import Run
from pipelines.formats.rows import StoredTrack
from pipelines.formats.scene_file import save_scene, scene_of
from pipelines.web.review.doubts import Doubt, find_doubts
from pipelines.web.review.trails import Trail, trails_of
from pipelines.web.shapes import Shape, scene_from, shapes_of
from tracker.arrays import Floats
from tracker.results import Track

Answer: TypeAlias = dict[str, Any]


class Desk:
    """Not for several threads at once."""

    def __init__(self, run: Run, picture_note: str | None = None) -> None:
        if not run.frame_count:
            raise Failure(f"{run.folder} has no frames to review")
        self._run = run
        self._picture_note = picture_note

    def admit(self, identity: str | None) -> None:
        """Refuse a page that shows another run, and any page once the folder holds another."""
        if identity != self._run.identity:
            raise Failure(
                "This page shows another run than the one now served here, so nothing was done: reload it"
            )
        self.check_unchanged()

    def check_unchanged(self) -> None:
        try:
            self._run.check_unchanged()
        except Failure as failure:
            raise Failure(f"{failure.message}, so nothing was done: start snaketrack review again") from None

    def summary(self) -> Answer:
        run = self._run
        steps = np.diff(run.times)
        steps = steps[steps > 0]
        notes = [self._picture_note] if self._picture_note else []
        if not run.finished:
            notes.append(f"The run is unfinished: these are the {run.frame_count:,} frames stored so far.")
        notes += [f"A correction was left out: {reason}." for reason in run.misfits[:3]]
        return {
            "identity": run.identity,
            "folder": str(run.folder),
            "scenePath": str(run.folder / SCENE_FILE),
            "size": run.size,
            "frameCount": run.frame_count,
            "frameRate": 1 / float(np.median(steps)) if len(steps) else 1,
            "notes": notes,
        }

    def frame(self, frame: int) -> Answer:
        segment = self._run.segment_at(frame)
        (row,) = self._run.rows(frame, frame + 1)
        clock = row.clock and localised(row.clock).isoformat(" ", "seconds")
        tracks = [_scaled(track, np.divide(self._run.size, segment.manifest.size)) for track in row.tracks]
        return {"frame": frame, "time": row.time, "clock": clock, "tracks": tracks}

    def tracks(self) -> Answer:
        return {
            "tracks": [_bar(trail, self._run.label_of(trail.id)) for trail in self._trails.values()],
            "corrections": [self._run.on_timeline(correction) for correction in self._run.corrections],
        }

    def doubt_search(self) -> Callable[[], list[Doubt]]:
        """The search for doubtful moments as the run now stands. It may be left to another thread."""
        run = self._run
        parted = {(edit.track, edit.into) for edit in run.corrections if isinstance(edit, Split)}
        search = partial(
            find_doubts, run.at_one_size(run.boxes()), self._trails, run.elapsed, run.size, parted
        )
        # Searched with the gaps put back in, or someone would be suggested as the person of hours before.
        return lambda: [replace(doubt, time=float(run.times[doubt.frame])) for doubt in search()]

    def correct(self, correction: Correction) -> Answer:
        return self._change(partial(self._run.correct, correction))

    def undo(self) -> Answer:
        return self._change(self._run.undo)

    def shapes(self) -> list[Shape]:
        return shapes_of(scene_of(self._run))

    def reshape(self, before: list[Shape], after: list[Shape]) -> list[Shape]:
        if before != self.shapes():
            raise Failure(f"{SCENE_FILE} was changed elsewhere. This is what it holds now: try again")
        save_scene(self._run, scene_from(after, before))
        return self.shapes()

    @cached_property
    def _trails(self) -> dict[int, Trail]:
        return trails_of(self._run.at_one_size(self._run.boxes()), self._run.elapsed)

    def _change(self, change: Callable[[], Correction]) -> Answer:
        self.__dict__.pop("_trails", None)  # even a refusal may bring in another window's corrections
        changed = self._run.on_timeline(change())
        return {**self.tracks(), "changed": changed}


def _scaled(track: Track, scale: Floats) -> StoredTrack:
    """The page has one size, and a camera's older segments may have another."""
    box, rings = (np.tile(scale, 2) * track.box).tolist(), [(ring * scale).tolist() for ring in track.outline]
    return StoredTrack(
        id=track.id, box=box, confidence=track.confidence, state=track.state, label=track.label, outline=rings
    )


def _bar(trail: Trail, label: str) -> Answer:
    return {
        "id": trail.id,
        "label": label,
        "first": trail.first,
        "last": trail.last,
        "hidden": trail.hidden(),
        "ends": trail.boxes[[0, -1]].round().tolist(),
    }
