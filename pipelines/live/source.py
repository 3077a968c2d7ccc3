"""Where a camera is, and how to speak of it without giving its password away."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self
from urllib.parse import quote, unquote

from pipelines.errors import Failure, Misuse

HIDDEN = "***"

_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*://")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_PARAMETERS = re.compile(r"/[^@]*[?&;]\w+=")
_PORT_AND_PATH = re.compile(r"[^/@]*:\d+/")
# Cameras name their password parameters freely, and some put them in the path: /user=a_password=b_channel=1
_VALUE = re.compile(r"(?<==)[^&]+")
_PASSWORD_ONWARDS = re.compile(r"((?:pass|pwd|pw|secret|token|key|auth)\w*=).*", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True, slots=True)
class Source:
    """A camera, or a file that stands in for one. Only `address` holds secrets, and only FFmpeg gets it."""

    kind: Literal["url", "webcam", "file"]
    shown: str
    address: str = field(repr=False)

    @classmethod
    def parse(cls, text: str, folder: Path = Path()) -> Self:
        """Take a URL, a webcam's number or device, or the name of a file in `folder`.

        `${NAME}` stands for an environment variable, as the whole source or as any part of a URL.
        """
        text = text.strip()
        if not _SCHEME.match(text):
            text = _expand(text).strip()
        if _SCHEME.match(text):
            return cls("url", _masked(text), _resolved(text))
        if text.isdecimal() or text.startswith(("/dev/video", "/dev/v4l/", "video=")):
            return cls("webcam", f"webcam {text}", text)
        path = folder / os.path.expanduser(text)  # noqa: PTH111 (pathlib raises for an unknown user)
        if not text or not os.path.exists(path):  # noqa: PTH110 (pathlib's errors would repeat the text)
            raise Failure(f"{_masked(text)}: no such file. A camera's address begins like rtsp:// or http://")
        return cls("file", str(path), str(path.absolute()))

    def scrub(self, text: str) -> str:
        """Make safe a text that we did not write, such as a traceback."""
        if self.kind != "url":
            return text
        _, login, place = _split(self.address)
        password = login.partition(":")[2]
        text = text.replace(self.address, self.shown)
        # Values as short as a channel's number would garble the text, and are no secret.
        values = [value for value in _VALUE.findall(place) if len(value) > 3]
        for secret in filter(None, (password, unquote(password), *values)):
            text = text.replace(secret, HIDDEN)
        return text


def _split(url: str) -> tuple[str, str, str]:
    """The scheme, `user:password` and the rest. People leave the @, / and # of a password unescaped."""
    scheme = match.group() if (match := _SCHEME.match(url)) else ""
    rest = url.removeprefix(scheme)
    parameters = _PARAMETERS.search(rest)
    login, _, _ = rest[: parameters.end() if parameters else None].rpartition("@")
    user = login.partition(":")[0]
    if not login or "/" in user or _PORT_AND_PATH.match(login):
        return scheme, "", rest
    return scheme, login, rest[len(login) + 1 :]


def _masked(url: str) -> str:
    """The URL without its login and its parameters' values. If it is ambiguous, all is hidden."""
    scheme, login, place = _split(url)
    if "@" in place:
        return scheme + HIDDEN
    place = _VALUE.sub(HIDDEN, _PASSWORD_ONWARDS.sub(rf"\1{HIDDEN}", place))
    return f"{scheme}{HIDDEN}@{place}" if login else scheme + place


def _resolved(url: str) -> str:
    """The URL as FFmpeg needs it: variables filled in, and the login escaped."""
    scheme, login, place = _split(url)
    path, mark, query = place.partition("?")
    if login:
        login = quote(_expand(login, escaped=True), safe=":%", errors="surrogateescape") + "@"
    return scheme.lower() + login + _expand(path) + mark + _expand(query, escaped=True)


def _expand(text: str, escaped: bool = False) -> str:
    def value(variable: re.Match[str]) -> str:
        found = os.environ.get(variable[1])
        if found is None:
            raise Misuse(f"the environment variable {variable[1]} is not set")
        return quote(os.fsencode(found), safe="") if escaped else found

    return _VARIABLE.sub(value, text)
