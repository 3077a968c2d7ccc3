"""The one rule for writing: Snaketrack replaces or deletes only what it has a record of having written.

    with Claim(folder, "report", ["report.html"], overwrite=True) as claim:   # refuses before any work
        (claim.drafts / "report.html").write_text(page)
        claim.publish()

Each folder that we write to has a record of our files in it, with a digest of each: a file that has been
changed since is the user's. A *work* is a set of files that are made and replaced together, such as `run` or
`export masks`. Its first word is its kind, and a work may replace the files of another only of its own kind.
"""

import hashlib
import os
import shutil
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, cached_property
from itertools import count, takewhile
from pathlib import Path, PurePosixPath
from typing import Self

import filelock
import msgspec

from pipelines.errors import Failure
from pipelines.footage.suffixes import IMAGE_SUFFIXES
from pipelines.formats import layout
from pipelines.formats.documents import FORMAT_VERSION, DamagedError, load_document, save_document
from pipelines.formats.evidence import is_live_folder, recognise
from pipelines.runtime.signals import uninterrupted

RECORD = ".snaketrack-written.json"

_PREFIX = ".snaketrack-"
_LONGEST_DRAFTING = 3600.0
_BLOCK_BYTES, _MOST_BLOCKS = 1 << 20, 32


class Entry(msgspec.Struct, frozen=True, array_like=True):
    work: str
    digests: tuple[str, ...] = ()
    """None while the file grows, and two while it is being replaced."""


class _Document(msgspec.Struct):
    format_version: int
    files: dict[str, Entry]


