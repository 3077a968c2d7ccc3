"""A renderer of fixed-camera footage with exact truth, for the tests, the benchmarks and the sample.

    left, right = Walker((0, 0.1, 0.7), (6, 0.9, 0.7)), Walker((0, 0.9, 0.75), (6, 0.1, 0.75))
    scene = Scene([left, right], props=[Pole(0.3, 0.9)], effects=[Exposure(start=2)])
    for shot in scene:
        shot.time, shot.image, shot.boxes[1], shot.labels == 1
    scene.write(Path("crossing.mp4"))

Places are fractions of the picture and times are seconds, so a scene is the same at any size and frame rate.
"""

from benchmarks.scenes.effects import (
    Bump,
    Clock,
    Exposure,
    Infrared,
    Insect,
    LightsOn,
    Pan,
    Rain,
    Ripples,
    Shake,
)
from benchmarks.scenes.scene import Scene, Shot
from benchmarks.scenes.things import Car, Crate, Pole
from benchmarks.scenes.view import DISTANT, ELEVATED, EYE_LEVEL, OVERHEAD, View
from benchmarks.scenes.walkers import Walker, crowd

__all__ = [
    "DISTANT",
    "ELEVATED",
    "EYE_LEVEL",
    "OVERHEAD",
    "Bump",
    "Car",
    "Clock",
    "Crate",
    "Exposure",
    "Infrared",
    "Insect",
    "LightsOn",
    "Pan",
    "Pole",
    "Rain",
    "Ripples",
    "Scene",
    "Shake",
    "Shot",
    "View",
    "Walker",
    "crowd",
]
