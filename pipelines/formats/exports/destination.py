"""Where an export goes. It is written aside and moved in when whole, so one that fails changes nothing."""

import glob
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from pipelines.errors import Failure
from pipelines.formats.exports.selection import Selection
from pipelines.formats.exports.training_set import VAL
from pipelines.formats.layout import writing
from pipelines.formats.ownership import Claim, Record, holding


@dataclass(frozen=True)
class Files:
    """What an export consists of."""

    main: str | None = None
    """The name of its chief file, if it has one. A path with that suffix is taken as a name for the file."""
    others: Sequence[str] = ()
    is_single: bool = False
    """Any path is taken as a name for the chief file, whatever its suffix."""
    source: str = ""
    """Of a training set: what tells this run's files from those of others in it."""
    yielding: str | None = None
    """A file of a training set that is added to. If the user has written or edited it, it is only read."""


@dataclass(frozen=True)
class Destination:
    """Drafts of an export's files. Beside a file `people.json`, `images/` becomes `people.images/`."""

    claim: Claim
    main: str | None
    prefix: str
    joined: Sequence[str] | None = None
    """If the export adds to a training set, the files that other runs have in it."""

    def path(self, name: str | None = None) -> Path:
        """Where to write the file `name`, or the chief file."""
        path = self.claim.drafts / self._named(name)
        if path.parent != self.claim.drafts:
            path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def earlier(self, name: str | None = None) -> Path | None:
        """That file of the training set that is being added to, if it has one."""
        path = self.claim.folder / self._named(name)
        return path if self.joined is not None and path.is_file() else None

    def open(self, name: str | None = None) -> TextIO:
        return self.path(name).open("w", encoding="utf-8", newline="\n")

    def _named(self, name: str | None) -> str:
        return self.prefix + name if name else str(self.main)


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
    with writing(path), ExitStack() as held:
        others: list[str] = []
        if files.source:  # each run's files are a work of their own, and one run at a time may change the set
            held.enter_context(holding(folder, work))
            record, member = Record(folder), f"{work} of {files.source}"
            others = _of_others(record, work, member, _set_files(folder, main, prefix))
            if others and not (overwrite or selection.add):
                raise Failure(
                    f"{path} holds an earlier export: join it with --add, or replace it with --overwrite"
                )
            if selection.add and files.yielding and _is_users(record, files.yielding):
                names.remove(files.yielding)
            work = member
        outdated = () if selection.add else others
        claim = Claim(
            folder, work, names, overwrite=overwrite or selection.add, inputs=inputs, outdated=outdated
        )
        yield Destination(held.enter_context(claim), main, prefix, others if selection.add else None)
        with claim.publishing():
            run.check_unchanged()


def _of_others(record: Record, work: str, member: str, names: list[str]) -> list[str]:
    works = {name: record.work_of(name) or "" for name in names}
    return [name for name, whose in works.items() if whose.startswith(f"{work} of ") and whose != member]


def _is_users(record: Record, name: str) -> bool:
    return (record.folder / name).is_file() and not record.owns(name)


def _set_files(folder: Path, main: str | None, prefix: str) -> list[str]:
    """Whatever is where a training set has its files."""
    patterns = "data.yaml", "images/*", "labels/*", f"{VAL}*", f"{VAL}*/*"
    found = (path for pattern in patterns for path in folder.glob(glob.escape(prefix) + pattern))
    return [*filter(None, [main]), *(path.relative_to(folder).as_posix() for path in found)]
