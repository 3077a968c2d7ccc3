"""Options that several commands share."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import click

from pipelines.errors import Misuse
from pipelines.runtime.addresses import SCHEME, masked

Command = TypeVar("Command", bound=Callable[..., Any])


class _Place(click.Path):
    """A file or a folder. An address is refused here, before it can be repeated or made a folder's name."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if isinstance(value, str) and (scheme := SCHEME.match(value)) and len(scheme.group()) > len("C://"):
            raise Misuse(f"{masked(value)} is an address, not a file. For cameras and streams, use live")
        return super().convert(value, param, ctx)


PATH = _Place(path_type=Path, readable=False)
"""Unchecked, because a missing or unreadable input is a failure (status 1), not a misuse."""


def settings_options(command: Command) -> Command:
    """Add `configs` and `overrides`, for `load_settings(*configs, overrides=overrides)`."""
    config = click.option(
        "--config",
        "configs",
        multiple=True,
        metavar="PRESET_OR_FILE",
        help="A preset's name or a YAML file. May be repeated; the last wins.",
    )
    override = click.option(
        "--set",
        "overrides",
        multiple=True,
        metavar="KEY=VALUE",
        help="Change one setting, such as video.quality=30. May be repeated.",
    )
    return config(override(command))


def with_refinement(overrides: tuple[str, ...], refine: str | None) -> tuple[str, ...]:
    """`--refine` is short for `--set refine=`."""
    return (*overrides, f"refine={refine}") if refine else overrides


def _parse_clock(_context: click.Context, _option: click.Parameter, text: str | None) -> datetime | None:
    try:
        clock = None if text is None else datetime.fromisoformat(text.strip())
        return clock if clock is None or clock.tzinfo else clock.astimezone()
    except (ValueError, OverflowError):
        raise click.BadParameter("give the year first, as in '2026-03-14 09:30'") from None


start_clock_option = click.option(
    "--start-clock",
    metavar="TIME",
    callback=_parse_clock,
    help="When the recording began, such as '2026-03-14 09:30'. Local time, unless it ends in an offset.",
)
source_option = click.option(
    "--source", "moved_to", type=PATH, multiple=True, help="Where the footage is, if it has moved."
)
output_option = click.option(
    "-o",
    "--output",
    type=PATH,
    metavar="DIR",
    help="Where the results go.  [default: a new folder under runs/]",
)
overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace earlier results. Your own files are never replaced."
)
quiet_option = click.option("-q", "--quiet", is_flag=True, help="Show only warnings and errors.")
refine_option = click.option(
    "--refine",
    type=click.Choice(["snake", "particles", "geometric"]),
    help="How outlines are fitted to people.  [default: snake]",
)
