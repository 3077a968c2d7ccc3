"""CSV files in which text stays text when a spreadsheet opens them."""

import codecs
import csv
import shutil
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pipelines.formats.layout import replacing

Columns: TypeAlias = dict[str, Sequence[str] | NDArray[Any]]

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Stream `rows` to `path`. Give numbers as numbers: a string that looks like a formula is defused."""
    _write(
        path, header, ([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    )


def write_columns(path: Path, batches: Iterator[Columns]) -> None:
    """Quicker for long tables. There is at least one batch, and each column is all text or all numbers."""
    first = next(batches)
    rows = (zip(*map(_cells, batch.values()), strict=True) for batch in chain([first], batches))
    _write(path, list(first), chain.from_iterable(rows))


def _cells(column: Sequence[str] | NDArray[Any]) -> Iterable[object]:
    """NaN is left empty."""
    if isinstance(column, np.ndarray) and column.dtype != object:
        cells: list[object] = np.where(column == column, column, np.array(None)).tolist()
        return cells
    return map(_as_text, column)


def _write(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        table = csv.writer(file)
        table.writerow(map(_as_text, header))
        table.writerows(rows)
    _mark_unless_ascii(path)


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
