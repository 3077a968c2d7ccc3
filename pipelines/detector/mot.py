"""Detections that were made earlier, as MOTChallenge's det.txt or gt.txt."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pipelines.errors import Failure, explain
from tracker.arrays import Flags, Floats
from tracker.detections import PERSON, Detections

FORM = "frame, id, left, top, width, height, score"

_FRAME, _ID, _SCORE, _CLASS = 0, 1, 6, 7
_BOX, _SIZE = slice(2, 6), slice(4, 6)
_TRUTH_COLUMNS = 9
"""Since MOT16 gt.txt ends in a class and a visibility. Other files have up to three world coordinates."""
_ROW = re.compile(r'[\s"]*[-+]?\d[\d.e+-]*"?[\s,;]+"?[-+\d,;]')
_HEADER = re.compile(r"frame.*id.*(left|x).*(top|y).*[\W_]w(idth)?\b.*[\W_]h(eight)?\b", re.IGNORECASE)


class DetectionFile:
    """All of a file's rows. Frames and pixels count from 1 in it. Raises `Failure`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.remarks: list[str] = []
        rows = _read(path)
        rows = rows[np.argsort(rows[:, _FRAME], kind="stable")]
        classes = np.ones(len(rows), int)
        kept = (rows[:, _SIZE] > 0).all(axis=1)
        scores = rows[:, _SCORE] if rows.shape[1] > _SCORE else np.ones(len(rows))
        if (rows[:, _ID] >= 0).all() and np.isin(scores, (0, 1)).all():  # gt.txt, where 0 means "ignore"
            kept &= scores == 1
            classes = rows[:, _CLASS].astype(int) if rows.shape[1] == _TRUTH_COLUMNS else classes
        corners, sizes = np.hsplit(rows[kept, _BOX], 2)
        self._frames, self._classes = rows[kept, _FRAME].astype(int), classes[kept]
        self._boxes = np.hstack([corners, corners + sizes]) - 1
        self._scores = self._from_0_to_1(scores[kept])
        self.last_frame = int(self._frames.max(initial=0))
        if not self.last_frame:
            self.remarks.append(f"{path} holds no detections.")

    def in_frame(self, number: int) -> Detections | None:
        """None for a frame without rows: the file doesn't say whether anyone looked at it."""
        first, stop = np.searchsorted(self._frames, (number, number + 1))
        if first == stop:
            return None
        labels = tuple(str(kind) if kind > 1 else PERSON for kind in self._classes[first:stop].tolist())
        return Detections(self._boxes[first:stop], self._scores[first:stop], labels)

    def _from_0_to_1(self, scores: Floats) -> Floats:
        given = scores[scores != -1]  # which stands for no score
        if ((given >= 0) & (given <= 1)).all():
            return np.abs(scores)
        if given.min() < 0:  # margins, as DPM's are
            self.remarks.append(f"{self.path} has scores below 0, so all were taken as log-odds.")
            return np.exp(-np.logaddexp(0, -scores), dtype=np.float64)
        self.remarks.append(f"{self.path} has scores up to {given.max():g}, so all were divided by that.")
        return np.where(scores == -1, 1, scores / given.max())


def _read(path: Path) -> Floats:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise Failure(explain(error)) from None
    except UnicodeError:
        raise Failure(f"{path} is not UTF-8 text; detections must be rows of {FORM}") from None
    if not (filled := _row_numbers(path, lines)):
        return np.empty((0, _SCORE + 1))
    texts = [lines[number] for number in filled]
    delimiter = next((mark for mark in ";\t," if mark in texts[0].strip()), None)
    if delimiter in (";", "\t"):  # then a comma is a decimal one
        texts = [text.replace(",", ".") for text in texts]
    width = len(texts[0].rstrip(" \t,;").split(delimiter))
    columns = range(_TRUTH_COLUMNS if width == _TRUTH_COLUMNS else min(max(width, _SCORE), _SCORE + 1))

    def parse(some: Sequence[str]) -> Floats:
        return np.loadtxt(some, delimiter=delimiter, usecols=columns, quotechar='"', comments=None, ndmin=2)

    try:
        rows = parse(texts)
    except ValueError:
        first, stop = 0, len(texts)
        while stop - first > 1:  # NumPy's message numbers the rows in more than one way
            try:
                parse(texts[first : (middle := (first + stop) // 2)])
                first = middle
            except ValueError:
                stop = middle
        raise _bad_row(path, lines, filled[first], f"expected numbers for {FORM}") from None
    for problem, is_wrong in _checks(rows).items():
        if is_wrong.any():
            raise _bad_row(path, lines, filled[is_wrong.argmax()], problem)
    return rows


def _row_numbers(path: Path, lines: Sequence[str]) -> list[int]:
    """Of the lines that aren't blank, a comment, a header or a short title above the rows."""
    filled = [number for number, line in enumerate(lines) if line.strip(' \t,;"') and line[0] != "#"]
    start = next((place for place, number in enumerate(filled) if _ROW.match(lines[number])), len(filled))
    for number in filled[:start]:
        is_title = start < len(filled) and len(re.findall(r"[^\s,;]+", lines[number])) < _SCORE
        if not (is_title or _HEADER.search(lines[number])):
            raise _bad_row(path, lines, number, f"expected {FORM}")
    return filled[start:]


def _checks(rows: Floats) -> dict[str, Flags]:
    numbers = rows[:, (_FRAME, _ID)]
    return {
        "a number is missing or too large": np.any(~(np.abs(rows) < 1e15), axis=1),
        f"frame and id must be whole numbers, in {FORM}": np.any(numbers != numbers.round(), axis=1),
        "frames count from 1": rows[:, _FRAME] < 1,
        "a width or height is negative": np.any(rows[:, _SIZE] < 0, axis=1),
    }


def _bad_row(path: Path, lines: Sequence[str], number: int, problem: str) -> Failure:
    return Failure(f"{path}, line {number + 1}: {problem}, but it is {lines[number][:60]!r}")
