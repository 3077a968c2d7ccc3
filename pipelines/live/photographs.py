"""A report of a whole live folder outlasts its segments, but the pictures in it must not."""

import base64
import re
from collections.abc import Collection
from pathlib import Path

from pipelines.formats import layout
from pipelines.formats.ownership import Record, editing

# A page has one picture to a line, and escapes the quotes in the user's text.
_PICTURE = re.compile(rb'"data:image/jpeg;base64,[^"]*"')
_ORIGIN = re.compile(rb'data-segment="([^"]*)"')
_GREY = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 3" style="background:#8884"/>'
_BLANK = b'"data:image/svg+xml;base64,' + base64.b64encode(_GREY) + b'"'


class Photographs:
    """Takes pictures out of the reports that we wrote, and leaves their figures."""

    def __init__(self) -> None:
        self._shown: dict[Path, tuple[int, set[str | None]]] = {}
        """For each page, when it was written and whose pictures it has, so that it is read only once."""

    def expire(self, folder: Path, kept: Collection[str | None]) -> None:
        """Keep those from the segments with these identities. None stands for any that don't say."""
        entered = Record(folder).names("report", layout.EARLIER_REPORTS)
        for name in (name for name in entered if Path(name).name == layout.REPORT):
            if (folder / name).is_file() and not self._origins(folder / name) <= set(kept):
                _blank_out(folder, name, kept)

    def _origins(self, page: Path) -> set[str | None]:
        written = page.stat().st_mtime_ns
        if page not in self._shown or self._shown[page][0] != written:
            with page.open("rb") as lines:
                self._shown[page] = written, {_origin(line) for line in lines if _PICTURE.search(line)}
        return self._shown[page][1]


def _blank_out(folder: Path, name: str, kept: Collection[str | None]) -> None:
    with editing(folder) as record, layout.drafting(folder / name) as draft:
        if (work := record.work_of(name)) and record.owns(name):
            with (folder / name).open("rb") as lines, draft.open("wb") as page:
                page.writelines(
                    line if _origin(line) in kept else _PICTURE.sub(_BLANK, line) for line in lines
                )
            record.put(work, {name: draft})


def _origin(line: bytes) -> str | None:
    found = _ORIGIN.search(line)
    return found[1].decode(errors="replace") if found else None