class Record:
    """Our files in and under a folder, by their paths within it. To change it, use `editing`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._recognised: list[str] = []
        entries = _load_entries(folder / RECORD)
        if entries is None:
            entries = {name: Entry(work) for name, work in recognise(folder).items()}
            self._recognised = list(entries)
        self._entries, self._saved = entries, dict(entries)

    @property
    def holds_run(self) -> bool:
        return self.work_of(layout.MANIFEST) == layout.RUN and (self.folder / layout.MANIFEST).is_file()

    def work_of(self, name: str) -> str | None:
        if name in layout.CORE and name != layout.MANIFEST and self.holds_run:
            return layout.RUN
        return self._entries[name].work if name in self._entries else None

    def names(self, *works: str) -> list[str]:
        """What is entered for these works, whatever has become of it."""
        return [name for name, entry in self._entries.items() if entry.work in works]

    def owns(self, name: str) -> bool:
        """Whether the file is there, and is the one that we wrote."""
        path = self.folder / name
        if self.work_of(name) is None or path.is_symlink() or not path.is_file():
            return False
        if name in layout.CORE and self.holds_run:
            return True
        digests = self._entries[name].digests
        return not digests or _digest(path) in digests

    def check(
        self,
        work: str,
        names: Collection[str],
        *,
        overwrite: bool,
        inputs: Iterable[Path] = (),
        outdated: Iterable[str] = (),
    ) -> list[str]:
        """Refuse to write `names` if that would lose anything, or else return our files that must make way.

        Those are the earlier files of the work, and any `outdated` with them. `inputs` are being read.
        """
        earlier = [name for name in dict.fromkeys([*outdated, *self.names(work), *names]) if self.owns(name)]
        self.spare_inputs([*names, *earlier], inputs)
        kind, ours = _kind(work), set(earlier)
        is_run = self.holds_run or is_live_folder(self.folder)
        for name in names:
            path, writer = self.folder / name, self.work_of(name)
            if name.startswith(_PREFIX) or (is_run and layout.WRITERS.get(name.casefold(), kind) != kind):
                raise Failure(f"{path} is a name that the run folder needs: choose another path")
            if writer and name in ours and _kind(writer) != kind:
                raise Failure(f"{path} was written by another command: choose another path")
            if name not in ours and os.path.lexists(path):
                how = "has been changed since Snaketrack wrote it" if writer else "is not Snaketrack's"
                raise Failure(f"{path} {how}, so it is never replaced: move it away, or write elsewhere")
        for place in {(self.folder / name).parent for name in names}:
            if os.path.lexists(place) and not place.is_dir():
                raise Failure(f"{place} is a file, and results need a folder")
        if earlier and not overwrite:
            path = self.folder / min(earlier, key=lambda name: name not in names)
            raise Failure(f"{path} is an earlier result: choose another path, or add --overwrite")
        return earlier

    def enter(self, name: str, work: str) -> None:
        """Call it before the file is made. Until it is sealed, it is ours whatever it holds."""
        self._entries[name] = Entry(work)

    def seal(self, name: str) -> None:
        """The file is complete, or was never made."""
        path = self.folder / name
        if not path.is_file():
            self._entries.pop(name, None)
        elif name in self._entries:
            with suppress(OSError), path.open("rb+") as file:  # or a power cut could change it
                os.fsync(file.fileno())
            self._entries[name] = Entry(self._entries[name].work, (_digest(path),))

    def put(self, work: str, drafts: dict[str, Path]) -> None:
        """Move checked files in, in order. Wherever that is cut short, the record fits what is there."""
        digests = {name: _digest(draft) for name, draft in drafts.items()}
        for name, digest in digests.items():
            former = [_digest(self.folder / name)] if self.owns(name) else []
            self._entries[name] = Entry(work, (digest, *former))
        self.save()
        for name, draft in drafts.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(self.folder / name)
            self._entries[name] = Entry(work, (digests[name],))

    def remove(self, names: Iterable[str]) -> None:
        """Delete those that are ours, and the subfolders that this empties. The rest are only forgotten."""
        # The manifest goes last, because it vouches for the others.
        ordered = sorted(set(names), key=lambda name: (name == layout.MANIFEST, name))
        for name in ordered:
            if self.owns(name):
                (self.folder / name).unlink()
            self._entries.pop(name, None)
        subfolders = {place for name in ordered for place in Path(name).parents[:-1]}
        _remove_empty(self.folder / place for place in sorted(subfolders, reverse=True))

    def set_aside(self, names: Iterable[str], shelf: str, work: str | None = None) -> Path:
        """Move files to `shelf/N`, which is returned. They stay ours only if they have a `work` there."""
        place = next(f"{shelf}/{n}" for n in count(1) if not os.path.lexists(self.folder / shelf / str(n)))
        (self.folder / place).mkdir(parents=True)
        moved = {f"{place}/{name}": self.folder / name for name in names}
        if work:
            self.put(work, moved)
        for name, path in moved.items():
            if not work:
                path.replace(self.folder / name)
            self._entries.pop(path.name, None)
        return self.folder / place

    def save(self) -> None:
        if self._entries == self._saved:
            return
        while self._recognised:
            if self._entries.get(name := self._recognised.pop()) == self._saved[name]:
                self.seal(name)
        if self._entries:
            save_document(self.folder / RECORD, _Document(FORMAT_VERSION, self._entries), indent=None)
        else:
            (self.folder / RECORD).unlink(missing_ok=True)
        self._saved = dict(self._entries)

    def spare_inputs(self, names: Iterable[str], inputs: Iterable[Path]) -> None:
        """Refuse to replace what is being read, even if we wrote it, or to add frames to a folder of them."""
        resolve = cache(Path.resolve)
        read = {resolve(path) for path in inputs}
        for path in (self.folder / name for name in names if read):
            place = resolve(path.parent)
            if place / path.name in read:
                raise Failure(f"{path} is an input, and a result would replace it: choose another path")
            if place in read and path.suffix.lower() in IMAGE_SUFFIXES:
                raise Failure(f"{path} would be among the frames of the footage: choose another folder")


@contextmanager
def editing(folder: Path) -> Iterator[Record]:
    """The record, to change files by. Other writers wait and so do signals, so keep the block short."""
    with _turn(folder):
        record = Record(folder)
        yield record
        record.save()


def adding(folder: Path, name: str) -> Path:
    """Enter one more file of the run that is being written there. Make it, and finish it in `sealing`."""
    with editing(folder) as record:
        if os.path.lexists(folder / name):
            raise Failure(f"{folder / name} is not Snaketrack's, so it is never replaced")
        (folder / name).parent.mkdir(exist_ok=True)
        record.enter(name, layout.RUN)
    return folder / name


@contextmanager
def sealing(folder: Path, name: str) -> Iterator[None]:
    with layout.writing(folder / name):
        yield
    with suppress(Failure), editing(folder) as record:  # it may have expired meanwhile
        record.seal(name)


@contextmanager
def holding(folder: Path, work: str) -> Iterator[Path]:
    """Be the only writer of a work in a folder. Gives a place for drafts, which the caller may make.

    Afterwards the drafts and the lock are gone, and so are any folders that were made and stayed empty.
    """
    if os.path.lexists(folder) and not folder.is_dir():
        raise Failure(f"{folder} is a file, and results need a folder")
    drafts = folder / f"{_PREFIX}{hashlib.sha256(os.fsencode(work)).hexdigest()[:12]}.drafts"
    held = ExitStack()
    try:
        with layout.writing(folder):
            missing = list(takewhile(lambda place: not place.exists(), (folder, *folder.parents)))
            held.callback(_remove_empty, missing)
            folder.mkdir(parents=True, exist_ok=True)
        with _turn(folder):
            _sweep(folder)
            try:
                held.enter_context(_locked(drafts.with_suffix(".lock"), wait=False))
            except filelock.Timeout:
                raise Failure(f"another snaketrack command is writing to {folder}") from None
            held.callback(shutil.rmtree, drafts, ignore_errors=True)
        yield drafts
    finally:
        with uninterrupted():
            held.close()


class Claim(ExitStack):
    """The right to write some files, for the length of a `with` block. Entering it is `Record.check`."""

    def __init__(
        self,
        folder: Path,
        work: str,
        names: Iterable[str],
        *,
        overwrite: bool,
        inputs: Iterable[Path] = (),
        outdated: Iterable[str] = (),
    ) -> None:
        super().__init__()
        self.folder, self.work, self.names = folder, work, dict.fromkeys(names)
        self._overwrite, self._inputs, self._outdated = overwrite, tuple(inputs), tuple(outdated)

    def __enter__(self) -> Self:
        with ExitStack() as held:
            self._drafts = held.enter_context(holding(self.folder, self.work))
            self.check(Record(self.folder))
            self.push(held.pop_all())
        return self

    @cached_property
    def drafts(self) -> Path:
        """Where to write the files, under their own names, so that a failure or a stop changes nothing."""
        with layout.writing(self.folder):
            self._drafts.mkdir()
        return self._drafts

    def check(self, record: Record) -> list[str]:
        return record.check(
            self.work, self.names, overwrite=self._overwrite, inputs=self._inputs, outdated=self._outdated
        )

    @contextmanager
    def publishing(self, place: Path | None = None) -> Iterator[Record]:
        """`publish`, with a block that comes first and may still refuse, or set earlier files aside.

        `place` is where the drafts are, if they were made before the claim.
        """
        place = place or self.drafts
        with editing(self.folder) as record:
            earlier = self.check(record)  # again, because the work took time
            yield record
            drafts = {name: place / name for name in self.names if (place / name).exists()}
            record.put(self.work, drafts)
            record.remove(name for name in (*earlier, *record.names(self.work)) if name not in drafts)

    def publish(self) -> None:
        """The drafts take the place of the work's earlier files, in the order of the names."""
        with self.publishing():
            pass


