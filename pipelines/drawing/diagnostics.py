"""The diagnostic view: what each stage made of the last frame, in four panels."""

from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, cast

import av
import cv2
import numpy as np

from pipelines.config.video import VideoSettings
from pipelines.drawing.colours import colour_of
from pipelines.drawing.writer import VideoShape, VideoWriter
from pipelines.footage.picture import Conformer, Picture
from pipelines.formats.layout import DIAGNOSTICS
from tracker.arrays import Bytes, Floats

if TYPE_CHECKING:
    from tracker.scale.prior import Scale
    from tracker.stream import Tracker
    from tracker.tracking.contour_tracker import Estimate

LEAST_WIDTH = 480
"""Smaller pictures are enlarged, so that strokes and captions can be read."""
SHORTEST = 8
WHITE, GREY, YELLOW = (255, 255, 255), (150, 150, 150), (0, 220, 255)


class Diagnostics(ExitStack):
    """The video of it in a run folder, which is begun at the first frame."""

    def __init__(self, folder: Path, rate: Fraction, settings: VideoSettings) -> None:
        super().__init__()
        self._path, self._rate, self._settings = folder / DIAGNOSTICS, rate, settings
        self._conform = Conformer(DIAGNOSTICS)
        self._writer: VideoWriter | None = None

    def write(self, tracker: "Tracker", time: float) -> None:
        picture = Picture(self._conform(av.VideoFrame.from_ndarray(draw_diagnostics(tracker), "bgr24")), time)
        if self._writer is None:
            shape = VideoShape(picture.size, self._rate)
            self._writer = self.enter_context(VideoWriter(self._path, shape, self._settings))
        self._writer.write(picture)


def draw_diagnostics(tracker: "Tracker") -> Bytes:
    """Background, mask, strokes and scale as one BGR picture, whose size stays the same."""
    if (estimate := tracker.estimate) is None:
        raise ValueError("the tracker has not seen a frame yet")
    foreground, scale = estimate.step.foreground, tracker.stages.prior.scale
    zoom = -(-LEAST_WIDTH // max(foreground.mask.shape))
    scene, picture, mask = (
        cast(Bytes, cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST))
        for image in (
            tracker.stages.background.model.picture().to_image(),
            foreground.picture.to_image(),
            cv2.cvtColor(np.maximum(foreground.evidence // 2, foreground.mask * 255), cv2.COLOR_GRAY2BGR),
        )
    )
    panels = {
        "background": scene,
        "mask over evidence": mask,
        "strokes by owner; white: nobody's": _with_strokes(picture // 3, estimate, zoom),
        f"scale, to within {scale.deviation:.0%}": _with_scale(picture // 2, scale, zoom),
    }
    for caption, panel in panels.items():
        (width, height), _ = cv2.getTextSize(caption, cv2.FONT_HERSHEY_SIMPLEX, 0.5, 1)
        panel[: height + 10, : width + 10] = 0
        cv2.putText(panel, caption, (5, height + 3), cv2.FONT_HERSHEY_SIMPLEX, 0.5, WHITE)
    first, second, third, fourth = panels.values()
    return np.vstack([np.hstack([first, second]), np.hstack([third, fourth])])


def _with_strokes(image: Bytes, estimate: "Estimate", zoom: int) -> Bytes:
    """Contours that have no id yet, and their strokes, are grey."""
    colours = [colour_of(id)[::-1] if id else GREY for id in estimate.contours.id.tolist()]
    strokes, owners = estimate.step.fit.strokes, estimate.step.fit.claims.owners
    for k in estimate.order.tolist():
        _draw(image, estimate.step.fit.rings[k] * zoom, colours[k], closed=True)
    for j, points in enumerate(np.split(strokes.points, strokes.starts[1:-1]) if len(strokes.points) else []):
        _draw(image, points * zoom, colours[owners[j]] if owners[j] >= 0 else WHITE, thickness=2)
    return image


def _with_scale(image: Bytes, scale: "Scale", zoom: int) -> Bytes:
    """The silhouette at its likely height, wherever that is more than a few pixels."""
    from tracker.scale.silhouette import SILHOUETTE  # brings numba

    height, width = (side / zoom for side in image.shape[:2])
    for column, feet in enumerate(np.linspace(0.08, 0.98, 12) * height):
        for x in (width * (column + 1) / 13, width * (12 - column) / 13):
            if (tall := scale.plane @ (x, feet, 1)) > SHORTEST:
                _draw(
                    image, (SILHOUETTE * (scale.aspect * tall, tall) + (x, feet)) * zoom, YELLOW, closed=True
                )
    return image


def _draw(
    image: Bytes, points: Floats, colour: tuple[int, ...], closed: bool = False, thickness: int = 1
) -> None:
    cv2.polylines(
        image, [((points - 0.5) * 16).astype(np.int32)], closed, colour, thickness, cv2.LINE_AA, shift=4
    )
