"""A font for each text. OpenCV's own has Latin and Cyrillic letters; the computer's may have the others."""

import os
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np

_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts", "$WINDIR/Fonts"),
)
_WIDE_RANGING = (
    *("notosanscjk-r", "notosanscjk", "wqy-", "droidsansfallback", "ipaexg", "ipag"),
    *("arial unicode", "hiragino sans", "applesdgothic", "yugothm", "meiryo", "msyh", "malgun", "msgothic"),
    *("dejavusans.", "arial.", "tahoma."),
)
"""How the names of fonts with many scripts begin, on Linux, macOS and Windows."""
_NO_LETTER = "\u0378"
"""Unassigned, so every font draws it as it draws whatever it lacks."""

OWN_FONT = cv2.FontFace("sans")


@lru_cache(maxsize=1024)
def font_for(text: str) -> cv2.FontFace | None:
    """The first that has all its letters, if any has."""
    letters = [letter for letter in set(text) if not (letter.isascii() or letter.isspace())]
    return next((font for font in _fonts() if all(_has(font, letter) for letter in letters)), None)


def _fonts() -> Iterator[cv2.FontFace]:
    yield OWN_FONT
    for path in _installed():
        if (font := _load(path)).getName():
            yield font


@cache
def _installed() -> list[Path]:
    folders = (Path(os.path.expandvars(os.path.expanduser(folder))) for folder in _FOLDERS)  # noqa: PTH111
    files = sorted(path for folder in folders for path in folder.rglob("*.[tToO][tT][fFcC]"))
    return [path for name in _WIDE_RANGING for path in files if path.name.lower().startswith(name)]


@cache
def _load(path: Path) -> cv2.FontFace:
    return cv2.FontFace(str(path))


def _has(font: cv2.FontFace, letter: str) -> bool:
    drawn, lacking = np.zeros((2, 32, 32), np.uint8)
    for picture, text in (drawn, letter), (lacking, _NO_LETTER):
        cv2.putText(picture, text, (4, 24), (255,), font, 20)
    return not np.array_equal(drawn, lacking)
