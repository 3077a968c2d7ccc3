"""The elements of an XML file that anyone may have made, or of the one in a zip, within limits."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser
from zipfile import BadZipFile, ZipFile, is_zipfile

from pipelines.errors import Failure

MOST_MEGABYTES = 1000
_MOST_ELEMENTS = 5_000_000
_MOST_PACKED = 300
_DEEPEST = 16
_CHUNK_BYTES = 1 << 18
_LONGEST_SILENCE = 16
"""Chunks in which no element begins. The parser would read an unending one over and over."""


class _Builder(TreeBuilder):
    """Hands over each child of the root as it is finished."""

    def __init__(self) -> None:
        super().__init__()
        self.finished: list[Element] = []
        self.begun = 0
        self._open: list[Element] = []

    def doctype(self, *_: object) -> None:
        raise ValueError("it has a DOCTYPE, which CVAT never writes")

    def start(self, tag: str, attributes: dict[str, str]) -> Element:
        self.begun += 1
        if not self._open and tag != "annotations":
            raise ValueError("it doesn't begin with <annotations>")
        if len(self._open) > _DEEPEST or self.begun > _MOST_ELEMENTS:
            raise ValueError(f"it is nested too deeply, or has over {_MOST_ELEMENTS:,} elements")
        self._open.append(super().start(tag, attributes))
        return self._open[-1]

    def end(self, tag: str) -> Element:
        self._open.pop()
        element = super().end(tag)
        if len(self._open) == 1:
            self._open[0].remove(element)
            self.finished.append(element)
        return element


def elements(path: Path) -> Iterator[Element]:
    """The children of the root, one after another."""
    builder, silence = _Builder(), 0
    parser = XMLParser(target=builder)
    with opened(path) as file:
        try:
            while chunk := file.read(_CHUNK_BYTES):
                begun = builder.begun
                parser.feed(chunk)
                if (silence := silence + 1 if begun == builder.begun else 0) > _LONGEST_SILENCE:
                    raise ValueError("it has megabytes without a new element")
                yield from builder.finished
                builder.finished.clear()
            parser.close()
            yield from builder.finished
        except (ParseError, ValueError, LookupError) as error:
            raise Failure(f"{path} is not CVAT's XML: {error}") from error


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    if not path.is_file():
        raise Failure(f"{path} is not a file" if path.exists() else f"{path} doesn't exist")
    if not is_zipfile(path):
        _check_size(path, path.stat().st_size)
        with path.open("rb") as file:
            yield file
        return
    try:
        with ZipFile(path) as archive:
            names = [PurePosixPath(name) for name in archive.namelist()]
            found = [name for name in names if name.suffix.lower() == ".xml" and name.name[0] != "."]
            if len(found) != 1:
                raise Failure(f"{path} holds {len(found)} XML files, not one: export as CVAT for video 1.1")
            member = archive.infolist()[names.index(found[0])]
            _check_size(path, member.file_size)
            if member.file_size > _MOST_PACKED * max(member.compress_size, _CHUNK_BYTES // 8):
                raise Failure(f"{path} unpacks to over {_MOST_PACKED} times its size: unpack it yourself")
            with archive.open(member) as inner:
                yield inner
    except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:  # the last is for a password
        raise Failure(f"can't read {path}: {error}") from error


def _check_size(path: Path, size: int) -> None:
    if size > MOST_MEGABYTES * 1e6:
        raise Failure(f"{path} has over {MOST_MEGABYTES:,} MB of XML: export and import the run in parts")
