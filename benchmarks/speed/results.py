"""The commands that work from a run folder."""

import shutil
from collections.abc import Iterator

from benchmarks.speed.workbench import Clip, Workbench
from benchmarks.tables import table
from pipelines.formats.exports import FORMATS

ANY_GROUND = [[0, 0, 0, 0], [500, 0, 10, 0], [500, 500, 10, 10], [0, 500, 0, 10]]


def results(bench: Workbench) -> str:
    """Each export, `report` and `render`, on a short run, a long one and a crowded one."""
    clips = [bench.pets(frames=100), bench.pets(), bench.footage("crowd.mp4")]

    def rows() -> Iterator[list[str]]:
        yield ["`track`, for comparison", *(f"{bench.track(clip).cost.seconds:.1f} s" for clip in clips)]
        for command in (*(f"export --format {name}" for name in FORMATS), "report", "render"):
            yield [f"`{command}`", *(cost(command, clip) for clip in clips)]

    def cost(command: str, clip: Clip) -> str:
        # Each works on its own copy, so that none gains from what an earlier one left there.
        folder = shutil.copytree(bench.track(clip).folder, bench.new_path())
        output = (
            []
            if command == "report"
            else ["-o", folder.with_name("out.mp4" if command == "render" else "out")]
        )
        output += ["--set", f"ground={ANY_GROUND}"] if "pedpy" in command else []
        spent = bench.snaketrack(*command.split(), folder, *output)
        shutil.rmtree(folder.parent)
        return f"{spent.seconds:.1f} s, {spent.megabytes:.0f} MB"

    return table(["Command", *(f"{clip.name}, {clip.frames} frames" for clip in clips)], rows())
