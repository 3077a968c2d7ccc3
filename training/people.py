"""People: walking, running, standing, crouching, seated or cycling, with what they wear and carry."""

import math
from random import Random

from training.solids import Colour, Point, Solid, any_colour, shaded

POSTURES = {"walking": 56, "standing": 23, "running": 5, "crouching": 7, "seated": 5, "cycling": 4}


def person(random: Random) -> Solid:
    uniform, body = random.uniform, Solid("person")
    posture = random.choices(list(POSTURES), list(POSTURES.values()))[0]
    top, trousers, shoes = any_colour(random), any_colour(random, 0.55), any_colour(random, 0.7)
    skin = uniform(50, 200), uniform(108, 126), uniform(132, 152)
    if random.random() < 0.15:  # against the light
        top, trousers, shoes, skin = (any_colour(random, 1) for _ in range(4))
    girth, lean = uniform(0.85, 1.3), _lean(posture, random)
    legs = _legs(posture, random)
    drop = max(0.24 * math.cos(thigh) + 0.245 * math.cos(shin) for thigh, shin, _ in legs)
    hips = 0.55 if posture == "cycling" else 0.03 + drop

    def spine(length: float, side: float = 0.0, ahead: float = 0.0) -> Point:
        return length * math.sin(lean) + ahead, side, hips + length * math.cos(lean)

    has_shorts, has_sleeves, is_gesturing = (random.random() < chance for chance in (0.15, 0.7, 0.25))
    for side, (thigh, shin, spread) in zip((-1, 1), legs, strict=True):
        hip = spine(0, 0.045 * side)
        knee = _hang(hip, 0.24, thigh, side * spread)
        ankle = _hang(knee, 0.245, shin, side * spread / 2)
        leg = shaded(trousers, uniform(0.8, 1.15))
        body.add(leg, 0.046 * girth, hip, knee)
        body.add(skin if has_shorts else leg, 0.033 * girth, knee, ankle)
        body.add(shoes, 0.024, ankle, _hang(ankle, 0.08, 1.5 + min(shin, 0), 0))
        body.add(
            shaded(top, uniform(0.85, 1.1)), 0.066 * girth, spine(0.04, 0.03 * side), spine(0.25, 0.04 * side)
        )

        swing = uniform(-0.5, 1.6) if is_gesturing else -0.8 * max(-0.6, min(thigh, 0.6))
        bend = uniform(0, 2) if is_gesturing or posture == "running" else uniform(0.05, 0.6)
        if posture in ("cycling", "seated"):
            swing, bend = uniform(0.1, 0.8), uniform(0.3, 1.3)
        shoulder = spine(0.27, side * (0.03 + 0.065 * girth))
        elbow = _hang(shoulder, 0.17, swing, side * uniform(0, 0.7 if is_gesturing else 0.2))
        hand = _hang(elbow, 0.18, swing + bend, side * uniform(-0.3, 0.2))
        sleeve = shaded(top, uniform(0.7, 1.2))
        body.add(sleeve, 0.031 * girth, shoulder, elbow)
        body.add(sleeve if has_sleeves else skin, 0.023 * girth, elbow, hand)
        body.add(skin, 0.018, hand, hand)

    head, hair = uniform(0.047, 0.062), any_colour(random, 0.75)
    body.add(skin, 0.028, spine(0.3), spine(0.37))
    body.add(skin, 0.9 * head, spine(0.385, ahead=0.02), spine(0.41, ahead=0.018))
    body.add(hair, head, spine(0.32 if random.random() < 0.25 else 0.41, ahead=-0.02), spine(0.425))
    if random.random() < 0.2 and posture in ("walking", "standing"):  # a coat or a skirt
        hem, flare = uniform(0.08, 0.4), uniform(0.08, 0.13)
        ring = [(math.cos(turn), math.sin(turn)) for turn in range(6)]
        body.add(top, 0, *(spine(z, y * r, x * r) for z, r in ((0.15, 0.08), (-hem, flare)) for x, y in ring))
    for _ in range(random.choice((0, 0, 1, 2))):  # a scarf, a print, an open jacket
        ends = (spine(uniform(0.03, 0.28), uniform(-0.05, 0.05), uniform(-0.06, 0.06)) for _ in range(2))
        body.add(any_colour(random), uniform(0.015, 0.04), *ends)
    if posture == "cycling":
        _add_bicycle(body, any_colour(random, 0.6), random.choice((0.012, 0.012, 0.06)))
    else:
        _add_luggage(body, hips, random)
    return body


