"""How a camera that starts on a crowd recovers: python -m benchmarks.online"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.clips import transcode
from benchmarks.sequences import Scores, Sequence, sequence
from benchmarks.timing import SNAKETRACK, run

THERE_AND_BACK = "split=3[a][b][c];[b]reverse[back];[a][back][c]concat=3"


def last_pass(clip: Sequence) -> Scores:
    """Of `--online` on the clip played forward, back and forward again."""
    frames = int(np.loadtxt(clip.folder / "gt.txt", delimiter=",", usecols=0).max())
    with tempfile.TemporaryDirectory() as scratch:
        folder, export = Path(scratch, "run"), Path(scratch, "boxes.txt")
        run(
            [
                *SNAKETRACK,
                "track",
                transcode(clip.video, THERE_AND_BACK, crf=14),
                "--online",
                "--no-video",
                "-o",
                folder,
            ]
        )
        run([*SNAKETRACK, "export", folder, "--format", "mot", "--only", "person", "-o", export])
        rows = np.loadtxt(export, delimiter=",", ndmin=2)
        rows[:, 0] -= 2 * frames
        np.savetxt(export, rows[rows[:, 0] > 0], fmt="%.10g", delimiter=",")
        return clip.judge(export)


if __name__ == "__main__":
    print({name: round(value, 1) for name, value in last_pass(sequence("tud-stadtmitte")).items()})
