"""`snaketrack demo`."""

from typing import Any

import click

from pipelines.commands.options import (
    output_option,
    overwrite_option,
    quiet_option,
    refine_option,
    settings_options,
)
from pipelines.commands.track import track
from pipelines.config.bundled import bundled


@click.command()
@output_option
@refine_option
@settings_options
@overwrite_option
@quiet_option
@click.pass_context
def demo(context: click.Context, /, **options: Any) -> None:
    """Track the people in the bundled sample video."""
    context.invoke(track, inputs=(bundled("videos") / "sample.mp4",), **options)
