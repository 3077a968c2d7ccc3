"""Which doubtful moments the user has looked at. They are kept in the run folder, for the next visit."""

import os
from contextlib import suppress

import msgspec

from pipelines.errors import Failure
from pipelines.formats.documents import FORMAT_VERSION, load_document, save_document
from pipelines.formats.layout import drafting
from pipelines.formats.ownership import editing
from pipelines.formats.reader import Run

SEEN = ".seen-doubts.json"


class _Document(msgspec.Struct):
    format_version: int
    seen: list[str]


class SeenMarks:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.keys = self._load()

    def key_of(self, kind: str, frame: int) -> str:
        """Ids and ranks change with corrections, and a live folder's frames as its segments expire."""
        segment = self._run.segment_at(frame)
        return f"{kind} {segment.manifest.identity[:8]} {frame - segment.first_frame}"

    def add(self, key: str) -> None:
        self.keys |= {key}
        # A folder that can't be written to can still be looked through.
        with suppress(Failure, OSError), editing(self._run.folder) as record:
            self.keys |= self._load()
            path = self._run.folder / SEEN
            if record.owns(SEEN) or not os.path.lexists(path):
                with drafting(path) as draft:
                    save_document(draft, _Document(FORMAT_VERSION, sorted(self.keys)), indent=None)
                    record.put("review", {SEEN: draft})

    def _load(self) -> frozenset[str]:
        with suppress(Failure):
            return frozenset(load_document(self._run.folder / SEEN, _Document).seen)
        return frozenset()
