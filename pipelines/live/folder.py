"""A camera's folder: its segments, the ids that it has used, and the caps on what it keeps."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Self

import msgspec

from pipelines.config.live import LiveSettings
from pipelines.errors import Failure, explain
from pipelines.formats import layout
from pipelines.formats.documents import DamagedError, load_document
from pipelines.formats.exports.receipts import expire_receipts
from pipelines.formats.index import last_line, load_index
from pipelines.formats.layout import LEDGER
from pipelines.formats.manifest import Ledger, Manifest
from pipelines.formats.ownership import Record, editing, holding, remove_abandoned_drafts
from pipelines.formats.segment import given_name, steady_start
from pipelines.live.photographs import Photographs
from pipelines.live.steady import Span, SteadyClock

log = logging.getLogger(__name__)

_IDS_AT_ONCE = 100
_EXPIRING = layout.RUN, "report", layout.EARLIER_REPORTS
"""The works that go with their segment."""


@dataclass(frozen=True, slots=True)
class _Stored(Span):
    folder: Path
    identity: str


class LiveFolder:
    """Held by one process for the length of a `with` block.

    Ids are entered in a ledger before they are used, so neither a crash nor deleted segments bring one back.
    """

    def __init__(self, path: Path, settings: LiveSettings) -> None:
        self.path = path
        self._settings = settings
        self._photographs = Photographs()

    def __enter__(self) -> Self:
        if (self.path / layout.MANIFEST).exists():
            raise Failure(f"{self.path} holds a single run; a camera needs a folder of its own")
        with layout.writing(self.path), ExitStack() as held:
            held.enter_context(holding(self.path, layout.RUN))
            self.next_id = self._entered = self._first_free_id()
            self.clock.read()  # tied to the system's clock now, and never again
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

    @cached_property
    def clock(self) -> SteadyClock:
        return SteadyClock(self._segments())

    def newest(self) -> Manifest | None:
        """That of the segment which was recorded last."""
        with suppress(Failure, IndexError):
            return load_document(self._segments()[-1].folder / layout.MANIFEST, Manifest)
        return None

    def new_segment(self, start: datetime) -> Path:
        """A free name. It is in UTC, so that names keep their order when summer time ends."""
        while os.path.lexists(path := self.path / start.astimezone(UTC).strftime(layout.SEGMENT_NAME)):
            start += timedelta(seconds=1)
        return path

    def prune(self, recording: Path | None = None) -> None:
        """Delete segments past the caps, oldest first. Others' files are left, and not counted."""
        days, gigabytes = self._settings.keep_days, self._settings.keep_gigabytes
        if days is None and gigabytes is None:
            return
        segments = self._segments()
        ours = [segment for segment in segments if not segment.is_kept]
        sizes = [_size(segment.folder) if gigabytes else 0 for segment in ours]
        excess = sum(sizes) - gigabytes * 1e9 if gigabytes else 0
        old = set(self.clock.older_than(days * 86400, segments)) if days else set()
        expired = set()
        for segment, size in zip(ours, sizes, strict=True):
            is_over_size = excess > 0 and segment is not ours[-1]
            if segment.folder != recording and (is_over_size or segment in old):
                with _tolerating("an old segment"):
                    _delete(segment.folder)
                expired.add(segment)
                excess -= size
        kept: set[str | None] = {segment.identity for segment in segments if segment not in expired}
        self._expire_photographs(kept | {None} if ours and not expired else kept)
        with _tolerating("the record of an old CVAT export"):
            expire_receipts(self.path, kept)

    def _expire_photographs(self, kept: set[str | None]) -> None:
        with _tolerating("a report's old photographs"):
            remove_abandoned_drafts(self.path)
            self._photographs.expire(self.path, kept)
            for place in (reports.parent for reports in self.path.glob(f"*/{layout.EARLIER_REPORTS}")):
                is_left_over = layout.named_start(place.name) and not (place / layout.MANIFEST).exists()
                if is_left_over and not place.is_symlink():
                    _delete(place)

    def _segments(self) -> list[_Stored]:
        """Those that have a live run's manifest, oldest first."""
        segments = []
        for folder in layout.segment_folders(self.path):
            with suppress(Failure):
                if (manifest := _manifest_in(folder)).live:
                    segments.append(_stored(folder, manifest))
        return sorted(segments, key=lambda segment: segment.ended)

    def _first_free_id(self) -> int:
        if (self.path / LEDGER).exists():
            return load_document(self.path / LEDGER, Ledger).next_id
        stored = (load_index(folder, keep=False).read_boxes() for folder in layout.segment_folders(self.path))
        return max((int(boxes["id"].max(initial=0)) for boxes in stored), default=0) + 1

    def _enter_in_ledger(self, next_id: int) -> None:
        with layout.replacing(self.path / LEDGER) as draft, draft.open("wb") as file:
            file.write(msgspec.json.encode(Ledger(next_id=next_id)) + b"\n")
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave it empty
        self._entered = next_id


def _manifest_in(folder: Path) -> Manifest:
    """A segment whose manifest a power cut has ruined must still expire, if only by its name."""
    try:
        return load_document(folder / layout.MANIFEST, Manifest)
    except DamagedError:
        is_ours = bool(layout.named_start(folder.name)) and Record(folder).holds_run
        return Manifest(sources=(), size=(0, 0), live=is_ours)


def _stored(folder: Path, manifest: Manifest) -> _Stored:
    is_as_named = layout.named_start(folder.name) and folder.name == given_name(folder, manifest)
    last = last_line(folder / layout.TRACKS)
    began = steady_start(folder, manifest)
    ended = began + (last.time if last else 0)
    clock = (last and last.clock) or manifest.start_clock
    is_kept = not is_as_named or folder.is_symlink()
    return _Stored(
        began, ended, clock.timestamp() if clock else ended, manifest.boot, is_kept, folder, manifest.identity
    )


def _size(segment: Path) -> int:
    size = 0
    with suppress(Failure):
        for name in Record(segment).names(*_EXPIRING):
            with suppress(OSError):
                size += (segment / name).stat().st_size
    return size


def _delete(segment: Path) -> None:
    remove_abandoned_drafts(segment)
    with editing(segment) as record:
        record.remove([*record.names(*_EXPIRING), *layout.CORE])
    with suppress(OSError):
        segment.rmdir()


@contextmanager
def _tolerating(what: str) -> Iterator[None]:
    """What can't be deleted is no reason to stop recording."""
    try:
        yield
    except (OSError, Failure) as error:
        log.warning(
            "%s could not be deleted: %s", what, explain(error) if isinstance(error, OSError) else error
        )