def _lean(posture: str, random: Random) -> float:
    low, high = {"running": (0.1, 0.4), "crouching": (0.1, 1.1), "cycling": (0.2, 0.8)}.get(
        posture, (-0.05, 0.17)
    )
    return random.uniform(low, high)


def _legs(posture: str, random: Random) -> list[tuple[float, float, float]]:
    """For each leg, the forward swing of thigh and shin, and how far it is spread."""
    uniform, phase = random.uniform, random.uniform(0, math.tau)
    beats = phase, phase + math.pi
    if posture == "standing":
        return [(uniform(-0.08, 0.12), uniform(-0.12, 0.05), uniform(-0.03, 0.13)) for _ in beats]
    if posture == "crouching":
        bend, spread = uniform(0, 0.9), uniform(0, 0.55)
        return [(bend + uniform(-0.3, 0.3), -0.6 * bend + uniform(-0.2, 0.2), spread) for _ in beats]
    if posture == "seated":
        return [(uniform(1.3, 1.6), uniform(-0.3, 0.5), uniform(0, 0.3)) for _ in beats]
    if posture == "cycling":
        return [(0.8 + 0.4 * math.sin(beat), -0.2 + 0.3 * math.cos(beat), 0.1) for beat in beats]
    stride = uniform(0.5, 0.8) if posture == "running" else uniform(0.2, 0.46)
    swings = [(stride * math.sin(beat), 2.2 * stride * max(math.cos(beat + 0.5), 0)) for beat in beats]
    return [(swing + 0.05, swing - lift, uniform(-0.04, 0.05)) for swing, lift in swings]


def _add_luggage(body: Solid, hips: float, random: Random) -> None:
    colour, side, size = any_colour(random), random.choice((-1, 1)), random.uniform(0.7, 1.3)
    kind = random.choices(
        ["none", "rucksack", "bag", "suitcase", "trolley", "umbrella"], [55, 15, 17, 6, 5, 2]
    )[0]
    if kind == "rucksack":
        body.add(colour, 0.065 * size, (-0.1, 0, hips + 0.1), (-0.08, 0, hips + 0.22))
    elif kind == "bag":
        up = random.uniform(0.15, 0.5)
        body.add_block(
            colour, (-0.09 * size, 0.13 * side, up), (0.09 * size, 0.2 * side, up + 0.17 * size), False
        )
    elif kind == "suitcase":
        body.add_block(colour, (-0.45, 0.05 * side, 0), (-0.27, 0.3 * side, 0.36 * size), False)
    elif kind == "trolley":
        body.add_block(colour, (0.28, -0.14, random.uniform(0.05, 0.3)), (0.7, 0.14, 0.48 * size), False)
        body.add(colour, 0.02, (0.2, 0, 0.58), (0.4, 0, 0.02), is_boxed=False)
    elif kind == "umbrella":
        rim = [(0.28 * math.cos(turn), 0.28 * math.sin(turn), 1.0) for turn in range(6)]
        body.add(colour, 0, *rim, (0.1, 0, 1.13), (-0.1, 0, 1.13), is_boxed=False)


def _add_bicycle(body: Solid, colour: Colour, thickness: float) -> None:
    """With thick tubes it is a motorcycle."""
    for axle in (-0.22, 0.4):
        rim = [
            (axle + 0.19 * math.cos(n * math.pi / 4), 0, 0.2 + 0.19 * math.sin(n * math.pi / 4))
            for n in range(9)
        ]
        for n in range(8):
            body.add((30, 128, 128), 0.01 + thickness / 3, rim[n], rim[n + 1], is_boxed=False)
        body.add(colour, thickness, (axle, 0, 0.2), (0.7 * axle + 0.05, 0, 0.55), is_boxed=False)
    body.add(colour, 1.5 * thickness, (-0.22, 0, 0.2), (0.3, 0, 0.48), is_boxed=False)


def _hang(joint: Point, length: float, swing: float, spread: float) -> Point:
    """The far end of a bone that is swung forward, and out, from hanging straight down."""
    down = length * math.cos(spread)
    return (
        joint[0] + down * math.sin(swing),
        joint[1] + length * math.sin(spread),
        joint[2] - down * math.cos(swing),
    )