def remove_abandoned_drafts(folder: Path) -> None:
    """Those of writers that were killed. Every writer does this as it begins."""
    with _turn(folder):
        _sweep(folder)


def _sweep(folder: Path) -> None:
    for lock in folder.glob(f"{_PREFIX}{'[0-9a-f]' * 12}.lock"):
        with suppress(filelock.Timeout, OSError), _locked(lock, wait=False):
            shutil.rmtree(lock.with_suffix(".drafts"), ignore_errors=True)
    for draft in folder.glob(f"{_PREFIX}{'[0-9a-f]' * 16}.draft"):  # a single file, which has no lock
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _LONGEST_DRAFTING:
                draft.unlink()


@contextmanager
def _turn(folder: Path) -> Iterator[None]:
    if not folder.is_dir():  # the lock would make it again
        raise Failure(f"{folder} is no longer there")
    with uninterrupted(), layout.writing(folder), _locked(folder / f"{_PREFIX}written.lock", wait=True):
        yield


@contextmanager
def _locked(path: Path, wait: bool) -> Iterator[None]:
    with filelock.FileLock(path, blocking=wait, thread_local=False):
        try:
            yield
        finally:
            with suppress(OSError):  # filelock sees when it has won a file that is gone, and tries again
                path.unlink()


def _load_entries(path: Path) -> dict[str, Entry] | None:
    if not path.is_file():
        return None
    try:
        entries = load_document(path, _Document).files
    except DamagedError:
        return None
    return {name: entry for name, entry in entries.items() if _stays_inside(name)}


def _stays_inside(name: str) -> bool:
    """A folder may have come from someone else, record and all."""
    path = Path(name)
    return not path.anchor and ".." not in path.parts and name == PurePosixPath(name).as_posix()


def _kind(work: str) -> str:
    return work.partition(" ")[0]


def _digest(path: Path) -> str:
    """Of all of a file of up to 32 MB, and of that much, evenly spaced, of a longer one."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        digest = hashlib.sha256(str(size).encode())
        blocks = -(-size // _BLOCK_BYTES)
        for block in sorted({(blocks - 1) * n // (_MOST_BLOCKS - 1) for n in range(_MOST_BLOCKS) if blocks}):
            file.seek(block * _BLOCK_BYTES)
            digest.update(file.read(min(_BLOCK_BYTES, size)))
    return digest.hexdigest()[:20]


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
