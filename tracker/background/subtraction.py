"""Background subtraction, from a picture to its foreground."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from tracker._tune import T
from tracker.arrays import Bytes, Flags, Floats
from tracker.background.camera import Camera
from tracker.background.gaussian import FOREGROUND, Gaussians, Tolerance, compare, learn
from tracker.background.ghosts import seams
from tracker.background.light import Light, relit
from tracker.background.settings import BackgroundSettings
from tracker.background.shake import steadied
from tracker.blobs import Blobs
from tracker.picture import Picture
from tracker.results import Event

FIRST_DEVIATION = 4.0
FULL_PACE = 255
TOTAL_CHANGE = 0.5
"""When this share of the open scene is foreground, it is the light that has changed."""


@dataclass(frozen=True, slots=True)
class Foreground:
    """What differs from the empty scene in one picture."""

    picture: Picture
    """With any shake taken out."""
    evidence: Bytes
    mask: Bytes
    """1 where the smoothed evidence reaches `FOREGROUND`."""
    blobs: Blobs
    solid: Flags
    """For each blob, whether it has an edge of its own, as a thing has and a ghost or a patch of light has not."""
    previous: Bytes
    """The luma of a moment ago, to tell what moves."""

    def change_in(self, blob: int) -> float:
        """The mean change of luma in a blob since a moment ago."""
        window = self.blobs.window(blob)
        return cv2.mean(cv2.absdiff(self.picture.luma[window], self.previous[window]), self.mask[window])[0]


class Background:
    """The empty scene. `subtract` each picture, then `learn` from it once the people in it are known."""

    def __init__(
        self,
        settings: BackgroundSettings,
        model: Gaussians,
        time: float,
        excluded: Bytes | None,
        age: float = 0.0,
    ) -> None:
        self._settings = settings
        self._excluded = excluded
        self._tolerance = Tolerance(
            threshold=np.float32(settings.threshold),
            luma_floor=np.float32(T.get("lf", 3.0) ** 2),
            chroma_floor=np.float32(T.get("cf", 2.0) ** 2),
            shadow=np.float32((settings.shadow_depth / settings.threshold) ** 2),
            highlight=np.float32(T.get("hl", 0.03) ** 2),
        )
        self._pace = np.full(model.luma.shape, FULL_PACE, np.uint8)
        self._start(model, age)
        self.camera = Camera(model, time)

    def _start(self, model: Gaussians, age: float) -> None:
        self.model = model
        self._age = age
        self._light = Light(model.luma.shape)
        self._previous = self._older = model.luma.astype(np.uint8)
        self._previous_time = -math.inf

    def follow_camera(self, picture: Picture, time: float) -> list[Event]:
        """Find the view in the picture, and start afresh if it is gone for good."""
        if not self._settings.follow_shake:
            return []
        is_new, events = self.camera.follow(picture.luma, self.model, self._pace, time)
        if is_new:
            self._start(Gaussians.around(picture, FIRST_DEVIATION), 0.0)
            self._pace.fill(FULL_PACE)
            self.camera.anchor(self.model, time)
        return events

    def subtract(self, picture: Picture, time: float, size: float) -> Foreground:
        """`size` is the height of the smaller people, in pixels; it sets how much the mask is smoothed."""
        picture = steadied(picture, self.camera.shift)
        evidence, mask = self._compare(picture, size)
        if self._settings.follow_light and self._is_total_change(mask):
            self._relight(picture)
            evidence, mask = self._compare(picture, size)
        blobs = Blobs.of(mask)
        pasted, kept = seams(blobs, picture.luma, self.model.luma)
        solid = (pasted > T.get("gh", 0.75) * kept) | (blobs.areas < 0) | (not self._settings.remove_ghosts)
        if time - self._previous_time >= 0.09:
            self._older, self._previous, self._previous_time = self._previous, picture.luma, time
        return Foreground(picture, evidence, mask, blobs, solid, self._older)

    def learn(self, foreground: Foreground, occupied: Floats, elapsed: float) -> None:
        """Learn from the picture, except in the `occupied` boxes (left, top, right, bottom)."""
        pace = self._pace
        cv2.threshold(foreground.mask, 0, FULL_PACE - T.get("slow", 50), cv2.THRESH_BINARY, pace)
        cv2.bitwise_not(pace, pace)
        for left, top, right, bottom in np.maximum(occupied, 0).astype(int).tolist():
            pace[top : bottom + 1, left : right + 1] = 0
        self._age += elapsed
        # A young model is the plain average of what it has seen.
        rate = -math.expm1(-elapsed / min(self._settings.memory, 1 + self._age))
        learn(foreground.picture, self.model, self._light.gain, self._tolerance, pace, np.float32(rate))
        self._forget_ghosts(foreground)

    def absorb(self, picture: Picture, region: Bytes) -> None:
        """Take the picture for the empty scene wherever `region` is not zero."""
        left, top, width, height = cv2.boundingRect(region)
        window = np.s_[top : top + height, left : left + width]
        np.copyto(self.model.luma[window], picture.luma[window], where=region[window] > 0)
        half = np.s_[..., top // 2 : (top + height + 1) // 2, left // 2 : (left + width + 1) // 2]
        np.copyto(self.model.chroma[half], picture.chroma[half], where=region[::2, ::2][half] > 0)

    def _compare(self, picture: Picture, size: float) -> tuple[Bytes, Bytes]:
        if self._settings.follow_light:
            self._light.measure(picture.luma, self.model.luma, self._pace)
        evidence = np.empty_like(picture.luma)
        compare(picture, self.model, self._light.gain, self._tolerance, evidence)
        self._blank_unknown(evidence)
        grain = 2 * max(1, min(round(size / T.get("grain", 60)), 3)) + 1
        _, mask = cv2.threshold(cv2.blur(evidence, (grain, grain)), FOREGROUND - 1, 1, cv2.THRESH_BINARY)
        mask = cv2.morphologyEx(
            mask, cv2.MORPH_CLOSE, np.ones((T.get("cv", 2) * (grain - 1) + 1, grain), np.uint8)
        )
        return evidence, cast(Bytes, mask)

    def _blank_unknown(self, evidence: Bytes) -> None:
        """Clear what is excluded, and the margin that a shaken camera does not show."""
        if self._excluded is not None:
            cv2.subtract(evidence, self._excluded, evidence)
        x, y = self.camera.shift
        evidence[:, : max(-x, 0)] = evidence[:, evidence.shape[1] - max(x, 0) :] = 0
        evidence[: max(-y, 0)] = evidence[evidence.shape[0] - max(y, 0) :] = 0

    def _is_total_change(self, mask: Bytes) -> bool:
        open_scene = self._pace[::8, ::8] > 0
        changed = np.count_nonzero(mask[::8, ::8] & open_scene)
        return bool(changed > TOTAL_CHANGE * max(np.count_nonzero(open_scene), open_scene.size / 2))

    def _relight(self, picture: Picture) -> None:
        self.model.luma[:] = relit(self.model.luma, picture.luma, self._pace)
        for mean, plane in zip(self.model.chroma, picture.chroma, strict=True):
            mean[:] = relit(mean, plane, self._pace[::2, ::2])
        self._start(self.model, 0.0)

    def _forget_ghosts(self, foreground: Foreground) -> None:
        blobs = foreground.blobs
        ghosts = ~foreground.solid
        for blob in np.flatnonzero(ghosts):
            ghosts[blob] = foreground.change_in(int(blob)) < T.get("ghstill", 4)
        if ghosts.any():
            region = np.zeros_like(foreground.mask)
            blobs.paint(ghosts, region, 1)
            self.absorb(foreground.picture, region)
