"""Cameras behind TLS. PyAV's own library finds the system's certificates only on Red Hat's kind of Linux."""

import base64
import errno
import io
import socket
import ssl
from collections.abc import Mapping
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import av
from yarl import URL

from pipelines.config.live import LiveSettings

SCHEMES = "https://", "rtsps://", "rtmps://"
LARGEST_PIECE = 200_000_000
"""Bytes of a playlist or of one of its segments."""

_USUAL_ROOTS = "/etc/ssl/certs/ca-certificates.crt", "/etc/ssl/cert.pem"


def trusted_roots() -> str | None:
    places = ssl.get_default_verify_paths().cafile, *_USUAL_ROOTS
    return next((place for place in places if place and Path(place).is_file()), None)


def distrust(address: str, settings: LiveSettings, timeout: float) -> str | None:
    """What is wrong with the camera's certificate, if anything. FFmpeg says only that it could not read."""
    try:
        context = _context(settings)
    except OSError:
        return "the ca_file in live.input_options can't be read as certificates"
    try:
        url = URL(address)
        place = url.raw_host, url.port or (322 if url.scheme == "rtsps" else 443)
        with socket.create_connection(place, timeout) as plain:
            context.wrap_socket(plain, server_hostname=url.raw_host).close()
    except ssl.SSLCertVerificationError as error:
        return (
            f"the camera's certificate is not trusted ({error.verify_message.rstrip('.')}): "
            "in live.input_options, give it as ca_file, or set tls_verify to 0"
        )
    except (OSError, ValueError):
        pass
    return None


class Fetcher:
    """Gets the pieces of an HLS stream for FFmpeg, which would forget `ca_file` after the first."""

    def __init__(self, address: str, settings: LiveSettings, timeout: float) -> None:
        self._address, self._settings, self._timeout = address, settings, timeout
        self._context: ssl.SSLContext | None = None

    def __call__(self, address: str, _: int = 0, options: Mapping[str, str] | None = None) -> io.BytesIO:
        """Fails as FFmpeg would."""
        try:
            self._context = self._context or _context(self._settings)
            request = self._request(URL(address, encoded=True), options or {})
            with urlopen(request, timeout=self._timeout, context=self._context) as answer:
                piece = io.BytesIO(answer.read(LARGEST_PIECE))
                piece.name = answer.url  # what a playlist's own addresses are relative to
                return piece
        except HTTPError as error:
            if error.code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
                raise av.error.HTTPUnauthorizedError(errno.EACCES, "refused") from None
            raise av.FFmpegError(errno.ENOENT, f"the camera answers {error.code}") from None
        except (OSError, HTTPException, ValueError):
            raise av.FFmpegError(errno.EIO, "unreadable") from None

    def _request(self, url: URL, options: Mapping[str, str]) -> Request:
        if url.scheme not in ("https", "http"):
            raise ValueError("a playlist may name only what is on the web")
        request, own = Request(str(url.with_user(None))), URL(self._address)
        if own.user and url.origin() == own.origin():
            login = base64.b64encode(f"{own.user}:{own.password or ''}".encode()).decode()
            request.add_unredirected_header("Authorization", f"Basic {login}")
        if "end_offset" in options:
            request.add_header("Range", f"bytes={options.get('offset', 0)}-{int(options['end_offset']) - 1}")
        return request


def _context(settings: LiveSettings) -> ssl.SSLContext:
    roots = settings.input_options.get("ca_file") or trusted_roots()
    context = ssl.create_default_context(cafile=str(roots) if roots else None)
    if str(settings.input_options.get("tls_verify")) == "0":
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
