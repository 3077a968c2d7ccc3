"""Finding the recordings in a tree of folders."""

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from pipelines.errors import Failure
from pipelines.footage.suffixes import VIDEO_SUFFIXES
from pipelines.formats.layout import MANIFEST, WRITERS


@dataclass(slots=True)
class Archive:
    """Paths are relative to the top of the tree."""

    recordings: list[Path] = field(default_factory=list)
    unreadable: dict[Path, str] = field(default_factory=dict)
    """Folders that could not be listed, and why."""
    others: Counter[str] = field(default_factory=Counter)
    """How many files of each other suffix there are."""


def survey(top: Path, output: Path | None) -> Archive:
    """Look through `top`, but not through hidden files, `output` or the results of earlier runs."""
    if not top.is_dir():
        raise Failure(
            f"{top} is not a folder: for one file, use track" if top.exists() else f"{top} doesn't exist"
        )
    archive = Archive()
    visited = {output.resolve()} if output else set()

    def note(error: OSError) -> None:
        archive.unreadable[Path(error.filename).relative_to(top)] = error.strerror or str(error)

    for place, folders, files in os.walk(top, onerror=note, followlinks=True):
        here = Path(place)
        if here.resolve() in visited:  # a link may lead in a circle
            folders.clear()
            continue
        visited.add(here.resolve())
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(name for name in files if not name.startswith(".")):
            if MANIFEST in files and name in WRITERS:
                continue
            if (suffix := Path(name).suffix.lower()) in VIDEO_SUFFIXES:
                archive.recordings.append((here / name).relative_to(top))
            else:
                archive.others[suffix] += 1
    return archive
