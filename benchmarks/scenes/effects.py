"""What happens to real cameras. Times are in seconds, and distances in fractions of the picture's height."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from tracker.arrays import Bytes


class Effect:
    """Each effect overrides one of these steps. None of them spoils the truth."""

    def aim(self, time: float) -> tuple[float, float]:
        """How far right and down the camera has turned."""
        return 0, 0

    def stir(self, backdrop: Bytes, time: float) -> Bytes:
        """Change the scene behind the people."""
        return backdrop

    def develop(self, image: Bytes, time: float, random: np.random.Generator) -> Bytes:
        """Change the finished picture."""
        return image


@dataclass(frozen=True)
class Shake(Effect):
    """The camera trembles on its mount."""

    start: float = 0
    end: float = math.inf
    reach: float = 0.008

    def aim(self, time: float) -> tuple[float, float]:
        reach = self.reach / 2 if self.start <= time < self.end else 0
        across, down = math.sin(17 * time) + math.sin(41 * time), math.sin(23 * time) + math.cos(37 * time)
        return reach * across, reach * down


@dataclass(frozen=True)
class Bump(Effect):
    """The camera is knocked to a new view, and stays there."""

    at: float
    by: tuple[float, float] = (0.17, 0.07)

    def aim(self, time: float) -> tuple[float, float]:
        return self.by if time >= self.at else (0, 0)


@dataclass(frozen=True)
class Pan(Effect):
    """The camera turns steadily to the right."""

    start: float = 0
    end: float = math.inf
    speed: float = 0.1

    def aim(self, time: float) -> tuple[float, float]:
        return self.speed * (min(max(time, self.start), self.end) - self.start), 0


@dataclass(frozen=True)
class Ripples(Effect):
    """A band of rows wavers, as water and foliage do."""

    top: float = 0
    bottom: float = 0.3
    reach: float = 0.006

    def stir(self, backdrop: Bytes, time: float) -> Bytes:
        height, width = backdrop.shape[:2]
        band = slice(round(self.top * height), round(self.bottom * height))
        y, x = np.mgrid[band, :width].astype(np.float32)
        across = x + self.reach * height * np.sin((31 * x + 90 * y) / height + 7 * time)
        down = y + self.reach * height * np.sin((70 * x - 43 * y) / height + 11 * time)
        stirred = backdrop.copy()
        stirred[band] = cv2.remap(backdrop, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        return stirred


@dataclass(frozen=True)
class Exposure(Effect):
    """The whole picture ramps to `gain` times its brightness."""

    start: float
    seconds: float = 1
    gain: float = 1.5

    def develop(self, image: Bytes, time: float, random: np.random.Generator) -> Bytes:
        gain = np.interp(time, (self.start, self.start + self.seconds), (1, self.gain))
        return cv2.convertScaleAbs(image, alpha=gain)


@dataclass(frozen=True)
class LightsOn(Effect):
    """Blue dusk, and then at once a warm lamp that lights one side more than the other."""

    at: float

    def develop(self, image: Bytes, time: float, random: np.random.Generator) -> Bytes:
        if time < self.at:
            return cv2.transform(image, np.diag([0.55, 0.48, 0.45]))
        y, x = np.mgrid[0:1:16j, 0:1:16j]
        pool = 0.7 + 0.5 * np.exp(-((x - 0.35) ** 2 + (y - 0.65) ** 2) / 0.15)
        light = cv2.resize(pool[..., None] * (0.88, 1, 1.08), (image.shape[1], image.shape[0]))
        return cv2.multiply(image, light, dtype=cv2.CV_8U)


@dataclass(frozen=True)
class Infrared(Effect):
    """The picture turns grey, and not the grey of its brightness: leaves and red cloth glow."""

    at: float

    def develop(self, image: Bytes, time: float, random: np.random.Generator) -> Bytes:
        return cv2.transform(image, np.array([[-0.9, 0.9, 0.75, 45]] * 3)) if time >= self.at else image


@dataclass(frozen=True)
class Clock(Effect):
    """A burnt-in date and time that ticks every second, starting at (x, y) as fractions of the picture."""

    x: float = 0.03
    y: float = 0.08

    def develop(self, image: Bytes, time: float, random: np.random.Generator) -> Bytes:
        height, width = image.shape[:2]
        minutes, seconds = divmod(int(time) + 59 * 60 + 55, 60)
        text = f"2024-05-17 {9 + minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
        origin = round(self.x * width), round(self.y * height)
        return cv2.putText(image, text, origin, cv2.FONT_HERSHEY_SIMPLEX, height / 520, (255, 255, 255), 2)


@dataclass(frozen=True)
class Rain(Effect):
    """Pale streaks, in new places in every frame."""

    drops: int = 150

    def develop(self, image: Bytes, time: float, random: np.random.Generator) -> Bytes:
        height, width = image.shape[:2]
        starts = random.uniform((0, -0.05 * height), (width, height), (self.drops, 2))
        falls = random.uniform(0.02, 0.07, (self.drops, 1)) * height * (0.2, 1)
        streaks = list(np.stack([starts, starts + falls], axis=1).astype(np.int32))
        wet = cv2.polylines(image.copy(), streaks, False, (235, 230, 225), 1 + height // 700, cv2.LINE_AA)
        return cv2.addWeighted(image, 0.55, wet, 0.45, 0)


@dataclass(frozen=True)
class Insect(Effect):
    """A dark blur the size of a person crawls over the lens: by default for three frames at 10 a second."""

    at: float
    seconds: float = 0.3
    x: float = 0.6
    y: float = 0.5

    def develop(self, image: Bytes, time: float, random: np.random.Generator) -> Bytes:
        age = round(time - self.at, 6)
        if not 0 <= age < self.seconds:
            return image
        height, width = image.shape[:2]
        y, x = np.ogrid[:height, :width]
        across, down = (x - (self.x + 0.1 * age) * width) / height, y / height - self.y
        cover = np.clip(4 * (1.1 - np.hypot(across / 0.05, down / 0.11)), 0, 0.85)
        return (image * (1 - cover[..., None])).astype(np.uint8)
