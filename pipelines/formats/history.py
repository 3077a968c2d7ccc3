"""corrections.json: the corrections that are made, and those that were undone and can be made again."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

import msgspec

from pipelines.errors import Failure
from pipelines.formats.corrections import Correction, Draw, Erase, Step
from pipelines.formats.documents import load_document
from pipelines.formats.layout import CORRECTIONS, replacing


class _Document(msgspec.Struct):
    NEWEST_VERSION: ClassVar[int] = 2

    format_version: int
    corrections: list[Correction]
    undone: list[Correction] = []


class _Line(NamedTuple):
    correction: Correction
    text: bytes
    digest: bytes


class History:
    """One state of the file. Each correction is encoded once, so saving is quick however much was drawn."""

    def __init__(self, folder: Path, done: Sequence[Correction], undone: Sequence[Correction] = ()) -> None:
        self.folder, self.done, self.undone = folder, list(done), list(undone)
        self._lines: dict[int, _Line] = {}
        self._content: bytes | None = None

    @classmethod
    def load(cls, folder: Path) -> Self:
        # Read first: if the file is replaced in between, `current` sees a change and loads it again.
        if (content := _read(folder)) is None:
            return cls(folder, [])
        document = load_document(folder / CORRECTIONS, _Document)
        history = cls(folder, document.corrections, document.undone)
        history._content = content
        return history

    def current(self) -> Self:
        """Itself, unless the file has changed."""
        return self if _read(self.folder) == self._content else self.load(self.folder)

    def saved(self, done: Sequence[Correction], undone: Sequence[Correction]) -> "History":
        """Replace the file, whose folder the caller has locked."""
        after = History(self.folder, done, undone)
        after._lines = {id(one): self._line(one) for one in (*done, *undone)}
        version = 2 if any(isinstance(one, Draw | Erase | Step) for one in done) else 1  # 0.1 reads 1
        pieces = [b'{"format_version": %d, "corrections": [' % version, *after._listed(done)]
        if undone:
            pieces += [b'], "undone": [', *after._listed(undone)]
        after._content = b"".join([*pieces, b"]}\n"])
        with replacing(self.folder / CORRECTIONS) as draft:
            draft.write_bytes(after._content)
        return after

    def mark_of(self, corrections: Sequence[Correction]) -> str:
        """The same only for the same corrections."""
        return hashlib.sha256(b"".join(self._line(one).digest for one in corrections)).hexdigest()[:16]

    def shares(self, other: "History") -> int:
        """How many corrections the two begin with alike."""
        pairs = enumerate(zip(self.done, other.done, strict=False))
        differing = (n for n, (ours, theirs) in pairs if ours is not theirs and ours != theirs)
        return next(differing, min(len(self.done), len(other.done)))

    def _line(self, correction: Correction) -> _Line:
        if id(correction) not in self._lines:
            # The standard encoder, unlike msgspec's, can write a segment's name that isn't valid Unicode.
            text = json.dumps(msgspec.to_builtins(correction)).encode()
            self._lines[id(correction)] = _Line(correction, text, hashlib.sha256(text).digest())
        return self._lines[id(correction)]

    def _listed(self, corrections: Sequence[Correction]) -> list[bytes]:
        pieces = [piece for one in corrections for piece in (b"\n  ", self._line(one).text, b",")]
        return [*pieces[:-1], b"\n"]


def _read(folder: Path) -> bytes | None:
    try:
        return (folder / CORRECTIONS).read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Failure(f"can't read {folder / CORRECTIONS}: {error.strerror}") from error
