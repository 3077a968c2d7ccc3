"""`snaketrack live`."""

from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pipelines.commands.options import (
    detector_option,
    output_option,
    quiet_option,
    refine_option,
    settings_options,
    with_detector,
    with_refinement,
)
from pipelines.errors import Failure, Misuse

if TYPE_CHECKING:
    from pipelines.live.watcher import Watcher

USUAL_PORT = 8470


@click.command(short_help="Track everyone in view of live cameras.")
# Any number, because click's own complaint about one too many would repeat it, password and all.
@click.argument("sources", metavar="SOURCE", nargs=-1, required=True)
@output_option
@click.option(
    "--duration",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="Stop after this long.  [default: at Ctrl-C or SIGTERM]",
)
@click.option("--events", is_flag=True, help="Also print each event on standard output, as a line of JSON.")
@refine_option
@detector_option
@click.option("--no-video", is_flag=True, help="Record no video but alerts' clips: live.record=none.")
@click.option("--no-preview", is_flag=True, help="Serve no preview and no health check.")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The preview's address. One that other machines can reach needs a token.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"The preview's port.  [default: {USUAL_PORT}, or a free one]",
)
@click.option("--token", envvar="SNAKETRACK_TOKEN", show_envvar=True, help="What viewers must bring.")
@settings_options
@quiet_option
def live(
    sources: tuple[str, ...],
    output: Path | None,
    duration: float | None,
    events: bool,
    refine: str | None,
    detector: Path | None,
    no_video: bool,
    no_preview: bool,
    host: str,
    port: int | None,
    token: str | None,
    configs: tuple[str, ...],
    overrides: tuple[str, ...],
    quiet: bool,
) -> None:
    """Track everyone in view of a camera, and record the results in timed segments.

    SOURCE is a URL (rtsp://, http://, ...), a webcam's number or device, a video file to replay at its own
    pace, or a YAML file that lists several cameras. In a URL, ${NAME} is an environment variable.

    Alerts, and where they are sent, are settings: `alerts` and `notify`.

    Started again with the same -o, it carries on there.
    """
    import logging
    import warnings

    from pipelines.formats.folders import new_folder
    from pipelines.live.cameras import load_cameras
    from pipelines.live.feeds import feed_for
    from pipelines.live.printer import EventPrinter
    from pipelines.live.session import watch
    from pipelines.live.watcher import Outputs, Watcher
    from pipelines.runtime.signals import stop_requests

    if len(sources) > 1:
        raise Misuse("live takes one SOURCE; list several cameras in a YAML file")
    overrides += ("live.record=none",) * no_video
    cameras = load_cameras(sources[0], configs, with_refinement(with_detector(overrides, detector), refine))
    if output is not None:
        cameras = [camera.recorded_in(output) for camera in cameras]
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    warnings.filterwarnings("ignore", "The demuxer did not use")  # PyAV would print their values
    log = logging.getLogger("pipelines")
    log.setLevel(logging.WARNING if quiet else logging.INFO)

    with stop_requests() as stop, ExitStack() as stack:
        if output is None:
            output = new_folder("live")
            stack.callback(_remove_if_empty, output)
        printer = stack.enter_context(EventPrinter(stop)) if events else None
        outputs = Outputs(output, printer)
        watchers = [Watcher(c, feed_for(c.source, c.settings), outputs, stop) for c in cameras]
        if not no_preview:
            log.info("preview at %s", _serve(watchers, host, port, token, stack))
        log.info("recording in %s", output)
        watch(watchers, stop, duration)


def _serve(
    watchers: "list[Watcher]", host: str, port: int | None, token: str | None, stack: ExitStack
) -> str:
    from pipelines.web.preview import preview_routes
    from pipelines.web.server import Server

    routes = preview_routes(watchers)
    if port is None:
        with suppress(Failure):
            return stack.enter_context(Server(routes, host, USUAL_PORT, token)).url
    return stack.enter_context(Server(routes, host, port or 0, token)).url


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
