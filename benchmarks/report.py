"""The time, memory and page of `snaketrack report` on a camera's busy days, and on one of them.

pets09-s2l1 is tracked once. Its tracks then repeat under new ids, day and night, at 10 frames a second in
segments of ten minutes: over 20,000 people and 5 million boxes a day. To spare the disk, the rows have no
outlines and all segments share one video. A day still takes 0.8 GB.
"""

import json
import os
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
import msgspec
import numpy as np

from benchmarks.sequences import sequence
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK, measure, run
from pipelines.formats import layout
from pipelines.formats.documents import save_document
from pipelines.formats.index import load_index
from pipelines.formats.reader import open_run

START = datetime(2026, 3, 23, tzinfo=UTC)
SEGMENT_FRAMES, RATE = 6000, 10
GROUND = [[100, 500, 0, 0], [700, 500, 9, 0], [700, 200, 14, 17], [100, 200, -4, 17]]
"""Plausible, but not measured."""

_FIRST_ID = 100_000_000
"""With ids of one length, every segment's lines are as long as the first's."""


def repeat_run(short: Path, camera: Path, days: float) -> None:
    """A live folder in which `short` happens over and over. Segments differ in their ids and clocks."""
    once, first = open_run(short), camera.with_name("first")
    rows, most = [json.loads(line) for line in (short / layout.TRACKS).open()], int(once.boxes().id.max())
    first.mkdir()
    with (first / layout.TRACKS).open("wb") as file:
        for frame in range(SEGMENT_FRAMES):
            lap, row = divmod(frame, len(rows))
            tracks = [
                one | {"id": _FIRST_ID + lap * most + one["id"], "outline": []} for one in rows[row]["tracks"]
            ]
            clock = START + timedelta(seconds=frame / RATE)
            file.write(
                msgspec.json.encode({"frame": frame, "time": frame / RATE, "clock": clock, "tracks": tracks})
                + b"\n"
            )
    looping = ["-stream_loop", -1, "-i", short / layout.VIDEO, "-frames", SEGMENT_FRAMES, "-an", "-c", "copy"]
    untagged = ["-map_metadata", -1]  # the tag names the short run
    run(["ffmpeg", "-nostdin", "-v", "error", *looping, *untagged, first / layout.VIDEO])
    (first / layout.EVENTS).write_bytes((short / layout.EVENTS).read_bytes() * (lap + 1) * 5)
    text, (frames, boxes) = (first / layout.TRACKS).read_bytes(), load_index(first, keep=False)

    for number in range(round(days * 144)):
        start, own_frames, own_boxes = START + timedelta(minutes=10 * number), frames.copy(), boxes.copy()
        (folder := camera / start.strftime(layout.SEGMENT_NAME)).mkdir(parents=True)
        own = text.replace(b'"id":100000', b'"id":%d' % (100_000 + number))
        (folder / layout.TRACKS).write_bytes(
            own.replace(*(at.isoformat()[:15].encode() for at in (START, start)))
        )
        own_boxes["id"] += 1000 * number
        own_frames["clock"] += np.int64(number * 600e6)
        own_boxes.tofile(folder / layout.BOX_INDEX)
        own_frames.tofile(folder / layout.FRAME_INDEX)
        facts = {"id": f"{number}", "live": True, "start_clock": start, "segment_name": folder.name}
        save_document(folder / layout.MANIFEST, msgspec.structs.replace(once.manifest, **facts))
        for path in first / layout.VIDEO, first / layout.EVENTS, short / layout.SCENE_PICTURE:
            os.link(path, folder / path.name)


def scene(width: int, height: int) -> list[str]:
    """Options for a dozen lines, three zones and a ground."""
    lines = {f"x{n}": [[n * width // 9, 0], [n * width // 9, height]] for n in range(1, 9)}
    lines |= {f"y{n}": [[0, n * height // 5], [width, n * height // 5]] for n in range(1, 5)}
    corners = (0, 1), (1, 1), (1, 3), (0, 3)
    zones = {f"z{n}": [[(2 * n + x + 1) * width // 7, y * height // 4] for x, y in corners] for n in range(3)}
    return [
        f"--set={key}={json.dumps(it)}"
        for key, it in (("lines", lines), ("zones", zones), ("ground", GROUND))
    ]


@click.command(help=__doc__)
@click.argument("days", type=float, default=14)
def main(days: float) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        short, camera = Path(scratch, "short"), Path(scratch, "camera")
        run([*SNAKETRACK, "track", sequence("pets09-s2l1").video, "-o", short])
        repeat_run(short, camera, days)
        command = [*SNAKETRACK, "report", camera, *scene(*open_run(short).size), "--overwrite"]
        for name, span in (f"{days:g} days", []), ("The first day", ["--to", f"{START:%F}"]):
            cost = measure([*command, *span])
            crossings = sum(1 for _ in (camera / layout.CROSSINGS).open()) - 1
            costs = f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}", f"{cost.megabytes:.0f}"
            rows.append(
                [name, f"{crossings:,}", *costs, f"{(camera / layout.REPORT).stat().st_size / 1e6:.1f}"]
            )
    print(table(["Span", "Crossings", "Seconds", "CPU seconds", "Memory, MB", "Page, MB"], rows))


if __name__ == "__main__":
    main()
