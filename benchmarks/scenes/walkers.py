"""People: a jointed body of rounded limbs, its gait and its clothes."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from benchmarks.scenes.routes import Pose, Waypoint
from benchmarks.scenes.view import ELEVATED, Colour, Part, View
from tracker.arrays import Floats

Joint: TypeAlias = tuple[float, float, float, float]
"""Forward, sideways, up and radius, in the person's height."""

_WALKING_SPEED = 0.8  # heights a second
_STRIDE = 0.9  # heights covered by two steps

# fmt: off
_TOPS = [(48, 44, 178), (150, 84, 34), (40, 38, 40), (226, 228, 230), (62, 112, 44), (44, 176, 222),
         (108, 48, 92), (36, 104, 214), (88, 52, 34), (164, 150, 48), (72, 70, 76), (150, 128, 214)]
_TROUSERS = [(84, 54, 36), (34, 32, 32), (122, 86, 58), (58, 58, 62), (52, 72, 96), (150, 178, 196)]
_SKINS = [(150, 178, 226), (112, 146, 196), (78, 108, 156), (52, 72, 108)]
_HAIR = [(24, 24, 28), (34, 50, 76), (84, 146, 184), (176, 176, 180)]
# fmt: on


class _Limb(NamedTuple):
    start: Joint
    end: Joint
    colour: Colour


class Walker:
    """A person who is there from their first waypoint to their last. Repeat a place to make them stand.

    Whatever is not given of their looks is drawn from the scene's seed. `stature` is 1 for an average adult.
    """

    def __init__(
        self,
        *waypoints: Waypoint,
        stature: float | None = None,
        top: Colour | None = None,
        trousers: Colour | None = None,
    ) -> None:
        self.waypoints, self.stature, self.top, self.trousers = waypoints, stature, top, trousers

    def parts(self, pose: Pose, view: View, looks: np.random.Generator) -> list[Part]:
        """The body's shapes, farthest first."""
        stature = looks.uniform(0.92, 1.08)
        limbs = self._limbs(pose, looks)
        joints = np.array([(limb.start, limb.end) for limb in limbs]) * (self.stature or stature)
        ends, nearness = view.project(joints[..., :3], pose.heading)
        outlines = _capsules(ends, joints[..., 3])
        return [Part(outlines[index], limbs[index].colour) for index in np.argsort(nearness.sum(axis=1))]

    def _limbs(self, pose: Pose, looks: np.random.Generator) -> list[_Limb]:
        top, trousers, skin, hair, bag = (
            palette[looks.integers(len(palette))] for palette in (_TOPS, _TROUSERS, _SKINS, _HAIR, _TOPS)
        )
        top, trousers = self.top or top, self.trousers or trousers
        girth, sleeves, luggage, first_step = looks.random(4)
        chest = 0.06 + 0.016 * girth
        phase = math.tau * (pose.travelled / _STRIDE + first_step)
        vigour = min(pose.speed / _WALKING_SPEED, 1) ** 0.5
        # The hips dip as the legs part, which keeps the lower foot on the ground.
        hips = 0.05 + 0.47 * math.cos(0.4 * vigour * math.sin(phase))

        limbs = [
            _Limb((0, 0, hips + 0.3, 0.028), (0.005, 0, hips + 0.37, 0.026), skin),
            _Limb((0.014, 0, hips + 0.395, 0.044), (0.012, 0, hips + 0.42, 0.05), skin),
            _Limb((-0.012, 0, hips + 0.425, 0.048), (0, 0, hips + 0.432, 0.049), hair),
            _Limb((0, -0.075, hips + 0.27, 0.045), (0, 0.075, hips + 0.27, 0.045), top),
        ]
        if luggage < 0.25:
            limbs.append(_Limb((-0.09, 0, hips + 0.12, 0.055), (-0.08, 0, hips + 0.23, 0.05), bag))
        for side, beat in ((-1, phase), (1, phase + math.pi)):
            swing = 0.4 * vigour * math.sin(beat)
            hip = (0, 0.047 * side, hips, 0.05)
            knee = _hang(hip, 0.24, swing, 0.038)
            ankle = _hang(knee, 0.245, swing - 0.9 * vigour * max(math.cos(beat + 0.5), 0), 0.026)
            heel = (ankle[0], ankle[1], ankle[2] - 0.012, 0.024)
            shoulder = (0, (chest + 0.04) * side, hips + 0.27, 0.034)
            elbow = _hang(shoulder, 0.17, -swing, 0.028)
            hand = _hang(elbow, 0.18, 0.15 + 0.25 * vigour - swing, 0.021)
            sleeve = (0.82 * top[0], 0.82 * top[1], 0.82 * top[2])
            limbs += [
                _Limb((0, 0.03 * side, hips + 0.04, chest), (0, 0.035 * side, hips + 0.24, chest), top),
                _Limb(hip, knee, trousers),
                _Limb(knee, ankle, trousers),
                _Limb(heel, _hang(heel, 0.07, math.pi / 2, 0.018), (30, 30, 34)),
                _Limb(shoulder, elbow, sleeve),
                _Limb(elbow, hand, skin if sleeves < 0.3 else sleeve),
            ]
        return limbs


def crowd(count: int, seconds: float, view: View = ELEVATED, seed: int = 0) -> list[Walker]:
    """People who stroll about the ground for the whole time and never leave the picture."""
    random = np.random.default_rng(seed)
    low, high = np.array([0.05, view.wall + 0.08]), np.array([0.95, 0.97])
    walkers = []
    for _ in range(count):
        time, place = 0.0, random.uniform(low, high)
        waypoints = [(time, place[0], place[1])]
        while time < seconds:
            goal = random.uniform(low, high)
            across, towards = (goal - place) / view.height((goal[1] + place[1]) / 2)
            pace = _WALKING_SPEED * random.uniform(0.8, 1.2)
            time, place = time + math.hypot(1.5 * across, towards / view.foreshortening) / pace, goal
            waypoints.append((time, place[0], place[1]))
        walkers.append(Walker(*waypoints))
    return walkers


def _hang(joint: Joint, length: float, angle: float, radius: float) -> Joint:
    """The far end of a bone that is swung forward from hanging straight down."""
    forward, sideways, up, _ = joint
    return forward + length * math.sin(angle), sideways, up - length * math.cos(angle), radius


def _capsules(ends: Floats, radii: Floats) -> Floats:
    """A polygon for each limb: half a circle round each of its (limbs, 2, 2) ends."""
    along = ends[:, 0] - ends[:, 1]
    facing = np.arctan2(along[:, 1], along[:, 0])[:, None] + (0, math.pi)
    angles = facing[..., None] + np.linspace(-math.pi / 2, math.pi / 2, 7)
    rims = radii[..., None, None] * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    return (ends[:, :, None] + rims).reshape(len(ends), -1, 2)
