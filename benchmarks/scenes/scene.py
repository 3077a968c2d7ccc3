"""A scene, and the frames and truth that it gives."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks.scenes.backdrop import mottle, paint_backdrop
from benchmarks.scenes.canvas import Figure, cast_shadows, paint
from benchmarks.scenes.effects import Effect
from benchmarks.scenes.routes import Route
from benchmarks.scenes.things import Car, Crate
from benchmarks.scenes.view import ELEVATED, Part, View
from benchmarks.scenes.walkers import Walker
from tracker.arrays import Bytes, Floats
from tracker.results import Box

_BACKDROP, _GRAIN, _FRAME, _LOOKS, _CREASES = range(5)  # independent streams of the one seed
_GRAIN_MARGIN = 96


@dataclass(frozen=True, slots=True)
class Shot:
    """One frame and its truth."""

    time: float
    image: Bytes
    """BGR."""
    labels: NDArray[np.uint16]
    """The id of the mover seen at each pixel, or 0."""
    boxes: dict[int, Box]
    """By id, round the whole of each mover who is at least partly inside the picture, hidden or not."""


@dataclass(frozen=True)
class Scene:
    """A sequence of shots, each rendered on demand. Movers have ids from 1, in the order given."""

    movers: Sequence[Walker | Car] = ()
    _: KW_ONLY
    props: Sequence[Crate] = ()
    effects: Sequence[Effect] = ()
    view: View = ELEVATED
    size: tuple[int, int] = (384, 288)
    fps: float = 10
    seconds: float = 6
    noise: float = 2
    """The sensor's standard deviation, in grey levels."""
    shadows: float = 0.3
    """The share of the light that a shadow takes away."""
    seed: int = 0

    def __len__(self) -> int:
        return round(self.seconds * self.fps)

    def __iter__(self) -> Iterator[Shot]:
        return (self.at(index / self.fps) for index in range(len(self)))

    def at(self, time: float) -> Shot:
        """The shot at any time; it does not depend on which were rendered before."""
        random = self._random(_FRAME, round(time * 1e6))
        turn = sum((np.array(effect.aim(time)) for effect in self.effects), np.zeros(2)) * self.size[1]
        figures = sorted(self._figures(time, turn), key=lambda figure: figure.row)
        image = cast_shadows(self._behind(time, turn), figures, self.shadows)
        labels = np.zeros(image.shape[:2], np.uint16)
        boxes = {}
        for figure in figures:
            if paint(image, labels, figure) and figure.label:
                boxes[figure.label] = figure.box
        for effect in self.effects:
            image = effect.develop(image, time, random)
        return Shot(time, self._add_noise(image, random), labels, dict(sorted(boxes.items())))

    def write(self, path: Path, *, crf: int = 18, preset: str = "veryfast") -> Path:
        """Save the scene as H.264 video, which needs an even width and height."""
        rate = Fraction(self.fps).limit_denominator(1001)
        with av.open(str(path.absolute()), "w") as container:
            stream = container.add_stream("libx264", rate, {"crf": str(crf), "preset": preset})
            stream.codec_context.width, stream.codec_context.height = self.size
            for shot in self:
                planes = cv2.cvtColor(shot.image, cv2.COLOR_BGR2YUV_I420)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
            container.mux(stream.encode())
        return path

    @cached_property
    def backdrop(self) -> Bytes:
        """The empty scene, without props, effects or noise."""
        return paint_backdrop(self.size, self.view, self._random(_BACKDROP))

    def _behind(self, time: float, turn: Floats) -> Bytes:
        backdrop = self.backdrop
        for effect in self.effects:
            backdrop = effect.stir(backdrop, time)
        if not turn.any():
            return backdrop
        shift = np.column_stack([np.eye(2), -turn])
        return cv2.warpAffine(backdrop, shift, self.size, borderMode=cv2.BORDER_REFLECT)

    def _figures(self, time: float, turn: Floats) -> Iterator[Figure]:
        for label, (mover, route) in enumerate(zip(self.movers, self._routes, strict=True), start=1):
            if pose := route.pose(time):
                parts = mover.parts(pose, self.view, self._random(_LOOKS, label))
                yield self._place(label, parts, pose.x, pose.y, turn)
        for prop in self.props:
            if time < prop.until:
                yield self._place(0, prop.parts(self.view), prop.x, prop.y, turn)

    def _place(self, label: int, parts: list[Part], x: float, y: float, turn: Floats) -> Figure:
        feet, scale = np.multiply((x, y), self.size) - turn, self.view.height(y) * self.size[1]
        return Figure(
            label,
            row=y,
            polygons=[feet + scale * part.polygon for part in parts],
            colours=[part.colour for part in parts],
            shadows=[feet + scale * self.view.shadow(part.polygon) for part in parts],
            creases=1 + 0.08 * mottle((8, 16), 12, self._random(_CREASES, label)),
        )

    @cached_property
    def _routes(self) -> list[Route]:
        return [Route(mover.waypoints, self.view, self.size[0] / self.size[1]) for mover in self.movers]

    @cached_property
    def _grain(self) -> NDArray[np.int16]:
        """A sheet of noise larger than the picture. Cutting it at random is far quicker than drawing anew."""
        shape = self.size[1] + _GRAIN_MARGIN, self.size[0] + _GRAIN_MARGIN, 1
        grey = self._random(_GRAIN).standard_normal(shape, dtype=np.float32)
        return np.rint(self.noise * grey).astype(np.int16).repeat(3, axis=2)

    def _add_noise(self, image: Bytes, random: np.random.Generator) -> Bytes:
        left, top = random.integers(_GRAIN_MARGIN, size=2)
        grain = self._grain[top : top + self.size[1], left : left + self.size[0]]
        return cv2.add(image, grain, dtype=cv2.CV_8U)

    def _random(self, stream: int, index: int = 0) -> np.random.Generator:
        return np.random.default_rng([self.seed, stream, index])
