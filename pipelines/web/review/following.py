"""The gestures that follow someone through the footage, and the corrections that they come to."""

import math
from collections.abc import Generator
from contextlib import closing

import numpy as np
from msgspec.structs import replace

from pipelines.errors import Failure
from pipelines.formats.corrections import NEW, Draw, Edit, Erase, Merge, Step, checked_label, edits_of
from pipelines.formats.reader import Run
from pipelines.web.review.gestures import Add, Extend, Following, Place, Restart
from pipelines.web.review.job import Job
from pipelines.web.review.reel import Reel
from pipelines.web.review.trails import Trail, Trails, track_in
from tracker.following.bridge import bridged
from tracker.following.course import Course
from tracker.following.stage import Stage
from tracker.results import Box, Track

SMALLEST_SIDE = 4
"""Of a box that is drawn, in pixels."""
DETAIL = 32
"""Someone of fewer working pixels than this is followed on a finer picture, of at most:"""
MOST_PIXELS = 2_100_000

_DRAWING = "add", "place"


class _Way:
    """A course through the footage in one direction."""

    def __init__(self, gesture: Following, reel: Reel, trails: Trails, *, forward: bool) -> None:
        self._reel, self._trails = reel, trails
        frame, start = _start_of(gesture, reel, trails)
        self.frames, self._goal, regardless = reel.onward(frame, forward=forward), None, True
        if isinstance(gesture, Place):
            # What is known stays: a box that was drawn before, or where the track is seen again.
            trail = trails[gesture.track]
            regardless = frame not in trail.frames
            known = trail.frames.tolist() if regardless else _drawn_frames(reel.run, trail)
            if ahead := [self.frames.index(one) for one in known if one in self.frames[1:]]:
                self.frames = self.frames[: min(ahead) + 1]
                self._goal = tuple(trail.boxes_in(np.array(self.frames[-1:]))[0].tolist())
        self._stage = _stage_for(start.box, reel, frame)
        self.course = Course(self._stage, start, regardless=regardless)

    def follow(self) -> Generator[int]:
        with closing(self._reel.shots(self.frames, self._stage, self._trails)) as shots:
            for frame, shot in zip(self.frames, shots, strict=True):
                self.course.add(shot)
                yield frame
                if self.course.ending:
                    return

    def rows(self, *, is_stopped: bool) -> dict[int, Track]:
        tracks = self.course.tracks()
        if self._goal and not is_stopped and self.course.ending not in ("agreed", "met"):
            times = self._reel.run.elapsed[self.frames]
            tracks = bridged(tracks, np.abs(times - times[0]), self._goal)
        return dict(zip(self.frames, tracks, strict=False))


def follow(gesture: Following, reel: Reel, trails: Trails, job: Job) -> Step:
    frame, start = _start_of(gesture, reel, trails)
    directions = (True, False) if isinstance(gesture, Add | Place) else (gesture.forward,)
    ways = [_Way(gesture, reel, trails, forward=forward) for forward in directions]
    job.work_through([way.follow() for way in ways])
    rows = {at: row for way in ways for at, row in way.rows(is_stopped=job.is_stopped).items()}
    if isinstance(gesture, Extend | Restart):
        del rows[frame]
    met = [way.course.met for way in ways if way.course.met]
    edits: list[Edit] = []
    if rows:
        edits.append(Draw.of(start.id, min(rows), (rows[at] for at in sorted(rows)), start.label))
    kept = set(rows) | (trails[start.id].observed_frames() if start.id != NEW else set())
    if isinstance(gesture, Restart) and not job.is_stopped:
        old, reached = trails[start.id], [frame, *rows]
        stale = range(max(reached) + 1, old.last + 1) if gesture.forward else range(old.first, min(reached))
        edits += [Erase(start.id, stale.start, len(stale))] if stale else []
        kept.difference_update(stale)
    edits += _merges(start.id, kept, met, trails)
    if not edits:
        raise Failure(f"track {start.id} could not be followed any further from frame {frame}")
    return Step(tuple(edits), name=type(gesture).__name__.lower())


def _start_of(gesture: Following, reel: Reel, trails: Trails) -> tuple[int, Track]:
    run = reel.run
    if isinstance(gesture, Add):
        run.segment_at(gesture.frame)
        box = _checked(gesture.box, run.size)
        return gesture.frame, Track(NEW, box, (), 1.0, label=checked_label(gesture.label))
    trail = trails.named(gesture.track)
    if isinstance(gesture, Place):
        run.segment_at(gesture.frame)
        box = _checked(gesture.box, run.size)
        return gesture.frame, Track(trail.id, box, (), 1.0, label=trail.label)
    if isinstance(gesture, Restart):
        return gesture.frame, track_in(run, trail.id, gesture.frame)
    # Where the tracker lost someone, its outline is no guide to their shape.
    frame = int(trail.frames[-1 if gesture.forward else 0])
    return frame, replace(track_in(run, trail.id, frame), outline=())


def _stage_for(box: Box, reel: Reel, frame: int) -> Stage:
    usual, (width, height) = reel.stage(frame).canvas, reel.run.size
    factor = max(min(usual.factor, int(max(box[2:]) / DETAIL)), 1)
    pixels = max(min(math.ceil(width * height / factor**2), MOST_PIXELS), usual.width * usual.height)
    return reel.stage(frame, exclude=(), working_pixels=pixels)  # what the user points at is wanted anywhere


def _drawn_frames(run: Run, trail: Trail) -> list[int]:
    """Those in which a track still has a box that the user drew, under whatever id."""
    steps = [
        run.on_timeline(one) for one in run.corrections if isinstance(one, Step) and one.name in _DRAWING
    ]
    draws = (edit for edit in edits_of(steps) if isinstance(edit, Draw))
    drawn = (
        (at, row.box) for draw in draws for at, row in enumerate(draw.rows, draw.frame) if row.confidence == 1
    )
    return [
        at
        for at, box in drawn
        if at in trail.frames and np.allclose(trail.boxes_in(np.array([at])), box, atol=0.1)
    ]


def _checked(box: Box, size: tuple[int, int]) -> Box:
    left, top, width, height = box
    shown = min(left + width, size[0]) - max(left, 0), min(top + height, size[1]) - max(top, 0)
    if min(shown) < SMALLEST_SIDE or max(width / size[0], height / size[1]) > 3:
        raise Failure(f"drag a box round them, with at least {SMALLEST_SIDE} pixels a side in the picture")
    return box


def _merges(track: int, frames: set[int], met: list[int], trails: Trails) -> list[Merge]:
    """Join the tracks that were met, unless one is seen elsewhere meanwhile. The oldest id stays."""
    joined = [track]
    for other in dict.fromkeys(met):
        if frames.isdisjoint(theirs := trails[other].observed_frames()):
            frames, joined = frames | theirs, [*joined, other]
    into = min(joined, key=lambda one: math.inf if one == NEW else trails[one].first)
    return [Merge(one, into) for one in joined if one != into]
