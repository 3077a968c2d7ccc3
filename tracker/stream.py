"""The whole stream, from a frame to the tracks in it."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from tracker.arrays import Bytes
from tracker.background.alignment import aligned
from tracker.background.empty_scene import piece_together
from tracker.background.gaussian import Gaussians
from tracker.background.samples import Opening, take_samples
from tracker.background.subtraction import Background, first_guess
from tracker.contours.cem import sweep
from tracker.detections import Detections, Window
from tracker.frame import Frame
from tracker.health import Health
from tracker.kernel import is_compiled
from tracker.look_planner import LookPlanner
from tracker.picture import Canvas, Picture
from tracker.proposals.given import Look
from tracker.proposals.model import PERSON
from tracker.proposals.proposer import Proposer
from tracker.repeats import Repeats
from tracker.results import Event, Track
from tracker.scale.prior import ScaleLearner
from tracker.settings import TrackerSettings
from tracker.tracking.contour_tracker import ContourTracker, Estimate
from tracker.tracking.sightings import Outliner, Sighting

LOOKS_AHEAD = 12
"""The samples in which people are looked for, to learn the scale."""
SURELY = 1.0
"""The score from which one of those counts."""
COAST_FOR = 2.0
"""Seconds for which contours walk on by their predictions rather than follow a damaged stream's smear."""


class Stages(NamedTuple):
    """The parts of a tracker, which are made once the size of the frames is known."""

    canvas: Canvas
    background: Background
    proposer: Proposer
    prior: ScaleLearner
    contours: ContourTracker
    outliner: Outliner
    planner: LookPlanner


