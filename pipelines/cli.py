"""The `snaketrack` command. Each subcommand is a module of `pipelines.commands`."""

import errno
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from io import TextIOWrapper
from keyword import iskeyword
from typing import Any, cast

import click

from pipelines.errors import Failure, Misuse, explain
from pipelines.runtime.addresses import without_passwords
from pipelines.runtime.signals import interruptible
from pipelines.runtime.startup import tune_process

COMMANDS = ("track", "demo", "live", "segment", "batch", "export", "import", "report", "render", "review")

_ARGUMENTS = "pipelines.arguments"


class Commands(click.Group):
    """Imports a subcommand only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = f"{cmd_name}_" if iskeyword(cmd_name) else cmd_name
        return cast(click.Command, getattr(import_module(f"pipelines.commands.{name}"), name))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_ARGUMENTS] = tuple(args)
        with _safely_told(ctx.meta[_ARGUMENTS]):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _safely_told(ctx.meta[_ARGUMENTS]), interruptible():
            try:
                return super().invoke(ctx)
            except OSError as error:
                if error.errno == errno.EPIPE:  # click ends quietly on a closed pipe
                    raise
                raise Failure(explain(error)) from error


@contextmanager
def _safely_told(arguments: Sequence[str]) -> Iterator[None]:
    """Any failure may repeat an argument, even click's own, and any argument may be a camera's address."""
    try:
        yield
    except click.ClickException as failure:
        said = failure.format_message()
        if (safe := without_passwords(said, arguments)) == said:
            raise
        raise (Misuse if failure.exit_code == Misuse.exit_code else Failure)(safe) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="snaketrack")
def main() -> None:
    """Outline and follow everyone in a fixed camera's view, on a CPU, with nothing to download."""
    if isinstance(
        sys.stdout, TextIOWrapper
    ):  # a name that the terminal can't show must not fail a finished job
        sys.stdout.reconfigure(errors="backslashreplace")
    tune_process()
