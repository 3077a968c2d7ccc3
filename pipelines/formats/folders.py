"""Where results go when the user names no folder."""

from itertools import count
from pathlib import Path

from pipelines.formats.layout import writing

RUNS = Path("runs")


def new_folder(name: str) -> Path:
    """Make and return `runs/NAME`, or `runs/NAME-2` and so on if that is taken."""
    name = name.strip(". ")[:60] or "run"
    numbers = count(2)
    folder = RUNS / name
    with writing(RUNS):
        RUNS.mkdir(exist_ok=True)
        while True:
            try:
                folder.mkdir()
            except FileExistsError:
                folder = RUNS / f"{name}-{next(numbers)}"
            else:
                return folder
