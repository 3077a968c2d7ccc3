"""Writes the commented reference of every setting, from the settings classes and their fields' docstrings.

python -m pipelines.reference > configs/reference.yaml
"""

import ast
import inspect
import sys
import textwrap
from collections.abc import Iterator
from itertools import pairwise

import msgspec
import yaml

from pipelines.config.settings import Settings
from tracker.options import Options

WIDTH = 110
HEADING = """\
# Every setting, with its default. Copy the ones that you change into a file of your own, for --config.
# This file is written by `python -m pipelines.reference > configs/reference.yaml`.
#
"""


def reference() -> str:
    """The whole file."""
    lines = [*_comment(_summary(Settings)), "", *_section(Settings())]
    return HEADING + "\n".join(lines) + "\n"


def field_docs(kind: type[Options]) -> dict[str, str]:
    """The string under each field. Python drops these, so they are read from the source."""
    docs = {}
    for owner in reversed(kind.__mro__[: kind.__mro__.index(Options)]):
        definition = ast.parse(inspect.getsource(owner)).body[0]
        for pair in pairwise(ast.iter_child_nodes(definition)):
            match pair:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    docs[name] = text
    return docs


def _section(options: Options) -> Iterator[str]:
    """Plain settings first, and then the sections."""
    docs = field_docs(type(options))
    values = msgspec.structs.asdict(options)
    for name, value in sorted(values.items(), key=lambda item: isinstance(item[1], Options)):
        if isinstance(value, Options):
            yield from ("", *_comment(docs.get(name) or _summary(type(value))), f"{name}:")
            yield from (line and f"  {line}" for line in _section(value))
        else:
            yield from _comment(docs.get(name, ""))
            written = yaml.safe_dump([msgspec.to_builtins(value)], default_flow_style=True, width=sys.maxsize)
            yield f"{name}: {written.strip()[1:-1]}"


def _summary(kind: type[Options]) -> str:
    return (kind.__doc__ or "").split("\n\n")[0]


def _comment(text: str) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(" ".join(text.split()), WIDTH - 4)]


if __name__ == "__main__":
    sys.stdout.buffer.write(reference().encode())
