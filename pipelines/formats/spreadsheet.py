"""CSV files in which text stays text when a spreadsheet opens them."""

import codecs
import csv
import shutil
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from pathlib import Path

from pipelines.formats.layout import replacing

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Stream `rows` to `path`. Give numbers as numbers: a string that looks like a formula is defused."""
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        table = csv.writer(file)
        table.writerow(map(_as_text, header))
        table.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    _mark_unless_ascii(path)


@lru_cache(maxsize=1024)
def _as_text(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


def _mark_unless_ascii(path: Path) -> None:
    """Excel needs a byte order mark to read accents. Plainer readers trip on it, so ASCII has none."""
    with path.open("rb") as file:
        if all(block.isascii() for block in iter(partial(file.read, 1 << 20), b"")):
            return
    with replacing(path) as draft, draft.open("wb") as marked, path.open("rb") as file:
        marked.write(codecs.BOM_UTF8)
        shutil.copyfileobj(file, marked)
