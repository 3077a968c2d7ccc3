"""A run under review: what the page asks about it, and what the page changes."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import msgspec
import numpy as np

from pipelines.errors import Failure
from pipelines.footage.wall_clock import localised
from pipelines.formats.corrections import Correction, Merge, Split, edits_of
from pipelines.formats.layout import SCENE_FILE
from pipelines.formats.reader import Run, StaleError
from pipelines.formats.replay import Replay
from pipelines.formats.rows import StoredTrack
from pipelines.formats.scene_file import save_scene, scene_of
from pipelines.web.review.doubts import Doubt, Doubts
from pipelines.web.review.gestures import Gesture, Mending
from pipelines.web.review.ground import fit_of, ground_points, save_ground
from pipelines.web.review.job import Job
from pipelines.web.review.search import MotionSearch
from pipelines.web.review.seen import SeenMarks
from pipelines.web.review.trails import Trail, Trails
from pipelines.web.review.wording import describe
from pipelines.web.shapes import Shape, scene_from, shapes_of
from tracker.analytics.settings import GroundPoint
from tracker.arrays import Floats
from tracker.results import Track

if TYPE_CHECKING:
    from pipelines.web.review.reel import Reel

Answer: TypeAlias = dict[str, Any]

LISTED = 100
"""Of the moments not yet seen, and of the corrections."""


class Desk:
    """Not for several threads at once. Slow work is handed back as a function, which any thread may call."""

    def __init__(self, run: Run, replay: Replay | None = None, picture_note: str | None = None) -> None:
        if not run.frame_count:
            raise Failure(f"{run.folder} has no frames to review")
        self._run, self._replay, self._picture_note = run, replay, picture_note
        self._doubts = Doubts(run.times, run.elapsed, run.size)
        self._known_trails = Trails.of(run)
        self.seen, self.search = SeenMarks(run), MotionSearch()
        self.job: Job | None = None
        """The gesture that is being worked on. It reads the run, so until it is done nothing changes that."""

    def close(self) -> None:
        self.stop()
        self.search.close()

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
            "hasFootage": self._replay is not None,
            "notes": notes,
        }

    def status(self) -> Answer:
        """What a page asks every moment, to learn of changes made elsewhere and of work in progress."""
        self._catch_up()
        scene, search = self._run.folder / SCENE_FILE, self.search
        return {
            "state": self._run.state,
            "scene": str(scene.stat().st_mtime_ns) if scene.exists() else "",
            "span": self.job and self.job.span,
            "search": {"share": search.share, "found": len(search.found), "problem": search.problem},
        }

    def frame(self, frame: int) -> Answer:
        segment = self._run.segment_at(frame)
        (row,) = self._run.rows(frame, frame + 1)
        clock = row.clock and localised(row.clock).isoformat(" ", "seconds")
        tracks = [_scaled(track, np.divide(self._run.size, segment.manifest.size)) for track in row.tracks]
        return {"frame": frame, "time": row.time, "clock": clock, "tracks": tracks}

    def tracks(self) -> Answer:
        self._catch_up()
        return {"tracks": [_bar(trail) for trail in self._trails.values()], **self._history()}

    def doubt_search(self) -> Callable[[], list[Doubt]]:
        """The search for doubtful moments as the run now stands."""
        edits, trails, motion = edits_of(self._run.corrections), self._trails, self.search.found[:]
        parted = {(edit.track, edit.into) for edit in edits if isinstance(edit, Split)}
        return lambda: self._doubts.ranked(trails, parted, motion)

    def doubts(self) -> Callable[[], Answer]:
        """The first of them, with the state of the run that their corrections are meant for."""
        search, state, seen = self.doubt_search(), self._run.state, self.seen

        def answer() -> Answer:
            found = search()
            moments = [
                msgspec.to_builtins(doubt)
                | {"key": key, "seen": key in seen.keys, "offer": describe(doubt.fix)}
                for doubt in found[: LISTED + len(seen.keys)]
                for key in [seen.key_of(doubt.kind, doubt.frame)]
            ]
            return {"moments": moments, "total": len(found), "state": state}

        return answer

    def look_for_motion(self) -> None:
        if self._replay:
            self.search.start(
                lambda: self._reel, self._trails, exclude=scene_of(self._run).get("exclude", ())
            )

    def work_on(self, gesture: Gesture, state: str | None) -> Callable[[], Correction]:
        """The work that turns a gesture into a correction. It must be called, for it frees the desk."""
        self._check_free()
        self._catch_up()
        if state not in (None, self._run.state):
            raise StaleError("the tracks were changed elsewhere meanwhile, so nothing was done")
        if not self._replay and not isinstance(gesture, Mending):
            raise Failure("nobody can be followed without the clean footage")
        trails, job = self._trails, Job()
        self.job = job

        def work() -> Correction:
            try:
                from pipelines.web.review.following import follow
                from pipelines.web.review.mending import mend

                with self.search.resting():
                    if isinstance(gesture, Mending):
                        return mend(gesture, self._run, self._reel if self._replay else None, job)
                    return follow(gesture, self._reel, trails, job)
            finally:
                self.job = None

        return work

    def stop(self) -> None:
        """End the work on a gesture where it has come to."""
        if job := self.job:
            job.is_stopped = True

    def correct(self, correction: Correction, state: str | None = None) -> Answer:
        return self._change(lambda: self._run.correct(correction, state))

    def undo(self, state: str | None = None) -> Answer:
        return self._change(lambda: self._run.undo(state))

    def redo(self, state: str | None = None) -> Answer:
        return self._change(lambda: self._run.redo(state))

    def shapes(self) -> list[Shape]:
        return shapes_of(scene_of(self._run))

    def reshape(self, before: list[Shape], after: list[Shape]) -> list[Shape]:
        if before != self.shapes():
            raise Failure(f"{SCENE_FILE} was changed elsewhere. This is what it holds now: try again")
        save_scene(self._run, scene_from(after, before))
        return self.shapes()

    def ground(self) -> Answer:
        points = ground_points(self._run)
        return {"points": points, **fit_of(points)}

    def set_ground(self, before: list[GroundPoint], after: list[GroundPoint]) -> Answer:
        save_ground(self._run, before, after)
        return self.ground()

    @cached_property
    def _reel(self) -> "Reel":
        from pipelines.web.review.reel import Reel  # it brings in the tracker, which is slow to load

        assert self._replay
        return Reel(self._run, self._replay)

    @property
    def _trails(self) -> Trails:
        if self._run.touched:
            self._known_trails = self._known_trails.after_changes_to(self._run.touched, self._run)
            self._run.touched.clear()
        return self._known_trails

    def _catch_up(self) -> None:
        if not self.job:
            self._run.catch_up()

    def _check_free(self) -> None:
        if self.job:
            raise Failure("someone is being followed for another page, so nothing was done")

    def _change(self, change: Callable[[], Correction]) -> Answer:
        """The answer has only the tracks that changed: a day has tens of thousands."""
        self._check_free()
        before = self._trails
        made = self._run.on_timeline(change())
        touched, trails = sorted(self._run.touched), self._trails
        last = edits_of([made])[-1]
        return {
            "tracks": [_bar(trails[track]) for track in touched if track in trails],
            "gone": [track for track in touched if track in before and track not in trails],
            "text": describe(made),
            "subject": last.into if isinstance(last, Merge | Split) else last.track,
            **self._history(),
        }

    def _history(self) -> Answer:
        run = self._run
        return {
            "state": run.state,
            "history": [describe(run.on_timeline(one)) for one in run.corrections[-LISTED:]],
            "done": len(run.corrections),
            "undone": len(run.undone),
        }


def _scaled(track: Track, scale: Floats) -> StoredTrack:
    """The page has one size, and a camera's older segments may have another."""
    box, rings = (np.tile(scale, 2) * track.box).tolist(), [(ring * scale).tolist() for ring in track.outline]
    return StoredTrack(
        id=track.id, box=box, confidence=track.confidence, state=track.state, label=track.label, outline=rings
    )


def _bar(trail: Trail) -> Answer:
    return {
        "id": trail.id,
        "label": trail.label,
        "first": trail.first,
        "last": trail.last,
        "hidden": trail.hidden(),
        "ends": trail.boxes[[0, -1]].round().tolist(),
    }
