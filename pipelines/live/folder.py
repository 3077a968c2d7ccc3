"""A camera's folder: its segments, the ids that it has used, and the caps on what it keeps."""

import logging
import os
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

import filelock
import msgspec

from pipelines.errors import Failure, explain
from pipelines.formats import layout
from pipelines.formats.documents import FORMAT_VERSION, load_document
from pipelines.formats.index import load_index
from pipelines.formats.manifest import Manifest
from pipelines.live.settings import LiveSettings

log = logging.getLogger(__name__)

LEDGER = "live.json"
LOCK = "live.lock"

_SEGMENT_NAME = "%Y%m%dT%H%M%SZ"
_IDS_AT_ONCE = 100


class _Ledger(msgspec.Struct, kw_only=True):
    format_version: int = FORMAT_VERSION
    next_id: int


@dataclass(frozen=True, slots=True)
class _Stored:
    folder: Path
    size: int
    written: float


class LiveFolder:
    """Held by one process for the length of a `with` block.

    Ids are entered in a ledger before they are used, so neither a crash nor deleted segments bring one back.
    """

    def __init__(self, path: Path, settings: LiveSettings) -> None:
        self.path = path
        self._settings = settings

    def __enter__(self) -> Self:
        if (self.path / layout.MANIFEST).exists():
            raise Failure(f"{self.path} holds a single run; a camera needs a folder of its own")
        with layout.writing(self.path), ExitStack() as held:
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                held.enter_context(filelock.FileLock(self.path / LOCK, blocking=False, thread_local=False))
            except filelock.Timeout:
                raise Failure(f"another snaketrack live is recording in {self.path}") from None
            self.next_id = self._entered = self._first_free_id()
            self._held = held.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        with self._held, suppress(Failure):  # on a full disk, the higher number stands
            if self._entered > self.next_id:
                self._enter_in_ledger(self.next_id)

    def use_ids_below(self, next_id: int) -> None:
        """Call this before any of them is written or shown."""
        if next_id > self._entered:
            self._enter_in_ledger(next_id + _IDS_AT_ONCE)
        self.next_id = max(self.next_id, next_id)

    def new_segment(self, start: datetime) -> Path:
        """A free name. It is in UTC, so that names keep their order when summer time ends."""
        while (path := self.path / start.astimezone(UTC).strftime(_SEGMENT_NAME)).exists():
            start += timedelta(seconds=1)
        return path

    def prune(self, recording: Path | None = None) -> None:
        """Delete segments past the caps, oldest first. Others' files are left, and not counted."""
        days, gigabytes = self._settings.keep_days, self._settings.keep_gigabytes
        if days is None and gigabytes is None:
            return
        segments = self._own_segments()
        excess = sum(segment.size for segment in segments) - gigabytes * 1e9 if gigabytes else 0
        expiry = time.time() - days * 86400 if days else -float("inf")
        for segment in segments:
            is_over_size = excess > 0 and segment is not segments[-1]
            if segment.folder != recording and (is_over_size or segment.written < expiry):
                _delete(segment.folder)
                excess -= segment.size

    def _own_segments(self) -> list[_Stored]:
        """Those that have our name and a live run's manifest. A renamed one, or a link, is the user's."""
        segments = []
        for folder in layout.segment_folders(self.path):
            with suppress(ValueError, Failure, OSError):
                datetime.strptime(folder.name, _SEGMENT_NAME)
                if not folder.is_symlink() and load_document(folder / layout.MANIFEST, Manifest).live:
                    files = {f.name: f.stat() for f in os.scandir(folder) if f.name in layout.RESULTS}
                    written = files.get(layout.TRACKS, files[layout.MANIFEST]).st_mtime
                    segments.append(_Stored(folder, sum(file.st_size for file in files.values()), written))
        return segments

    def _first_free_id(self) -> int:
        if (self.path / LEDGER).exists():
            return load_document(self.path / LEDGER, _Ledger).next_id
        stored = (load_index(folder, keep=False).read_boxes() for folder in layout.segment_folders(self.path))
        return max((int(boxes["id"].max(initial=0)) for boxes in stored), default=0) + 1

    def _enter_in_ledger(self, next_id: int) -> None:
        with layout.replacing(self.path / LEDGER) as draft, draft.open("wb") as file:
            file.write(msgspec.json.encode(_Ledger(next_id=next_id)) + b"\n")
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave it empty
        self._entered = next_id


def _delete(segment: Path) -> None:
    try:
        layout.remove_results(segment)
    except OSError as error:  # no reason to stop recording
        log.warning("an old segment could not be deleted: %s", explain(error))
    with suppress(OSError):
        segment.rmdir()
