"""Background subtraction, from a picture to its foreground."""

import math
from collections.abc import Sequence
from typing import cast

import cv2
import numpy as np

from tracker.arrays import Bytes, Floats
from tracker.background.blind_spots import BlindSpots
from tracker.background.bootstrap import Bootstrap
from tracker.background.camera import Camera
from tracker.background.foreground import Foreground
from tracker.background.gaussian import BLACK, FOREGROUND, GAIN_ROWS, GREY, Gaussians, compare, learn
from tracker.background.ghosts import find_illusions
from tracker.background.light import Light, has_switched_colour, relit
from tracker.background.samples import Sample
from tracker.background.settings import BackgroundSettings
from tracker.background.shake import steadied
from tracker.background.tolerance import tolerance_for
from tracker.blobs import Blobs
from tracker.boxes import windows_of
from tracker.picture import Picture
from tracker.results import Event

FULL_PACE = 255
FOREGROUND_PACE = 50
"""Foreground that nobody follows, such as a flag or a parked car, is learned at a fifth of the pace."""
LEARN_EVERY = 0.29
"""Seconds. Frames closer together than this say little new about the empty scene."""
A_MOMENT = 0.09
TOTAL_CHANGE = 0.5
"""When this share of the open scene is foreground, it is the light that has changed."""
HEIGHT_PER_GRAIN = 75


def first_guess(picture: Picture) -> Gaussians:
    """The model when there is only one picture to go by, in which any edge may yet turn out to sway."""
    model = Gaussians.around(picture, deviation=4.0)
    for variance, plane in zip(
        (model.luma_variance, model.chroma_variance, model.chroma_variance), picture.planes, strict=True
    ):
        variance += (
            cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, np.ones((5, 5), np.uint8)) / np.float32(4)
        ) ** 2
    return model


