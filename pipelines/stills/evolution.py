"""A video of contours at work, from the first circles to the result."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import av

from pipelines.config.video import VideoSettings
from pipelines.drawing.writer import VideoShape, VideoWriter
from pipelines.footage.picture import Conformer, Picture
from pipelines.stills.drawing import canvas_of, draw_evolving, draw_overlay
from tracker.arrays import Bytes, Ring
from tracker.picture_results import Segmentation

RATE = 10
LONGEST_SIDE = 1280


class EvolutionVideo(VideoWriter):
    """A frame for each sweep. The first and the last are held for a second."""

    def __init__(self, path: Path, picture: Bytes, closed: bool, settings: VideoSettings) -> None:
        self._zoom = min(LONGEST_SIDE / max(picture.shape[:2]), 1.0)
        self._picture, self._rings_closed = picture, closed
        self._ground = canvas_of(picture, self._zoom)
        self._conform = Conformer(path.name)
        self._frames = 0
        height, width, _ = self._ground.shape
        super().__init__(path, VideoShape((width, height), Fraction(RATE)), settings)

    def show(self, rings: Sequence[Ring]) -> None:
        image = draw_evolving(self._ground, (ring * self._zoom for ring in rings), self._rings_closed)
        self._hold(image, 1 if self._frames else RATE)

    def conclude(self, found: Segmentation) -> None:
        self._hold(draw_overlay(self._picture, found, self._zoom), RATE)

    def _hold(self, image: Bytes, frames: int) -> None:
        for _ in range(frames):
            self.write(
                Picture(self._conform(av.VideoFrame.from_ndarray(image, "bgr24")), self._frames / RATE)
            )
            self._frames += 1
