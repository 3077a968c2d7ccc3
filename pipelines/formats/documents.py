"""The small JSON files that users keep, each of which states the version of its format."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from pipelines.errors import Failure
from pipelines.formats.layout import replacing

FORMAT_VERSION = 1
"""Of every kind of document that has no `NEWEST_VERSION` of its own."""

Document = TypeVar("Document")


class DamagedError(Failure):
    """The file can be read, but isn't the document."""


class _Versioned(msgspec.Struct):
    format_version: int


def load_document(path: Path, kind: type[Document]) -> Document:
    try:
        data = json.loads(path.read_bytes())
        version = msgspec.convert(data, _Versioned).format_version
        if version > getattr(kind, "NEWEST_VERSION", FORMAT_VERSION):
            raise Failure(f"{path} has format version {version}, which needs a newer Snaketrack")
        return msgspec.convert(data, kind)
    except OSError as error:
        raise Failure(f"can't read {path}: {error.strerror}") from error
    except (ValueError, msgspec.ValidationError) as error:
        raise DamagedError(f"{path} is damaged: {error}") from error


def save_document(path: Path, document: msgspec.Struct, indent: int | None = 2) -> None:
    # The standard encoder, unlike msgspec's, can write a file name that isn't valid Unicode.
    with replacing(path) as draft:
        draft.write_text(json.dumps(msgspec.to_builtins(document), indent=indent) + "\n", encoding="ascii")
