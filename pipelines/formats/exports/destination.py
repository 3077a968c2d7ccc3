"""Where an export goes. It is written aside and moved in when whole, so one that fails changes nothing."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from pipelines.errors import Failure
from pipelines.formats.layout import RESULTS, writing
from pipelines.formats.reader import Run


@dataclass(frozen=True)
class Files:
    """What a format consists of."""

    main: str | None = None
    """The name of its chief file, if it has one. A path with that suffix is taken as a name for the file."""
    others: tuple[str, ...] = ()
    """The rest, as regular expressions after an optional subfolder. `--overwrite` deletes nothing else."""
    is_single: bool = False
    """Any path is taken as a name for the chief file, whatever its suffix."""


class Destination:
    """Drafts of an export's files. Beside a file `people.json`, `images/` becomes `people.images/`."""

    def __init__(self, drafts: Path, main: str | None, prefix: str) -> None:
        self._drafts, self._main, self.prefix = drafts, main, prefix

    def path(self, name: str | None = None) -> Path:
        """Where to write the file `name`, or the chief file."""
        path = self._drafts / (self.prefix + name if name else str(self._main))
        if path.parent != self._drafts:
            path.parent.mkdir(exist_ok=True)
        return path

    def open(self, name: str | None = None) -> TextIO:
        return self.path(name).open("w", encoding="utf-8", newline="\n")


@contextmanager
def destination_at(path: Path, files: Files, run: Run, overwrite: bool) -> Iterator[Destination]:
    target = path.resolve()
    is_file = files.is_single or (files.main is not None and path.suffix.lower() == Path(files.main).suffix)
    if target.exists() and not (target.is_file() if is_file else target.is_dir()):
        raise Failure(f"{path} is not a {'regular file' if is_file else 'folder'}, which this export needs")
    folder, main, prefix = (
        (target.parent, target.name, f"{target.stem}.") if is_file else (target, files.main, "")
    )

    earlier = [folder / main] if main and (folder / main).exists() else []
    earlier += [file for pattern in files.others for file in _matching(folder, prefix, pattern)]
    _spare_the_run([target, *earlier], run)
    if earlier and not overwrite:
        raise Failure(f"{earlier[0]} exists: choose another path, or add --overwrite")

    nearest = next(place for place in (folder, *folder.parents) if place.exists())
    with writing(path), TemporaryDirectory(prefix=".export-", dir=nearest) as drafts:
        yield Destination(Path(drafts), main, prefix)
        folder.mkdir(parents=True, exist_ok=True)
        for file in earlier:
            file.unlink()
        _move_in(Path(drafts), folder)


def _matching(folder: Path, prefix: str, pattern: str) -> list[Path]:
    subfolder, _, name = pattern.rpartition("/")
    place, start = (folder / (prefix + subfolder), "") if subfolder else (folder, re.escape(prefix))
    return sorted(file for file in place.glob("*") if re.fullmatch(start + name, file.name))


def _spare_the_run(paths: list[Path], run: Run) -> None:
    """A folder of numbered images looks like an export of masks, and tracks.jsonl like any other file."""
    folders = {run.folder.resolve(), *(segment.folder.resolve() for segment in run.segments)}
    sources = {Path(source.path) for source in run.manifest.sources}
    for path in paths:
        if sources & {path, path.parent} or (path.parent in folders and path.name in RESULTS):
            raise Failure(f"{path} belongs to the run or its footage: choose another path")


def _move_in(drafts: Path, folder: Path) -> None:
    for draft in drafts.iterdir():
        if draft.is_dir() and (folder / draft.name).is_dir():
            _move_in(draft, folder / draft.name)
        else:
            draft.replace(folder / draft.name)
