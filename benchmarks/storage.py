"""The bytes that tracks.jsonl takes for each person and frame, and what its outlines lose."""

import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
from click.testing import CliRunner

from benchmarks.data import data_folder, required
from benchmarks.sequences import sequences
from benchmarks.tables import table
from pipelines import open_run
from pipelines.cli import main as snaketrack
from pipelines.formats import writer
from tracker.raster import fill


def measure(video: Path, *options: str) -> tuple[float, np.ndarray]:
    """The bytes for each track in a frame, and the IoU of the outlines of every fifth frame."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        patch.object(writer, "to_write", wraps=writer.to_write) as spy,
    ):
        command = ["track", str(video), "-o", scratch, "--no-video", *options]
        assert CliRunner().invoke(snaketrack, command).exit_code == 0
        run, ious = open_run(scratch), []
        for row, call in zip(run.rows(step=5), spy.call_args_list[::5], strict=True):
            for stored, made in zip(row.tracks, call.args[0], strict=True):
                one, other = fill(stored.outline, run.size), fill(made.outline, run.size)
                ious += [np.count_nonzero(one & other) / np.count_nonzero(one | other)] if other.any() else []
        return Path(scratch, "tracks.jsonl").stat().st_size / len(run.boxes()), np.array(ious)


def main() -> None:
    videos = {one.name: one.video for one in sequences("tracking")}
    rows = []
    for name, video in (videos | {"crowd": required(data_folder() / "footage" / "crowd.mp4")}).items():
        size, ious = measure(video)
        rows.append([name, f"{size:.0f}", f"{ious.mean():.3f}", f"{np.quantile(ious, 0.05):.3f}"])
    print(table(["Footage", "Bytes", "Mean IoU", "IoU that 95% reach"], rows))


if __name__ == "__main__":
    main()
