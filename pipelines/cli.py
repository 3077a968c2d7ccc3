"""The `snaketrack` command. Each subcommand is a module of `pipelines.commands`."""

import errno
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Any, cast

import click

from pipelines.errors import Failure, explain
from pipelines.runtime.startup import tune_process

COMMANDS = ("track", "demo", "live", "segment", "batch", "export", "report", "render", "review")


class Commands(click.Group):
    """Imports a subcommand only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return cast(click.Command, getattr(import_module(f"pipelines.commands.{cmd_name}"), cmd_name))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly on a closed pipe
                raise
            raise Failure(explain(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="snaketrack")
def main() -> None:
    """Outline and follow everyone in a fixed camera's view, on a CPU, with no trained model."""
    if isinstance(
        sys.stdout, TextIOWrapper
    ):  # a name that the terminal can't show must not fail a finished job
        sys.stdout.reconfigure(errors="backslashreplace")
    tune_process()
