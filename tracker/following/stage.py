"""Footage seen again, with the tracks that a run has in it and what the run learned of the scene."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Bytes, Flags, Floats, Indices
from tracker.background.foreground import Foreground
from tracker.background.gaussian import Gaussians
from tracker.background.light import relit
from tracker.background.subtraction import Background
from tracker.boxes import ious, windows_of
from tracker.frame import Frame
from tracker.picture import Canvas, Picture
from tracker.results import Box
from tracker.scale.prior import ScaleLearner
from tracker.settings import TrackerSettings
from tracker.shapes import boxes_of, poses_of

DEVIATION = 2.0
"""Of the empty scene's pixels, in grey levels, until their own has been learned."""
OUTDATED = 0.1
"""With this share of foreground where nobody is, the empty scene is of another time of day."""
MARGIN = 0.08
"""Round a box, in heights, within which the background isn't learned."""


class Shot(NamedTuple):
    """One frame, and the tracks that it has already."""

    time: float
    """Seconds since the first shot. It rises even when the footage is read backward."""
    picture: Picture
    """The frame, as the stage's `canvas` fits it."""
    ids: Indices
    boxes: Floats
    """(n, 4): left, top, width, height."""

    def without(self, tracks: list[int]) -> "Shot":
        kept = [place for place, track in enumerate(self.ids.tolist()) if track not in tracks]
        return self._replace(ids=self.ids[kept], boxes=self.boxes[kept])


class Stage:
    """Subtracts the background from each shot in turn. `scene` is the run's empty one, as BGR."""

    def __init__(self, settings: TrackerSettings, size: tuple[int, int], scene: Bytes | None) -> None:
        self.settings = settings
        self.canvas = Canvas(size, settings.working_pixels)
        self.scale = ScaleLearner(settings.scale, self.canvas, settings.seed).scale
        self.smallest = max(settings.tracking.smallest * self.canvas.height, 9.0)
        self._scene = None if scene is None else self.canvas.fit(Frame.from_image(scene))

    @property
    def shift(self) -> tuple[int, int]:
        """How far the shaken frame lies from the scene."""
        return self._background.camera.shift

    def start(self, shot: Shot, boxes: Floats) -> None:
        """Go on from this shot, in which there is someone in each of the `boxes`."""
        picture, scene = shot.picture, self._scene or shot.picture
        self._start_from(Gaussians.around(scene, DEVIATION), shot.time)
        is_open = np.ones_like(picture.luma)
        for window in windows_of(_widened(self.working(boxes))):
            is_open[window] = 0
        if cv2.mean(self.subtract(shot).mask, is_open)[0] > OUTDATED:
            self._start_from(_brought_up_to_date(scene, picture, is_open), shot.time)

    def paint_out(self, pixels: Flags) -> None:
        """Take someone out of the empty scene, where they would leave a ghost on walking off."""
        model, where = self._background.model, cv2.dilate(pixels.view(np.uint8), np.ones((5, 5), np.uint8))
        scene = model.picture()
        for mean, plane, step in zip((model.luma, *model.chroma), scene.planes, (1, 2, 2), strict=True):
            mean[:] = cv2.inpaint(plane, where[::step, ::step].copy(), 3, cv2.INPAINT_TELEA)

    def subtract(self, shot: Shot) -> Foreground:
        self._background.follow_camera(shot.picture, shot.time)
        return self._background.subtract(shot.picture, shot.time, self.scale.usual_height)

    @contextmanager
    def sparing(self, box: Floats) -> Iterator[None]:
        """Keep the scene in a box as it is. Whoever stands for long is otherwise pieced into it."""
        model, (whole,), (half,) = self._background.model, *(windows_of(_widened(box) / n) for n in (1, 2))
        views = model.luma[whole], *(plane[half] for plane in model.chroma)
        kept = [view.copy() for view in views]
        yield
        for view, before in zip(views, kept, strict=True):
            view[:] = before

    def learn(self, foreground: Foreground, occupied: Floats, time: float) -> None:
        self._background.learn(foreground, _widened(occupied), occupied[:0], time)

    def working(self, boxes: Floats) -> Floats:
        """A shot's boxes as left, top, right and bottom in the steadied picture."""
        return corners_of(boxes) / self.canvas.factor - self.shift * 2

    def in_frame(self, corners: Floats) -> Floats:
        """The reverse of `working`."""
        corners = (corners + self.shift * 2) * self.canvas.factor
        return np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])

    def _start_from(self, model: Gaussians, time: float) -> None:
        excluded = self.canvas.mask_of(self.settings.exclude)
        # The scene has been learned for a long time, so new pictures change it only at the usual pace.
        began = time - self.settings.background.memory
        self._background = Background(self.settings.background, model, began, excluded)


def corners_of(boxes: Floats) -> Floats:
    """From left, top, width and height to left, top, right and bottom."""
    return np.hstack([boxes[:, :2], boxes[:, :2] + np.maximum(boxes[:, 2:], 1)], dtype=float)


def overlaps(box: Box, boxes: Floats) -> list[float]:
    """Its IoU with each. All are left, top, width and height."""
    found: list[float] = ious(corners_of(np.array([box])), corners_of(boxes))[0].tolist()
    return found


def _widened(boxes: Floats) -> Floats:
    return boxes_of(poses_of(boxes), MARGIN)


def _brought_up_to_date(scene: Picture, picture: Picture, is_open: Bytes) -> Gaussians:
    model = Gaussians.around(scene, DEVIATION)
    model.luma[:] = relit(model.luma, picture.luma, is_open)
    for mean, plane in zip(model.chroma, picture.chroma, strict=True):
        mean[:] = relit(mean, plane, is_open[::2, ::2])
    return model
