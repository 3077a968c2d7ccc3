"""The time and memory of `snaketrack report` on hours of busy footage.

crowd.mp4 is tracked once, and its run is repeated under new ids. Ten hours need tens of gigabytes of disk.
"""

import json
import math
import shutil
import tempfile
from pathlib import Path

import click
import msgspec

from benchmarks.data import data_folder, required
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK, measure, run
from pipelines.formats import layout
from pipelines.formats.reader import open_run


class _Track(msgspec.Struct):
    id: int
    box: msgspec.Raw
    confidence: float
    state: str
    label: str
    outline: msgspec.Raw


class _Row(msgspec.Struct):
    frame: int
    time: float
    tracks: list[_Track]


def repeat_run(short: Path, long: Path, hours: float) -> None:
    """A run folder in which `short` happens over and over. It has no index yet."""
    once = open_run(short)
    period, ids = once.times[-1] + once.times[1], int(once.boxes().id.max())
    repeats = math.ceil(hours * 3600 / period)
    rows = msgspec.json.Decoder(_Row).decode_lines((short / layout.TRACKS).read_bytes())
    long.mkdir()
    with (long / layout.TRACKS).open("wb") as file:
        for _ in range(repeats):
            file.write(msgspec.json.Encoder().encode_lines(rows))
            for row in rows:
                row.frame, row.time = row.frame + len(rows), round(row.time + float(period), 6)
                for track in row.tracks:
                    track.id += ids
    (long / layout.EVENTS).write_bytes((short / layout.EVENTS).read_bytes() * repeats)
    for name in (layout.MANIFEST, layout.SCENE_PICTURE):
        shutil.copy(short / name, long)
    looping = ["-stream_loop", repeats - 1, "-i", short / layout.VIDEO, "-an", "-c", "copy"]
    run(["ffmpeg", "-nostdin", "-v", "error", *looping, long / layout.VIDEO])


def scene(width: int, height: int) -> list[str]:
    """Options for a dozen lines and three zones across the picture."""
    lines = {f"x{n}": [[n * width // 9, 0], [n * width // 9, height]] for n in range(1, 9)}
    lines |= {f"y{n}": [[0, n * height // 5], [width, n * height // 5]] for n in range(1, 5)}
    corners = (0, 1), (1, 1), (1, 3), (0, 3)
    zones = {f"z{n}": [[(2 * n + x + 1) * width // 7, y * height // 4] for x, y in corners] for n in range(3)}
    return ["--set", f"lines={json.dumps(lines)}", "--set", f"zones={json.dumps(zones)}"]


@click.command(help=__doc__)
@click.argument("lengths", metavar="[HOURS]...", nargs=-1, type=float)
def main(lengths: tuple[float, ...]) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        short, long = Path(scratch, "short"), Path(scratch, "long")
        run([*SNAKETRACK, "track", required(data_folder() / "footage" / "crowd.mp4"), "-o", short])
        for hours in lengths or (1,):
            repeat_run(short, long, hours)
            saved = open_run(long)  # makes the index, as `track` would have
            boxes, command = saved.boxes(), [*SNAKETRACK, "report", long, *scene(*saved.size)]
            cost = measure(command)
            sizes = f"{len(boxes):,}", f"{len(set(boxes.id.tolist())):,}"
            page = (long / layout.REPORT).stat().st_size / 1e6
            costs = f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}", f"{cost.megabytes:.0f}"
            rows.append([f"{hours:g}", *sizes, *costs, f"{page:.1f}"])
            shutil.rmtree(long)
    print(table(["Hours", "Boxes", "Tracks", "Seconds", "CPU seconds", "Memory, MB", "Page, MB"], rows))


if __name__ == "__main__":
    main()