class Tracker:
    """Outlines and follows everyone in one fixed camera's view."""

    def __init__(self, settings: TrackerSettings | None = None) -> None:
        self.settings = settings or TrackerSettings()
        self.events: list[Event] = []
        """What the last frame told of the scene and the camera."""
        self.sightings: list[Sighting] = []
        """Every contour of the last frame, including those that have no id yet."""
        self.estimate: Estimate | None = None
        """What the stages made of the last new picture, at the working size."""
        self._repeats, self._health = Repeats(), Health()
        self._stages: Stages | None = None
        self._looks: list[Look] = []
        """They wait for a new picture."""
        self._time = self._clear_at = -math.inf

    def update(self, image: Frame | Bytes, time: float, detections: object = None) -> list[Track]:
        """The tracks in one frame, from back to front. `time` is in seconds, and must not go back.

        `detections` are what a detector found in this frame, in any form that `Detections.of` takes.
        """
        if not (math.isfinite(time) and time >= self._time):
            raise ValueError(f"time must be a number that does not go back, but {time} follows {self._time}")
        frame, time = _as_frame(image), float(time)
        found = None if detections is None else Detections.of(detections)
        if self._stages is None:
            canvas = Canvas(frame.size, self.settings.working_pixels)
            self._stages = self._set_up(canvas, first_guess(canvas.fit(frame)), time)
        canvas, background, *_ = self._stages
        picture, self._time, self.events = canvas.fit(frame), time, []
        if found is not None:
            self._looks.append(Look.of(found, canvas, background.camera.shift, time))
        if self._repeats.admit(picture, time):
            self._track(picture, time, frame.damaged)
        return [sighting.track for sighting in self.sightings if sighting.is_reported]

    def plan_look(self, time: float) -> Window | None:
        """The part of the frame at `time` that a detector should search, if any.

        Ask once for each frame, in order, up to half a second before that frame's `update`.
        """
        if self._stages is None:
            return None
        return self._stages.planner.plan(time, self.estimate, self._stages.prior.scale)

    def _track(self, picture: Picture, time: float, is_damaged: bool) -> None:
        _, background, proposer, prior, contours, outliner, _ = self.stages
        self.events = [] if is_damaged else background.follow_camera(picture, time)
        if any(event.kind != "camera_steady" for event in self.events):
            contours.clear()
            prior.clear()
        is_clear = background.camera.is_fixed and not is_damaged
        self._clear_at = time if is_clear else self._clear_at
        is_blind = not background.camera.is_fixed or (is_damaged and time - self._clear_at < COAST_FOR)

        foreground = background.subtract(picture, time, prior.scale.usual_height, blank=is_blind)
        step = contours.follow(foreground, prior.scale, time, is_blind)
        looks, self._looks = self._looks if is_clear else [], []
        for look in looks:
            contours.weigh_detections(step, prior.scale.weigh_detected(look))
        if is_clear and proposer.is_due(time):
            blobs = contours.blobs_in_doubt(step)
            proposals = prior.scale.weigh(proposer.propose(foreground, blobs, time))
            prior.learn(contours.weigh(step, proposals, blobs))
        self.estimate = estimate = contours.conclude(step)
        if is_clear:
            background.learn(foreground, estimate.occupied, estimate.settled, time)
            self._health.add(foreground.mask, estimate, time)

        self.events += estimate.events
        self.sightings = outliner.sightings(estimate, background.camera.shift, time)

    def look_ahead(self, frames: Iterable[tuple[float, Frame | Bytes]]) -> None:
        """Learn background and scale from the start of a file, before the first `update` goes back over it.

        Takes (time, frame) pairs for at most `background.look_ahead` seconds.
        """
        timed = ((float(time), _as_frame(image)) for time, image in frames)
        self.start_from(take_samples(timed, self.settings))

    def start_from(self, opening: Opening | None) -> None:
        """The second half of `look_ahead`, for a caller that took the samples while this module loaded."""
        if self._stages is not None:
            raise ValueError("look_ahead must come before the first update")
        if opening is None or len(samples := aligned(opening.samples, self.settings.background)) < 2:
            return
        start = samples[0].time
        self._stages = self._set_up(opening.canvas, piece_together(samples)[0], start)
        _, background, proposer, prior, contours, *_ = self._stages
        for n, (time, picture, _) in enumerate(samples):
            foreground = background.subtract(picture, time, prior.scale.usual_height)
            if n % math.ceil(len(samples) / LOOKS_AHEAD) == 0:
                found = proposer.propose(foreground, foreground.solid, -math.inf)
                prior.learn(found.boxes[(found.labels == PERSON) & (found.scores > SURELY)])
        background.blind_spots.refresh(prior.scale.usual_height)
        background.start(background.model, start, samples)
        # Whoever is in view at the start is born now, so as to have an outline in the very first frame.
        first = background.subtract(samples[0].picture, start, prior.scale.usual_height)
        step = contours.follow(first, prior.scale, start, is_blind=False)
        contours.weigh(step, prior.scale.weigh(proposer.propose(first, first.solid, start)), first.solid)

    @property
    def stages(self) -> Stages:
        if self._stages is None:
            raise ValueError("the tracker has not seen a frame yet")
        return self._stages

    def learned(self) -> dict[str, Any]:
        """The scene's scale as plain data. Its `heights` can be given back as the setting `scale.heights`."""
        return self._stages.prior.report() if self._stages else {}

    def describe_scale(self) -> str:
        """What `learned` holds, as a sentence."""
        if not (heights := self.learned().get("heights")):
            return "No usual height of a person was found, so each was followed at their own size."
        places = " and ".join(f"{height:.0f} px with their feet at row {row:.0f}" for row, height in heights)
        return f"People are about {places}."

    def health(self) -> dict[str, Any]:
        """How well it has gone so far, as plain data. `doubts` has a sentence for all that went badly."""
        return self._health.report()

    def background_image(self) -> Bytes:
        """The empty scene, as BGR of the frames' size."""
        return self.stages.canvas.restore(self.stages.background.model.picture())

    def _set_up(self, canvas: Canvas, scene: Gaussians, time: float) -> Stages:
        settings = self.settings
        smallest = max(settings.tracking.smallest * canvas.height, 9.0)
        return Stages(
            canvas,
            Background(settings.background, scene, time, canvas.mask_of(settings.exclude)),
            Proposer(smallest),
            ScaleLearner(settings.scale, canvas, settings.seed),
            ContourTracker(settings.tracking, smallest),
            Outliner(settings, canvas),
            LookPlanner(canvas),
        )


def is_ready() -> bool:
    """Whether the tracker has been compiled on this computer, so that its first frame will be quick."""
    return is_compiled(sweep)


def _as_frame(image: Frame | Bytes) -> Frame:
    return image if isinstance(image, Frame) else Frame.from_image(image)
