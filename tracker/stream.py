"""The whole stream, from a frame to the tracks in it."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from tracker.arrays import Bytes
from tracker.background.alignment import like_the_first
from tracker.background.empty_scene import piece_together
from tracker.background.foreground import Foreground
from tracker.background.gaussian import Gaussians
from tracker.background.samples import Opening, take_samples
from tracker.background.subtraction import Background, first_guess
from tracker.contours.cem import sweep
from tracker.frame import Frame
from tracker.kernel import is_compiled
from tracker.picture import Canvas
from tracker.results import Event, Track
from tracker.settings import TrackerSettings
from tracker.tracking.calibration import Calibration
from tracker.tracking.population import Census, Population
from tracker.tracking.sightings import Outliner, Sighting

COAST_FOR = 2.0
"""Seconds for which contours walk on by their predictions rather than follow a damaged stream's smear."""


class Stages(NamedTuple):
    """The parts of a tracker, which are made once the size of the frames is known."""

    canvas: Canvas
    background: Background
    calibration: Calibration
    population: Population
    outliner: Outliner


class Workings(NamedTuple):
    """What the stages made of the last frame, at the working size."""

    foreground: Foreground
    census: Census


class Tracker:
    """Outlines and follows everyone in one fixed camera's view."""

    def __init__(self, settings: TrackerSettings | None = None) -> None:
        self.settings = settings or TrackerSettings()
        self.events: list[Event] = []
        """What the last frame told of the scene and the camera."""
        self.sightings: list[Sighting] = []
        """Every contour of the last frame, including those that have no id yet."""
        self.workings: Workings | None = None
        self._stages: Stages | None = None
        self._time = self._clear_at = -math.inf

    def update(self, image: Frame | Bytes, time: float) -> list[Track]:
        """The tracks in one frame, from back to front. `time` is in seconds, and must not go back."""
        if not (math.isfinite(time) and time >= self._time):
            raise ValueError(f"time must be a number that does not go back, but {time} follows {self._time}")
        frame, time = _as_frame(image), float(time)
        if self._stages is None:
            canvas = Canvas(frame.size, self.settings.working_pixels)
            self._stages = self._set_up(canvas, first_guess(canvas.fit(frame)), time)
        canvas, background, calibration, population, outliner = self._stages
        picture, self._time = canvas.fit(frame), time

        self.events = [] if frame.damaged else background.follow_camera(picture, time)
        if any(event.kind != "camera_steady" for event in self.events):
            population.clear()
            calibration.clear()
        is_clear = background.camera.is_fixed and not frame.damaged
        self._clear_at = time if is_clear else self._clear_at
        is_blind = not background.camera.is_fixed or (frame.damaged and time - self._clear_at < COAST_FOR)

        foreground = background.subtract(picture, time, calibration.usual_height, blank=is_blind)
        census = population.advance(foreground, calibration.scale, time, is_clear, is_blind)
        if is_clear:
            calibration.study(foreground, time)
            background.learn(foreground, census.occupied, census.settled, time)

        self.events += census.events
        self.workings = Workings(foreground, census)
        self.sightings = outliner.sightings(census, foreground, background.camera.shift)
        return [sighting.track for sighting in self.sightings if sighting.is_news]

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
        if opening is None or len(samples := like_the_first(opening.samples, self.settings.background)) < 2:
            return
        start, age = samples[0].time, samples[-1].time - samples[0].time
        scene = piece_together([sample.picture for sample in samples])
        _, background, calibration, population, _ = self._stages = self._set_up(
            opening.canvas, scene, start, age
        )
        for time, picture in samples:
            calibration.study(background.subtract(picture, time, calibration.usual_height), time)
        calibration.refit()
        background.blind_spots.refresh(calibration.usual_height)
        background.start(background.model, start, age)
        # Whoever is in view at the start is born now, so as to have an outline in the very first frame.
        first = background.subtract(samples[0].picture, start, calibration.usual_height)
        population.advance(first, calibration.scale, start, is_clear=True, is_blind=False)

    @property
    def stages(self) -> Stages:
        if self._stages is None:
            raise ValueError("the tracker has not seen a frame yet")
        return self._stages

    def learned(self) -> dict[str, Any]:
        """The scene's scale as plain data. Its `heights` can be given back as the setting `scale.heights`."""
        return self._stages.calibration.report() if self._stages else {}

    def describe_scale(self) -> str:
        """What `learned` holds, as a sentence."""
        if not (heights := self.learned().get("heights")):
            return "No usual height of a person was found, so each thing was followed at its own size."
        places = " and ".join(f"{height:.0f} px with their feet at row {row:.0f}" for row, height in heights)
        return f"People are about {places}."

    def background_image(self) -> Bytes:
        """The empty scene, as BGR of the frames' size."""
        return self.stages.canvas.restore(self.stages.background.model.picture())

    def _set_up(self, canvas: Canvas, scene: Gaussians, time: float, age: float = 0.0) -> Stages:
        settings = self.settings
        smallest = max(settings.tracking.smallest * canvas.height, 6.0)
        return Stages(
            canvas,
            Background(settings.background, scene, time, age, canvas.mask_of(settings.exclude)),
            Calibration(settings.scale, canvas, smallest, settings.seed),
            Population(settings.tracking, smallest),
            Outliner(settings, canvas),
        )


def is_ready() -> bool:
    """Whether the tracker has been compiled on this computer, so that its first frame will be quick."""
    return is_compiled(sweep)


def _as_frame(image: Frame | Bytes) -> Frame:
    return image if isinstance(image, Frame) else Frame.from_image(image)
