"""One training example: a staged picture, its empty scene, and what background subtraction makes of them."""

import math
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from tracker.arrays import Bytes, Floats
from tracker.background.gaussian import FOREGROUND, GAIN_ROWS, Gaussians, compare
from tracker.background.settings import BackgroundSettings
from tracker.background.tolerance import tolerance_for
from tracker.boxes import intersections
from tracker.picture import Picture
from training import others, scenery
from training.painting import Sprite
from training.people import person
from training.scenery import SIDE, noise
from training.solids import Camera, any_colour

SEEN = SIDE // 2
KINDS = {person: 70, others.vehicle: 15, others.quadruped: 4, others.bird: 7, others.loose_object: 10}


class Subject(NamedTuple):
    label: str
    box: Floats
    """Left, top, right and bottom of the whole body."""
    clipped: Floats
    """The part of that which is in the picture."""
    shown: float
    """The share of the clipped box in which it is both in sight and foreground."""


class Render(NamedTuple):
    planes: Bytes
    """As `encode` takes them."""
    subjects: list[Subject]


def render(seed: int) -> Render:
    random = Random(seed)
    camera, scene = Camera.any(random), scenery.backdrop(random)
    sprites, edges = (
        _close_up(camera, random) if random.random() < 0.06 else (_cast(camera, random), _edges(random))
    )
    picture = scene.copy()
    _paint_ground(picture, sprites, random)
    for number, sprite in enumerate(sprites, 1):
        fate = random.choices(["present", "ghost", "lingering"], [89, 7, 4])[0]
        if fate != "ghost":
            sprite.paint(picture, number)
        if fate != "present":  # the empty scene has been learned with them in it
            sprite.origin = sprite.origin + (step := np.array([random.gauss(0, 0.1), 0]) * sprite.size)
            sprite.paint(scene, number)
            sprite.origin = sprite.origin - step
    _add_folds(picture, scene, random)
    _add_obstacles(picture, scene, random)
    for _ in range(random.choice((0, 0, 0, 1, 1, 2))):
        scenery.disturb(picture, scene, random)

    planes, (left, top, right, bottom) = _subtracted(picture, scene, random), edges
    framed = np.full_like(planes, (0, 0, 0, 255))
    framed[top:bottom, left:right] = planes[top:bottom, left:right]
    shown = np.bincount(picture[::2, ::2, 3][framed[..., 0] >= FOREGROUND], minlength=len(sprites) + 1)
    subjects = []
    for number, sprite in enumerate(sprites, 1):
        clipped = np.clip(sprite.box / 2, (left, top) * 2, (right, bottom) * 2)
        if (area := (clipped[2] - clipped[0]) * (clipped[3] - clipped[1])) > 0:
            subjects.append(Subject(sprite.label, sprite.box / 2, clipped, shown[number] / area))
    return Render(framed, subjects)


def _cast(camera: Camera, random: Random) -> list[Sprite]:
    """Groups of a kind, from far to near. Some are too large to be found, and must give no answer."""
    low, high = random.choices([(11, 24), (22, 60), (60, 260)], [13, 71, 16])[0]
    usual, sprites = 2 * low * (high / low) ** random.random(), []
    for _ in range(random.randint(1, 2) if usual > 130 else random.randint(4, 12)):
        kind = random.choices(list(KINDS), list(KINDS.values()))[0]
        if camera.distance < 2 or (abs(camera.roll) > 0.6 and random.random() < 0.4):  # indoors
            kind = person if random.random() < 0.7 or kind is others.vehicle else kind
        size = usual * math.exp(random.gauss(0, random.choice((0.1, 0.1, 0.5))))
        middle, heading = (
            np.array([random.uniform(10, SIDE - 10) for _ in range(2)]),
            random.uniform(0, math.tau),
        )
        first = Sprite(kind(random), heading, camera)
        scale = size / first.size * (random.uniform(0.8, 2) if kind is others.vehicle else 1)
        origin = middle - (first.box[:2] + first.box[2:]) / 2 * scale
        first.moved(origin, scale)
        # Unrelated things pile up far less often in real views than they would by chance here.
        if (
            sprites
            and intersections(first.box[None], np.array([each.box for each in sprites])).any()
            and random.random() < 0.85
        ):
            continue
        sprites.append(first)
        for _ in range(
            random.choice((0, 0, 0, 0, 1, 1, 1, 2, 4) if kind in (person, others.bird) else (0, 0, 1))
        ):
            apart = 2.5 if kind is others.vehicle else random.uniform(0.22, 0.6) + 0.1 * camera.pitch
            bearing, depth = (
                random.uniform(0, math.tau),
                random.choice((1, 1, 3)) if camera.pitch < 0.5 else 1,
            )
            step = apart * np.array([[math.cos(bearing), depth * math.sin(bearing), 0]])
            (offset,), (zoom,) = camera.project(step)
            facing = heading + random.gauss(0, random.choice((0.2, 2)))
            companion = Sprite(kind(random), facing, camera)
            # At eye level whoever is nearer has lower feet, and their head stays on the horizon.
            offset[1] += (zoom - 1) * 0.8 * (camera.pitch < 0.25)
            stature = random.uniform(0.55, 0.8) if random.random() < 0.05 else random.gauss(1, 0.05)
            sprites.append(companion.moved(origin + offset * scale, scale * zoom * stature))
            origin = random.choice((origin, companion.origin))
    return sorted(sprites, key=lambda sprite: sprite.origin[1])


