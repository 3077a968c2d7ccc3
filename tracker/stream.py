"""The whole stream, from a frame to the tracks in it."""

import math
from collections.abc import Iterable
from typing import Any, cast

import cv2
import numpy as np

from tracker._tune import T
from tracker.arrays import Bytes
from tracker.background.empty_scene import piece_together
from tracker.background.gaussian import Gaussians
from tracker.background.samples import like_the_first, take_samples
from tracker.background.subtraction import FIRST_DEVIATION, Background, Foreground
from tracker.frame import Frame
from tracker.picture import Picture, reduction_for
from tracker.raster import fill
from tracker.results import Event, Track
from tracker.settings import TrackerSettings
from tracker.tracking.population import Population
from tracker.tracking.scale import ScaleLearner
from tracker.tracking.sightings import Outliner, Sighting


class Tracker:
    def __init__(self, settings: TrackerSettings | None = None) -> None:
        self.settings = settings or TrackerSettings()
        self.sightings: list[Sighting] = []
        self.events: list[Event] = []
        self._size: tuple[int, int] | None = None
        self._time = -math.inf
        self._studied_until = -math.inf

    def look_ahead(self, frames: Iterable[tuple[float, Frame | Bytes]]) -> None:
        def checked():
            for time, image in frames:
                frame = _as_frame(image)
                self._first = frame.size
                yield time, frame

        samples = take_samples(checked(), self.settings.background.look_ahead)
        if not samples:
            return
        samples = like_the_first(samples)
        model = piece_together([sample.picture for sample in samples])
        self._begin(self._first, model, samples[0].time, samples[-1].time - samples[0].time)
        for _ in range(2):
            self._learner._specimens.clear()
            for time, picture in samples:
                self._learner.collect(self.background.subtract(picture, time, self._usual_height()))
            self.background._previous_time = -math.inf
            self.population.scale = self._learner.fit(len(model.luma))
        self.background._start(model, samples[-1].time - samples[0].time)
        self._studied_until = samples[-1].time

    def _usual_height(self) -> float:
        scale = self.population.scale
        return scale.usual_height if scale else 0.0

    def _begin(self, size, model, time, age):
        self._size, self._reduction = size, reduction_for(size)
        shape = model.luma.shape
        excluded = None
        if self.settings.exclude:
            excluded = np.zeros(shape, np.uint8)
            for polygon in self.settings.exclude:
                excluded[fill([np.array(polygon) / self._reduction], shape[::-1])] = 255
        self.background = Background(self.settings.background, model, time, excluded, age)
        smallest = max(self.settings.tracking.smallest * shape[0], 6.0)
        self.population = Population(self.settings.tracking, smallest)
        self._learner = ScaleLearner(
            np.array(self.settings.scale.heights) / self._reduction, smallest, self.settings.seed
        )
        self._outliner = Outliner(self.settings, size, self._reduction)

    def update(self, image: Frame | Bytes, time: float) -> list[Track]:
        frame = _as_frame(image)
        picture = Picture.of(frame, reduction_for(frame.size))
        if self._size is None:
            self._begin(frame.size, Gaussians.around(picture, FIRST_DEVIATION), time, 0.0)
        elapsed, self._time = (time - self._time if self._time > -math.inf else 0.0), time
        self.events = self.background.follow_camera(picture, time)
        if self.events:
            self.population.clear()
        foreground = self.foreground = self.background.subtract(picture, time, self._usual_height())
        if time - self._studied_until > 0.19:
            self._studied_until = time
            self._learner.collect(foreground)
            if self._learner.is_due:
                self.population.scale = self._learner.fit(len(picture.luma)) or self.population.scale
        census = self.population.advance(foreground, time, elapsed)
        self.background.learn(foreground, self.population.occupied(), elapsed)
        self.sightings = self._outliner.sightings(census, foreground, self.background.camera.shift)
        return [sighting.track for sighting in self.sightings if sighting.track.id and sighting.is_shown]

    def learned(self) -> dict[str, Any]:
        return {}

    def describe_scale(self) -> str:
        return ""

    def background_image(self) -> Bytes:
        model = self.background.model
        image = Picture(model.luma.astype(np.uint8), model.chroma.astype(np.uint8)).to_image()
        return cast(Bytes, cv2.resize(image, self._size))


def _as_frame(image: Frame | Bytes) -> Frame:
    return image if isinstance(image, Frame) else Frame.from_image(image)
