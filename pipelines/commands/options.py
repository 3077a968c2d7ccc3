"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)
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


output_option = click.option(
    "-o",
    "--output",
    type=PATH,
    metavar="DIR",
    help="Where the results go.  [default: a new folder under runs/]",
)
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace earlier results.")
quiet_option = click.option("-q", "--quiet", is_flag=True, help="Show only warnings and errors.")
refine_option = click.option(
    "--refine",
    type=click.Choice(["snake", "particles", "geometric"]),
    help="How outlines are fitted to people.  [default: snake]",
)
