"""One connection to a camera, from opening it to its last packet.

PyAV's errors and containers print the address with its password: show only what `describe` says.
"""

import errno
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath

import av
from av.container import InputContainer
from av.format import Flags

from pipelines.config.live import LiveSettings
from pipelines.footage.decoding import Packet
from pipelines.footage.files import ANY_TAGS
from pipelines.live import tls
from pipelines.live.source import Source

LONGEST_ATTEMPT = 5.0
CLOSED = "the camera closed the connection"

UNREADABLE = "the address gives no video that can be read; it may be a web page, or DASH"

_OTHERWISE = (
    "Use the camera's RTSP, HLS or MJPEG address, or pass the stream through a relay such as MediaMTX"
)
_REFUSALS = (av.error.HTTPUnauthorizedError, av.error.HTTPForbiddenError)


def connect(source: Source, settings: LiveSettings) -> InputContainer:
    # Left alone, FFmpeg studies five seconds of the stream before it hands over the first packet.
    options = {"fpsprobesize": "0", "analyzeduration": "500000"}
    if source.address.startswith("rtsp"):
        options |= {"rtsp_transport": settings.rtsp_transport, "allowed_media_types": "video"}
    if source.address.startswith(tls.SCHEMES) and (roots := tls.trusted_roots()):
        options["ca_file"] = roots
    driver, address = webcam(source.address) if source.kind == "webcam" else (None, source.address)
    if address.startswith("http") and address.lower().endswith((".jpg", ".jpeg", ".png")):
        address += "#"  # FFmpeg would go by the name, and then could read only an answer of a stated length
    if driver == "avfoundation":
        options["framerate"] = "30"  # FFmpeg would ask for 29.97, which a Mac's own cameras refuse
    options |= {name: str(value) for name, value in settings.input_options.items()}
    timeouts = max(LONGEST_ATTEMPT, settings.stall_seconds), settings.stall_seconds
    opening = partial(av.open, mode="r", container_options=options, timeout=timeouts, **ANY_TAGS)
    if address.startswith("https://") and _suffix(source) == ".m3u8":
        options |= {"http_persistent": "0", "http_multiple": "0"}  # both need FFmpeg's own connections
        options.pop("ca_file", None)
        fetch = tls.Fetcher(address, settings, timeouts[0])
        return opening(fetch(address), format="hls", io_open=fetch)
    return opening(address, format=driver)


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
        try:
            yield from container.demux()
            return
        except BlockingIOError:  # some webcam drivers answer "not yet" rather than wait
            time.sleep(0.002)
        except av.FFmpegError as error:
            if error.errno != errno.EIO:  # that is how an HTTP answer of no stated length ends
                raise
            return


def has_timestamps(container: InputContainer) -> bool:
    """For MJPEG and other bare streams, FFmpeg invents 25 frames a second."""
    is_bare = container.format.flags & int(Flags.no_timestamps.value)
    return not (is_bare or _is_still(container))


def _is_still(container: InputContainer) -> bool:
    """Whether it may be a single picture, as from a camera's snapshot address."""
    return container.format.name == "image2" or container.format.name.endswith("pipe")


def comes_in_bulk(container: InputContainer) -> bool:
    """Playlists and files on a server are sent as fast as they are read, not as they were filmed."""
    return container.format.name in ("hls", "dash") or bool(container.duration or container.size)


def describe(error: av.FFmpegError, source: Source, settings: LiveSettings) -> str:
    """What went wrong, without the address."""
    if isinstance(error, _REFUSALS):
        return "the camera refused the user name or password"
    if isinstance(error, av.error.ExitError):
        return "the camera does not answer"
    if isinstance(error, av.error.ProtocolNotFoundError):
        return f"{source.address.partition(':')[0].upper()} can't be read. {_OTHERWISE}"
    if not _is_unreadable(error):
        return str(error.strerror)
    if _suffix(source) == ".mpd":
        return f"DASH can't be read. {_OTHERWISE}"
    is_secured = source.address.startswith(tls.SCHEMES)
    distrust = tls.distrust(source.address, settings, LONGEST_ATTEMPT) if is_secured else None
    return distrust or (UNREADABLE if source.address.startswith("http") else CLOSED)


def is_hopeless(error: av.FFmpegError, source: Source) -> bool:
    """Whether the address itself is wrong. Many cameras lock an account after a few bad passwords."""
    is_wrong = isinstance(error, (*_REFUSALS, av.error.ProtocolNotFoundError))
    return is_wrong or (_is_unreadable(error) and _suffix(source) == ".mpd")


def _is_unreadable(error: av.FFmpegError) -> bool:
    return isinstance(error, av.error.InvalidDataError) or error.errno == errno.EIO


def _suffix(source: Source) -> str:
    return PurePosixPath(source.address.partition("?")[0]).suffix.lower()
