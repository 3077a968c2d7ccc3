"""The clip that `snaketrack demo` tracks. To write it again: python -m benchmarks.scenes.sample"""

from benchmarks.data import CHECKOUT
from benchmarks.scenes import Pole, Scene, Walker

SAMPLE = Scene(
    [
        Walker((0, 0.14, 0.62), (11, 1.06, 0.7)),
        Walker((0, 0.86, 0.8), (9.5, -0.06, 0.72)),
        Walker((0, 0.55, 0.4), (3, 0.42, 0.47), (6.5, 0.42, 0.47), (14, -0.05, 0.52)),
        Walker((2, -0.06, 0.93), (7.5, 0.55, 0.9), (13, 1.06, 0.74)),
        Walker((3.5, 1.05, 0.44), (14, 0.3, 0.38)),
        Walker((7, 1.06, 0.6), (14, 0.42, 0.76), stature=0.85),
        Walker((8.5, -0.06, 0.64), (14, 0.45, 0.58)),
    ],
    props=[Pole(0.68, 0.84, width=0.06)],
    size=(768, 432),
    fps=25,
    seconds=14,
    seed=3,
)

if __name__ == "__main__":
    print(SAMPLE.write(CHECKOUT / "videos" / "sample.mp4", crf=22, preset="slow"))
