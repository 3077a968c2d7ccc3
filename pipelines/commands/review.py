"""`snaketrack review`: a local page for checking and correcting a run."""

from contextlib import suppress
from pathlib import Path

import click

from pipelines.commands.options import PATH, source_option


@click.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other address needs --token.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: a free one]")
@click.option(
    "--token", envvar="SNAKETRACK_TOKEN", show_envvar=True, help="A secret that visitors must bring."
)
@click.option("--browser/--no-browser", default=True, help="Open the page, when started from a terminal.")
@source_option
def review(
    folder: Path, host: str, port: int, token: str | None, browser: bool, moved_to: tuple[Path, ...]
) -> None:
    """Check and correct a run's tracks in the browser, add people, and draw lines and zones.

    DIR is a run folder, a live folder or one of its segments. Each change is saved there at once, in
    corrections.json or scene.yaml, and export, report and render apply it. The tracks stay untouched.
    """
    from pipelines.formats.reader import open_run
    from pipelines.web.review.routes import serving

    with suppress(KeyboardInterrupt), serving(open_run(folder), moved_to, host, port, token) as server:
        click.echo(f"{server.url}?token=YOUR_TOKEN" if token else server.url)
        click.echo(f"Reviewing {folder}. Changes are saved as you make them; Ctrl+C stops.", err=True)
        # A token on the browser's command line could be read by other users of the machine.
        if browser and not token:
            _open_browser(server.url)
        server.wait()


def _open_browser(url: str) -> None:
    import os
    import sys
    import webbrowser

    # Without a screen, a text browser would take over the terminal.
    has_screen = sys.platform != "linux" or "DISPLAY" in os.environ or "WAYLAND_DISPLAY" in os.environ
    if has_screen and sys.stderr.isatty():
        webbrowser.open(url)
