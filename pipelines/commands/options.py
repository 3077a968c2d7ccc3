"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from pipelines.config.arguments import as_override, parse_clock, parse_rate, parse_time
from pipelines.errors import Misuse
from pipelines.runtime.addresses import SCHEME, masked

Command = TypeVar("Command", bound=Callable[..., Any])


class _Place(click.Path):
    """A file or a folder. An address is refused here, before it can be repeated or made a folder's name."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if isinstance(value, str) and (scheme := SCHEME.match(value)) and len(scheme.group()) > len("C://"):
            raise Misuse(f"{masked(value)} is an address, not a file. For cameras and streams, use live")
        return super().convert(value, param, ctx)


class _Parsed(click.ParamType[Any]):
    def __init__(self, name: str, parse: Callable[[object], object]) -> None:
        self.name, self._parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


TIME, RATE = _Parsed("time", parse_time), _Parsed("rate", parse_rate)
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


def with_detector(overrides: tuple[str, ...], model: Path | None) -> tuple[str, ...]:
    """`--detector` is short for `--set detector.model=`."""
    return overrides if model is None else (*overrides, as_override("detector.model", model))


start_clock_option = click.option(
    "--start-clock",
    metavar="TIME",
    type=_Parsed("clock", parse_clock),
    help="When the recording began, such as '2026-03-14 09:30'. Local time, unless it ends in an offset.",
)
detector_option = click.option(
    "--detector",
    type=PATH,
    metavar="MODEL",
    help="Also look with your own YOLO model (.onnx or .tflite), which finds people who never move.",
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
