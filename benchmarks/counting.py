"""Crossings on pets09-s2l1, against those of the labelled tracks.

The labels are counted here by the plain rule, with no code of the product's.
"""

import csv
import json
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.sequences import sequence
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK, run

MARGIN = 5
LINES = {
    **{f"x={x}": [[x, 130], [x, 570]] for x in range(150, 701, 75)},
    **{f"y={y}": [[20, y], [750, y]] for y in (250, 320, 390, 460)},
}
"""An even grid over the walkways, so that no line is placed to suit the tracker."""


def labelled_crossings(truth: Path, ends: list[list[int]]) -> int:
    """How often feet go through the line from over 5 px on one side to over 5 px on the other."""
    rows = np.loadtxt(truth, delimiter=",", usecols=range(6))
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    start, end = (complex(*point) for point in ends)
    feet = (rows[:, 2] - 1 + rows[:, 4] / 2) + 1j * (rows[:, 3] - 1 + rows[:, 5])  # labels count from 1
    turned = (feet - start) * abs(end - start) / (end - start)  # the line is now on the real axis
    total = 0
    for person in np.unique(rows[:, 1]):
        clear = turned[(rows[:, 1] == person) & (abs(turned.imag) > MARGIN)]
        for step in np.flatnonzero(np.diff(clear.imag > 0)):
            before, after = clear[step : step + 2]
            meeting = before + (after - before) * before.imag / (before.imag - after.imag)
            total += int(0 <= meeting.real <= abs(end - start))
    return total


def reported_crossings(folder: Path, lines: dict[str, list[list[int]]]) -> Counter[str]:
    """The people's crossings that `snaketrack report` counts in a run."""
    run([*SNAKETRACK, "report", folder, "--set", f"lines={json.dumps(lines)}", "--no-photos", "--overwrite"])
    with (folder / "crossings.csv").open() as file:
        return Counter(row["line"] for row in csv.DictReader(file) if row["label"] == "person")


def compare() -> list[tuple[str, int, int]]:
    """For each line: its name, the labelled crossings and ours."""
    pets = sequence("pets09-s2l1")
    with tempfile.TemporaryDirectory() as scratch:
        run([*SNAKETRACK, "track", pets.video, "-o", scratch, "--no-video"])
        ours = reported_crossings(Path(scratch), LINES)
    return [
        (name, labelled_crossings(pets.folder / "gt.txt", ends), ours[name]) for name, ends in LINES.items()
    ]


def main() -> None:
    rows = compare()
    labelled, ours = (sum(row[column] for row in rows) for column in (1, 2))
    rows.append(("all", labelled, ours))
    print(table(["Line", "Labelled", "Ours", "Difference"], [(*row, f"{row[2] - row[1]:+}") for row in rows]))
    apart = sum(abs(found - true) for _, true, found in rows[:-1])
    print(f"The total is off by {ours / labelled - 1:+.1%}.")
    print(f"Line by line, with no error cancelling another, it is off by {apart / labelled:.1%}.")


if __name__ == "__main__":
    main()
