"""What moves and is no person: vehicles, animals and loose objects."""

import math
from random import Random

from training.solids import Solid, any_colour, shaded


def vehicle(random: Random) -> Solid:
    """A car, a van or a bus: a body on wheels, and a glazed cabin that narrows to its roof."""
    uniform, body = random.uniform, Solid("vehicle")
    # Half the length, the height, and the shares of that half which bonnet and boot take.
    long, tall, bonnet, boot = random.choices(
        [(1.3, 0.84, 0.55, 0.35), (1.2, 0.92, 0.5, 0.05), (1.5, 1.25, 0.3, 0), (2.6, 1.8, 0.02, 0)],
        [4, 4, 2, 1],
    )[0]
    long, wide, tall = (
        long * uniform(0.88, 1.12),
        uniform(0.48, 0.56) + 0.1 * (tall > 1),
        tall * uniform(0.92, 1.1),
    )
    paint, glass, waist = any_colour(random, 0.3), (uniform(20, 120), 130, 126), tall * uniform(0.55, 0.65)
    corners = (1, 1), (1, -1), (-1, -1), (-1, 1)
    sill = [(x * long, y * wide * 0.95, 0.13) for x, y in corners]
    belt = [(x * long * 0.96, y * wide, waist * (0.85 if x > 0 else 1)) for x, y in corners]
    base = [(x * long * (1 - (bonnet if x > 0 else boot)), y * wide * 0.97, waist) for x, y in corners]
    rake = uniform(0.2, 0.45) if tall < 1.1 else 0.08
    roof = [(x - math.copysign(rake, x), y * 0.8, tall) for x, y, _ in base]
    body.add(shaded(paint, uniform(0.9, 1.3)), 0, *belt)
    body.add(shaded(paint, uniform(0.9, 1.3)), 0, *roof)
    for n, (x, y) in enumerate(corners):
        flank = shaded(paint, uniform(0.6, 1.1))
        body.add(flank, 0, sill[n], sill[n - 1], belt[n], belt[n - 1])
        body.add(shaded(glass, uniform(0.6, 1.4)), 0, base[n], base[n - 1], roof[n], roof[n - 1])
        body.add(flank, 0.03, base[n], roof[n])
        body.add(flank, 0.08, (x * long * 0.95, y * wide * 0.85, 0.3), (x * long * 0.7, y * wide * 0.85, 0.4))
        for radius, grey, out in ((0.19, 24, 1), (0.11, uniform(30, 170), 1.03)):
            rim = ((math.cos(turn * math.pi / 4), math.sin(turn * math.pi / 4)) for turn in range(8))
            wheel = [(0.62 * x * long + radius * a, y * wide * out, 0.19 + radius * b) for a, b in rim]
            body.add((grey, 128, 128), 0, *wheel, (0.62 * x * long, y * wide * 0.75, 0))
        lamp = x * long, y * wide * 0.7, 0.7 * waist
        body.add((uniform(60, 250), 128, 128 + 40 * (x < 0)), uniform(0.03, 0.09), lamp, lamp)
    return body


def quadruped(random: Random) -> Solid:
    uniform, body, coat = random.uniform, Solid("other"), any_colour(random)
    back, long, girth = uniform(0.12, 0.4), uniform(0.12, 0.25), uniform(0.05, 0.1)
    head = long + uniform(0.05, 0.14), uniform(-0.05, 0.05), back + uniform(-0.1, 0.18)
    body.add(coat, girth, (-long, 0, back), (long, 0, back))
    body.add(shaded(coat, uniform(0.7, 1.2)), 0.6 * girth, (long, 0, back), head)
    body.add(coat, 0.4 * girth, head, (head[0] + 0.08, head[1], head[2] - 0.03))
    body.add(coat, 0.015, (-long, 0, back), (-long - uniform(0.1, 0.2), 0, back + uniform(-0.1, 0.2)))
    for x in (-long, long):
        for y in (-girth / 2, girth / 2):
            body.add(shaded(coat, uniform(0.7, 1.1)), 0.02, (x, y, back), (x + uniform(-0.08, 0.08), y, 0))
    return body


def bird(random: Random) -> Solid:
    uniform, body, plumage = random.uniform, Solid("other"), any_colour(random)
    breast, rump = (0.08, 0, uniform(0.2, 0.3)), (-0.1, 0, 0.2)
    head = uniform(0.15, 0.3), 0, uniform(0.1, 0.52)
    body.add(plumage, uniform(0.1, 0.14), breast, rump)
    body.add(shaded(plumage, uniform(0.4, 1.2)), uniform(0.045, 0.07), breast, head)
    body.add(shaded(plumage, uniform(0.4, 1.2)), 0.04, rump, (-0.42, 0, uniform(0.08, 0.3)))
    is_flying, beat = random.random() < 0.2, uniform(0, 0.7)
    for side in (-1, 1):
        body.add(plumage, 0.01, (0, 0.04 * side, 0.15), (uniform(-0.05, 0.05), 0.04 * side, 0))
        tip = (-0.1, 0.6 * side, beat) if is_flying else (-0.3, 0.08 * side, 0.2)
        body.add(
            shaded(plumage, uniform(0.6, 1.6)), 0, (0.1, 0.1 * side, 0.3), (-0.12, 0.12 * side, 0.16), tip
        )
    return body


def loose_object(random: Random) -> Solid:
    """A bunch of balloons, a door, a crate, or a tangle such as a flag or a branch."""
    uniform, body, colour = random.uniform, Solid("other"), any_colour(random)
    kind = random.choice(("balloons", "door", "crate", "tangle"))
    if kind == "balloons":
        for _ in range(random.choice((1, 2, 5, 12))):
            centre = uniform(-0.2, 0.2), uniform(-0.2, 0.2), uniform(0.2, 1)
            body.add(any_colour(random, 0.2), uniform(0.07, 0.11), centre, centre)
    elif kind == "door":
        frame = [(0, 0, 0), (0.5, 0, 0), (0.5, 0, 1.2), (0, 0, 1.2)]
        if random.random() < 0.5:
            body.add(colour, 0, *frame)
        for n in range(4):
            body.add(shaded(colour, 0.7), uniform(0.015, 0.04), frame[n], frame[n - 1])
    elif kind == "crate":
        body.add_block(colour, (0, 0, 0), (uniform(0.2, 0.8), uniform(0.1, 0.5), uniform(0.1, 0.5)))
    else:
        end = 0.0, 0.0, 0.5
        for _ in range(random.randint(1, 7)):
            start, end = end, (uniform(-0.5, 0.5), uniform(-0.5, 0.5), uniform(0.1, 0.8))
            body.add(shaded(colour, uniform(0.5, 1.5)), uniform(0.01, 0.1), start, end)
    return body
