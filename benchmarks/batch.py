"""One `snaketrack batch` of twenty short clips, against twenty `track` commands in turn."""

import tempfile
from pathlib import Path

from benchmarks.clips import transcode
from benchmarks.sequences import sequence
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK, measure, run

CLIPS = 20
FRAMES = 50


def main() -> None:
    pets = sequence("pets09-s2l1").video
    with tempfile.TemporaryDirectory() as scratch:
        clips, runs = Path(scratch, "clips"), Path(scratch, "runs")
        clips.mkdir()
        for first in range(0, 35 * CLIPS, 35):
            cut = f"trim=start_frame={first}:end_frame={first + FRAMES},setpts=PTS-STARTPTS"
            (clips / f"{first}.mp4").symlink_to(transcode(pets, cut))
        run([*SNAKETRACK, "track", clips / "0.mp4", "-o", runs / "compiling"])
        batch = [*SNAKETRACK, "batch", clips, "-o", runs / "batch"]
        seconds = {
            f"{CLIPS} `track` commands": sum(
                measure([*SNAKETRACK, "track", clip, "-o", runs / clip.name]).seconds
                for clip in clips.iterdir()
            ),
            "`batch`": measure(batch).seconds,
            "`batch` again, with nothing to do": measure(batch).seconds,
        }
    slowest = next(iter(seconds.values()))
    rows = [(name, f"{taken:.1f}", f"{slowest / taken:.1f}×") for name, taken in seconds.items()]
    print(table([f"{CLIPS} clips of {FRAMES} frames, 768×576", "Seconds", "Speed"], rows))


if __name__ == "__main__":
    main()
