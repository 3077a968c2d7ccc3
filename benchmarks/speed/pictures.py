"""The `segment` command."""

from collections.abc import Iterator

import cv2

from benchmarks.scenes import Scene, crowd
from benchmarks.speed.workbench import Workbench
from benchmarks.tables import table

METHODS = ("contours", "particles", "geometric")


def segment(bench: Workbench) -> str:
    """The whole command with each method, in seconds, on rendered pictures of eight people."""
    jobs = [((384, 288), 1), ((640, 480), 1), ((640, 480), 10), ((1920, 1080), 1), ((3840, 2160), 1)]

    def seconds(size: tuple[int, int], count: int) -> list[str]:
        scene = Scene(crowd(8, seconds=count), size=size)
        pictures = [bench.new_path(f"{second}.png") for second in range(count)]
        for second, picture in enumerate(pictures):
            cv2.imwrite(str(picture), scene.at(second).image)
        costs = [
            bench.snaketrack("segment", *pictures, "--method", name, "-o", bench.new_path())
            for name in METHODS
        ]
        return [f"{cost.seconds:.1f}" for cost in costs]

    def rows() -> Iterator[list[object]]:
        for size, count in jobs[:1] if bench.quick else jobs:
            yield [f"{size[0]}×{size[1]}", count, *seconds(size, count)]

    seconds(*jobs[0])  # compiles
    return table(["Size", "Pictures", *(f"`{method}`" for method in METHODS)], rows())