def _close_up(camera: Camera, random: Random) -> tuple[list[Sprite], list[int]]:
    """Who fills a picture that has been halved until it is tiny, and that picture's edges."""
    top, height = random.randint(20, 50), random.randint(24, 70)
    sprites = []
    for x in random.sample(range(40, SIDE - 30, 56), random.randint(1, 3)):
        sprite = Sprite(person(random), random.uniform(0, math.tau), camera)
        scale = 2 * height * random.uniform(0.6, 3.2 - 1.3 * camera.pitch) / sprite.size
        head = x, 2 * (top + height * random.uniform(-0.2, 0.4))
        sprites.append(sprite.moved(head - scale * np.array([sprite.box[::2].mean(), sprite.box[1]]), scale))
    return sprites, [random.randint(2, 25), top, SEEN - random.randint(2, 25), top + height]


def _paint_ground(picture: Bytes, sprites: list[Sprite], random: Random) -> None:
    if random.random() < 0.15:
        mirror, gloss = picture.copy(), random.uniform(0.15, 0.6)
        for sprite in sprites:
            sprite.paint_reflection(mirror)
        cv2.addWeighted(picture, 1 - gloss, mirror, gloss, 0, picture)
    if random.random() < 0.6:
        shade, bearing = np.zeros((SIDE, SIDE), np.uint8), random.uniform(0, math.tau)
        length, softness = random.choice((0.1, 0.4, 0.8, 1.5, 2.5)), random.choice((1, 3, 3, 9, 17))
        for sprite in sprites:
            sprite.paint_shadow(shade, bearing, length)
        depth = np.float32(random.uniform(0.1, 0.8) / 255)
        picture[..., 0] = 16 + (picture[..., 0] - np.float32(16)) * (
            1 - depth * cv2.blur(shade, (softness,) * 2)
        )


def _add_folds(picture: Bytes, scene: Bytes, random: Random) -> None:
    """Shading on the bodies, and places where they have the very colour of the scene."""
    folds = random.uniform(0, 0.16) * noise(random, 4) + random.uniform(0, 0.2) * noise(random, 16)
    for image in (picture, scene):
        image[..., 0] = np.clip(image[..., 0] * (1 + folds * (image[..., 3] > 0)), 16, 255)
    if random.random() < 0.4:
        alike = noise(random, random.choice((8, 16, 32))) > random.uniform(0.4, 1.6)
        blend = cv2.addWeighted(picture, 0.12, scene, 0.88, 0)
        cv2.copyTo(blend, (alike & (picture[..., 3] > 0)).view(np.uint8), picture)
        picture[..., 3][alike] = 0


def _add_obstacles(picture: Bytes, scene: Bytes, random: Random) -> None:
    """Poles, rails and signs, which belong to the scene and stand in front."""
    for _ in range(random.choice((0, 0, 0, 1, 2, 4))):
        width, height = random.choice([(random.randint(2, 12), 150), (200, random.randint(2, 12)), (36, 30)])
        left, top, colour = random.randint(-50, SIDE), random.randint(-50, SIDE), (*any_colour(random), 0)
        for image in (picture, scene):
            cv2.rectangle(image, (left, top), (left + width, top + height), colour, -1)


def _subtracted(picture: Bytes, scene: Bytes, random: Random) -> Bytes:
    """Filmed by a poor or a good camera, and compared by the tracker's own model."""
    side = random.choice((SEEN, SEEN, SIDE))  # large people are compared first, and halved afterwards
    blur, exposure = random.uniform(0.3, 1.1), random.choice((1, 1, 1, random.uniform(0.25, 1)))
    colourfulness, grain = random.choice((0, 0.5, 1, 1, 1)) * exposure, random.uniform(0.3, 3.5)

    if random.random() < 0.15:  # a long exposure
        smear = random.choice([(random.randint(3, 7), 1), (1, random.randint(3, 7))])
        picture = np.where(
            cv2.dilate(picture[..., 3], np.ones(smear[::-1]))[..., None], cv2.blur(picture, smear), picture
        )

    def filmed(image: Bytes, gain: float, grain: float) -> Picture:
        y, u, v, _ = cv2.split(cv2.GaussianBlur(cv2.resize(image, (side, side)), (5, 5), blur))
        luma = (
            16 + (y - np.float32(16)) * gain + grain * noise(random, random.choice((1, 2, 4)))[:side, :side]
        )
        halves = [cv2.resize(plane, (side // 2,) * 2) for plane in (u, v)]
        chroma = [
            cv2.convertScaleAbs(half, alpha=colourfulness, beta=128 * (1 - colourfulness)) for half in halves
        ]
        return Picture(np.clip(luma, 0, 255).astype(np.uint8), np.array(chroma))

    now, empty = filmed(picture, exposure, grain), filmed(scene, exposure * random.gauss(1, 0.015), 0)
    model, evidence = (
        Gaussians.around(empty, grain * random.uniform(0.7, 3)),
        np.empty((side, side), np.uint8),
    )
    gain = np.ones((side // GAIN_ROWS, side), np.float32)
    compare(now, model, gain, tolerance_for(model, BackgroundSettings()), evidence)
    return cv2.resize(cv2.merge([evidence, now.luma, empty.luma, np.zeros_like(evidence)]), (SEEN, SEEN))


def _edges(random: Random) -> list[int]:
    """The picture's edges. What reaches the edge of the render is cut off by one too."""
    insets = [random.randint(2, 36) if random.random() < 0.2 else 2 for _ in range(4)]
    return [insets[0], insets[1], SEEN - insets[2], SEEN - insets[3]]
