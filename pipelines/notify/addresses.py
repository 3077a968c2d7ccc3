"""A receiver's address, and what can be said of a failure to reach it without repeating it."""

import os
import ssl

from yarl import URL

from pipelines.errors import Misuse
from pipelines.runtime.addresses import SCHEME, expanded, resolved


def parse(text: str, setting: str, schemes: tuple[str, ...]) -> URL:
    """As for a camera, `${NAME}` stands for the whole address or any part of it."""
    text = text.strip() if SCHEME.match(text.strip()) else expanded(text).strip()
    try:
        url = URL(resolved(text))
        if url.scheme in schemes and url.raw_host and url.raw_host.encode("idna"):
            return url
    except ValueError:
        pass
    raise Misuse(f"notify.{setting} must be an address like {' or '.join(f'{s}://host' for s in schemes)}")


def describe(error: BaseException | None) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted: {error.verify_message}"
    if isinstance(error, ssl.SSLError):
        return "it does not speak TLS"
    if isinstance(error, TimeoutError):
        return "it does not answer"
    if isinstance(error, OSError) and error.errno:  # a name that isn't found has a negative one
        return os.strerror(error.errno) if error.errno > 0 else "its name was not found"
    return "it closed the connection"
