"""Empty scenes, and the changes in them that are nobody: light, leaves, water, rain and cobwebs."""

from functools import cache
from random import Random

import cv2
import numpy as np

from tracker.arrays import Bytes, Plane
from training.solids import any_colour

SIDE = 256
"""Pictures are drawn at twice the size that the network sees."""
BACKDROPS = 300


def noise(random: Random, grain: int) -> Plane:
    """A random field of unit deviation, whose features are `grain` pixels across."""
    return _window(_noise_field(grain), random)


def backdrop(random: Random) -> Bytes:
    """Planes of Y, U, V and a zero."""
    return _window(_backdrop(random.randrange(BACKDROPS)), random).copy()


def disturb(picture: Bytes, scene: Bytes, random: Random) -> None:
    random.choice(
        (_light, _light, _leaves, _leaves, _cobweb, _rain, _specks, _specks, _scraps, _scraps, _shake)
    )(picture, scene, random)


def _window(field: np.ndarray, random: Random) -> np.ndarray:
    top, left = random.randrange(SIDE), random.randrange(SIDE)
    return field[top : top + SIDE, left : left + SIDE]


def _place(random: Random) -> tuple[int, int]:
    return random.randrange(-20, SIDE + 20), random.randrange(-20, SIDE + 20)


@cache
def _noise_field(grain: int) -> Plane:
    coarse = np.random.default_rng(grain).standard_normal((2 * SIDE // grain,) * 2, np.float32)
    field = cv2.resize(coarse, (2 * SIDE,) * 2, interpolation=cv2.INTER_CUBIC)
    return field / field.std()


@cache
def _backdrop(seed: int) -> Bytes:
    """Overlapping shapes of all sizes have much the statistics of a photograph."""
    random = Random(seed)
    ground = np.array(any_colour(random, 0.14))
    image, variety = np.full((2 * SIDE, 2 * SIDE, 4), (*ground, 0), np.uint8), random.uniform(0.15, 1)
    for reach in sorted(
        (4 / random.uniform(0.01, 0.5) for _ in range(random.choice((8, 40, 200, 900)))), reverse=True
    ):
        colour = *(ground + variety * (any_colour(random, 0.2) - ground)).tolist(), 0
        x, y = random.randrange(2 * SIDE), random.randrange(2 * SIDE)
        other = x + int(random.gauss(0, reach)), y + int(random.gauss(0, reach))
        if random.random() < 0.6:
            cv2.rectangle(image, (x, y), other, colour, -1)
        else:
            cv2.line(image, (x, y), other, colour, random.randint(1, 2 + int(reach / 4)))
    texture = sum(random.uniform(0, 0.06) * _noise_field(grain) for grain in (2, 8, 64))
    image[..., 0] = np.clip(image[..., 0] * (1 + texture), 16, 240)
    return image


def _patches(random: Random) -> Plane:
    """From 0 to 1, over a part of the picture."""
    field = noise(random, random.choice((16, 32, 64))) + random.uniform(0, 0.5) * noise(random, 8)
    return np.clip((field - random.uniform(0.5, 1.8)) * random.choice((1, 3, 10)), 0, 1)


def _light(picture: Bytes, scene: Bytes, random: Random) -> None:
    gain = random.choice((-0.6, -0.4, 0.4, 1))
    picture[..., 0] = np.clip(picture[..., 0] * (1 + gain * _patches(random)), 0, 255)


def _leaves(picture: Bytes, scene: Bytes, random: Random) -> None:
    where, grain = _patches(random) * random.uniform(10, 45), random.choice((2, 4, 8))
    for image in (picture, scene):
        image[..., 0] = np.clip(image[..., 0] + where * noise(random, grain), 0, 255)


def _cobweb(picture: Bytes, scene: Bytes, random: Random) -> None:
    """Threads and motes close to the lens, out of focus and lit by its lamp."""
    glow = np.zeros((SIDE, SIDE), np.uint8)
    for _ in range(random.randint(1, 5)):
        start, end = np.array(_place(random)), np.array(_place(random))
        along = np.linspace(0, random.choice((0.02, 0.3, 1, 2)), 9)[:, None]
        thread = start + along * (end - start) + np.sin(3 * along) * random.gauss(0, 15)
        cv2.polylines(
            glow, [thread.astype(np.int32)], False, random.randint(40, 200), random.choice((2, 4, 8, 14, 24))
        )
    glow = cv2.blur(glow, (random.randint(1, 12),) * 2) * (1 + random.uniform(0, 0.4) * noise(random, 16))
    picture[..., 0] = np.clip(picture[..., 0] + glow, 0, 255)


def _rain(picture: Bytes, scene: Bytes, random: Random) -> None:
    slant, length = random.gauss(0, 0.4), random.uniform(5, 70)
    for _ in range(random.randint(1, 20)):
        (x, y), colour = _place(random), (random.uniform(130, 250), 128, 128, 0)
        cv2.line(picture, (x, y), (int(x + slant * length), int(y + length)), colour, random.randint(1, 4))


def _specks(picture: Bytes, scene: Bytes, random: Random) -> None:
    for _ in range(random.randint(1, 14)):
        axes = random.randint(1, 12), random.randint(1, 5)
        cv2.ellipse(
            picture, _place(random), axes, random.uniform(0, 180), 0, 360, (*any_colour(random), 0), -1
        )


def _scraps(picture: Bytes, scene: Bytes, random: Random) -> None:
    """Ragged glimpses of something else, as on a screen, in a window or between parked things."""
    field = cv2.resize(noise(random, 8)[: SIDE // random.choice((1, 2))], (SIDE, SIDE))
    where = field + 0.6 * noise(random, 64) > random.uniform(1.8, 2.8)
    cv2.copyTo(backdrop(random), where.view(np.uint8), picture)


def _shake(picture: Bytes, scene: Bytes, random: Random) -> None:
    scene[:] = np.roll(scene, (random.randint(-2, 2), random.randint(-2, 2)), (0, 1))
