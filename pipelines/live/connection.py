"""One connection to a camera, from opening it to its last packet.

PyAV's errors and containers print the address with its password: show only what `describe` says.
"""

import errno
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import cast

import av
from av.container import InputContainer
from av.format import Flags

from pipelines.config.live import LiveSettings
from pipelines.errors import Failure
from pipelines.footage.decoding import Packet
from pipelines.footage.files import ANY_TAGS
from pipelines.live.source import Source

LONGEST_ATTEMPT = 5.0
CLOSED = "the camera closed the connection"

_REFUSALS = (av.error.HTTPUnauthorizedError, av.error.HTTPForbiddenError)


def connect(source: Source, settings: LiveSettings) -> InputContainer:
    # Left alone, FFmpeg studies five seconds of the stream before it hands over the first packet.
    options = {"fpsprobesize": "0", "analyzeduration": "500000"}
    if source.address.startswith("rtsp"):
        options |= {"rtsp_transport": settings.rtsp_transport, "allowed_media_types": "video"}
    options |= {name: str(value) for name, value in settings.input_options.items()}
    driver, address = webcam(source.address) if source.kind == "webcam" else (None, source.address)
    timeouts = max(LONGEST_ATTEMPT, settings.stall_seconds), settings.stall_seconds
    return cast(
        InputContainer, av.open(address, "r", driver, container_options=options, timeout=timeouts, **ANY_TAGS)
    )


def webcam(device: str, platform: str = sys.platform) -> tuple[str, str]:
    """FFmpeg's driver for this system's webcams, and its name for one."""
    if platform == "darwin":
        return "avfoundation", f"{device.removeprefix('video=')}:none"
    if platform != "win32":
        return "v4l2", f"/dev/video{device}" if device.isdecimal() else device
    if device.isdecimal():
        names = [found.name for found in av.enumerate_input_devices("dshow") if "video" in found.media_types]
        return "dshow", f"video={dict(enumerate(names)).get(int(device), device)}"
    return "dshow", device


def packets(container: InputContainer) -> Iterator[Packet]:
    """Those of every stream: were only video asked for, sound alone could keep a read waiting for ever."""
    while True:
        with suppress(BlockingIOError):  # some webcam drivers answer "not yet" rather than wait
            yield from container.demux()
            return
        time.sleep(0.002)


def has_timestamps(container: InputContainer) -> bool:
    """For MJPEG and other bare streams, FFmpeg invents 25 frames a second."""
    is_bare = container.format.flags & int(Flags.no_timestamps.value)
    return not (is_bare or container.format.name.endswith("pipe"))


def comes_in_bulk(container: InputContainer) -> bool:
    """Playlists and files on a server are sent as fast as they are read, not as they were filmed."""
    return container.format.name in ("hls", "dash") or bool(container.duration or container.size)


def describe(error: av.FFmpegError) -> str:
    """What went wrong, without the address."""
    if isinstance(error, _REFUSALS):
        return "the camera refused the user name or password"
    if isinstance(error, av.error.ExitError):
        return "the camera does not answer"
    return CLOSED if error.errno == errno.EIO else str(error.strerror)


def hopeless(error: av.FFmpegError) -> Failure | None:
    """The failure, if the address itself is wrong. Many cameras lock an account after a few bad passwords."""
    if isinstance(error, (*_REFUSALS, av.error.ProtocolNotFoundError)):
        return Failure(describe(error))
    return None
