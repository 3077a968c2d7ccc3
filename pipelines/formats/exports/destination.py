"""Where an export goes. It is written aside and moved in when whole, so one that fails changes nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from pipelines.errors import Failure
from pipelines.formats.exports.selection import Selection
from pipelines.formats.layout import writing
from pipelines.formats.ownership import Claim


@dataclass(frozen=True)
class Files:
    """What an export consists of."""

    main: str | None = None
    """The name of its chief file, if it has one. A path with that suffix is taken as a name for the file."""
    others: Sequence[str] = ()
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
def destination_at(
    path: Path, format_name: str, files: Files, selection: Selection, overwrite: bool
) -> Iterator[Destination]:
    target = path.resolve()
    is_file = files.is_single or (files.main is not None and path.suffix.lower() == Path(files.main).suffix)
    if target.exists() and not (target.is_file() if is_file else target.is_dir()):
        raise Failure(f"{path} is not a {'regular file' if is_file else 'folder'}, which this export needs")
    folder, main, prefix = (
        (target.parent, target.name, f"{target.stem}.") if is_file else (target, files.main, "")
    )
    names = [prefix + name for name in files.others] + ([main] if main else [])
    # A folder of numbered images looks like an export of masks, and may have moved here since it was tracked.
    places = {target, *((folder / name).parent for name in names)}
    run = selection.run
    inputs = [*run.manifest.sources_among(run.folder, list(places)), *selection.moved_to]
    work = f"export {main if is_file else f'{format_name}/'}"
    with writing(path), Claim(folder, work, names, overwrite=overwrite, inputs=inputs) as claim:
        yield Destination(claim.drafts, main, prefix)
        with claim.publishing():
            run.check_unchanged()