class Background:
    """The empty scene. `subtract` each picture, then `learn` from it once the people in it are known."""

    def __init__(
        self, settings: BackgroundSettings, model: Gaussians, time: float, excluded: Bytes | None
    ) -> None:
        self._settings = settings
        self._excluded = excluded
        self._pace = np.full(model.luma.shape, FULL_PACE, np.uint8)
        self._share = 0.0
        self.camera = Camera()
        self.blind_spots = BlindSpots(model.luma.shape)
        self.start(model, time)

    def start(self, model: Gaussians, time: float, ahead: Sequence[Sample] = ()) -> None:
        """Go on from a model, which may have been pieced together from samples of what lies `ahead`."""
        age = ahead[-1].time - ahead[0].time if ahead else 0.0
        self._bootstrap = Bootstrap(model.luma.shape, ahead)
        self.model = model
        self._tolerance = tolerance_for(model, self._settings)
        self.blind_spots.rewind()
        self._begun_at, self._learned_at, self._previous_at = time - age, time, -math.inf
        self._light = Light(model.luma.shape)
        self._previous = self._older = model.picture().luma
        self.camera.anchor(model, time)

    def follow_camera(self, picture: Picture, time: float) -> list[Event]:
        """Find the view in the picture, and start afresh if it is gone for good."""
        if not self._settings.follow_shake:
            return []
        is_new, events = self.camera.follow(picture.luma, self.model, self._pace, time)
        if is_new:
            self._pace.fill(FULL_PACE)
            self.blind_spots = BlindSpots(picture.luma.shape)
            self.start(first_guess(picture), time)
        return events

    def subtract(self, picture: Picture, time: float, usual_height: float, blank: bool = False) -> Foreground:
        """The mask is smoothed in proportion to people's `usual_height` in pixels. A `blank` one is empty."""
        picture = steadied(picture, self.camera.shift)
        evidence, mask = (
            np.zeros((2, *picture.luma.shape), np.uint8) if blank else self._compare(picture, usual_height)
        )
        if self._is_total_change(picture, mask):
            self._relight(picture, time)
            evidence, mask = self._compare(picture, usual_height)
        self.blind_spots.count(mask, usual_height, time)
        blobs = Blobs.of(mask)
        ghosts, lights = find_illusions(blobs, picture.luma, self.model.luma)
        solid = ~(ghosts | lights)
        if time - self._previous_at >= A_MOMENT:
            self._older, self._previous, self._previous_at = self._previous, picture.luma, time
        return Foreground(
            picture, evidence, mask, blobs, solid, ghosts, self._older, self.blind_spots.mask, self.model
        )

    def learn(self, foreground: Foreground, occupied: Floats, settled: Floats, time: float) -> None:
        """Learn from the picture, except in the `occupied` boxes. The `settled` ones are scenery now."""
        for window in windows_of(settled):
            self._absorb(foreground.picture, window, np.ones_like(foreground.mask[window]))
        elapsed = time - self._learned_at
        if elapsed < LEARN_EVERY:
            return
        self._learned_at = time
        cv2.threshold(foreground.mask, 0, FULL_PACE - FOREGROUND_PACE, cv2.THRESH_BINARY, self._pace)
        cv2.bitwise_not(self._pace, self._pace)
        for window in windows_of(occupied):
            self._pace[window] = 0
        # A young model is the plain average of what it has seen.
        rate = min(-math.expm1(-elapsed / min(self._settings.memory, 1 + time - self._begun_at)), 0.25)
        learn(foreground.picture, self.model, self._light.gain, self._tolerance, self._pace, np.float32(rate))
        self._forget_illusions(foreground)
        self._bootstrap.add(foreground, occupied, self._pace, time)
        self._bootstrap.mend(self.model)

    def _compare(self, picture: Picture, usual_height: float) -> tuple[Bytes, Bytes]:
        self._light.measure(picture.luma, self.model.luma, self._pace)
        evidence = np.empty_like(picture.luma)
        compare(picture, self.model, self._light.gain, self._tolerance, evidence)
        self._blank_unknown(evidence)
        grain = 2 * max(1, min(round(usual_height / HEIGHT_PER_GRAIN), 3)) + 1
        mask = cv2.blur(evidence, (grain, grain))
        cv2.threshold(mask, FOREGROUND - 1, 1, cv2.THRESH_BINARY, mask)
        # An even size would shift the mask.
        cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((grain, grain), np.uint8), mask)
        return evidence, cast(Bytes, mask)

    def _blank_unknown(self, evidence: Bytes) -> None:
        """Clear what is excluded, and the margin that a shaken camera does not show."""
        if self._excluded is not None:
            cv2.subtract(evidence, self._excluded, evidence)
        if self.camera.shift != (0, 0):
            x, y = self.camera.shift
            evidence[:, : max(-x, 0)] = evidence[:, evidence.shape[1] - max(x, 0) :] = 0
            evidence[: max(-y, 0)] = evidence[evidence.shape[0] - max(y, 0) :] = 0

    def _is_total_change(self, picture: Picture, mask: Bytes) -> bool:
        before, self._share = self._share, cv2.mean(mask[::8])[0]
        if self._share > before + 0.01 and has_switched_colour(picture, self.model):
            return True
        if self._share < TOTAL_CHANGE / 2:
            return False
        open_scene = self._pace > 0
        return bool(np.count_nonzero(mask & open_scene) > TOTAL_CHANGE * np.count_nonzero(open_scene))

    def _relight(self, picture: Picture, time: float) -> None:
        self.model.luma[:] = relit(self.model.luma, picture.luma, self._pace)
        for mean, plane in zip(self.model.chroma, picture.chroma, strict=True):
            mean[:] = relit(mean, plane, self._pace[::2, ::2])
        self.start(self.model, time)

    def _forget_illusions(self, foreground: Foreground) -> None:
        for blob in np.flatnonzero(~foreground.solid).tolist():
            if not foreground.is_moving(blob):
                window, where = foreground.blobs.window(blob), foreground.blobs.patch(blob)
                # A contour may have stayed behind on a ghost; in a patch of light it is on a person.
                self._absorb(
                    foreground.picture,
                    window,
                    where if foreground.ghosts[blob] else where & (self._pace[window] > 0),
                )

    def _absorb(self, picture: Picture, window: tuple[slice, slice], where: Bytes) -> None:
        """Take the picture for the empty scene in part of a window."""
        rows, columns = np.nonzero(where)
        rows, columns = rows + window[0].start, columns + window[1].start
        gains, half = self._light.gain[rows // GAIN_ROWS, columns], np.s_[:, rows // 2, columns // 2]
        self.model.luma[rows, columns] = BLACK + (picture.luma[rows, columns] - BLACK) / gains
        self.model.chroma[half] = GREY + (picture.chroma[half] - GREY) / gains
