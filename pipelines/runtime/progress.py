"""Telling the user how far a job has come, on stderr."""

import sys
from typing import NoReturn, Self

import click
from tqdm import tqdm

LOG_INTERVAL = 10.0
"""Seconds between updates when stderr is a file rather than a terminal."""


class Progress:
    """Notes, and then a bar. A quiet one shows nothing."""

    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet
        self._bar: tqdm[NoReturn] | None = None

    def note(self, text: str) -> None:
        if not self._quiet:
            click.echo(text, err=True)

    def begin(self, description: str, frames: int | None) -> None:
        """`frames` may be a wrong guess: past it, the bar becomes a count."""
        if not self._quiet:
            interval = 0.2 if sys.stderr.isatty() else LOG_INTERVAL
            self._bar = tqdm(desc=description, total=frames, unit=" frames", mininterval=interval)

    def advance(self) -> None:
        if self._bar is not None:
            self._bar.update()

    def complete(self) -> None:
        """All is done, whatever was guessed."""
        if self._bar is not None:
            self._bar.total = self._bar.n

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
