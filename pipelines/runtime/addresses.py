"""Addresses as people type them, and how to speak of one without giving its password away."""

import os
import re
from collections.abc import Iterable
from pathlib import PurePath
from urllib.parse import quote, unquote

from pipelines.errors import Misuse

HIDDEN = "***"
SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*://")

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_PARAMETERS = re.compile(r"/[^@]*[?&;]\w+=")
_HOST_AND_PORT = re.compile(r"(?P<host>[^/?#:@]*|\[[^/@]*\]):(\d{1,5}|\$\{\w+\})[/?]")
_MACHINE = r"(\d+(\.\d+){3}|\[[\da-fA-F:.]+\]|localhost)"
_SURE_HOST = re.compile(rf"{_MACHINE}(:\d+)?([/?]|$)|[\w-]+(\.[\w-]+)+(:\d+|/)|[\w-]+:\d+/")
_LIKELY_HOST = re.compile(r"[\w.${}-]*[a-zA-Z][\w.${}-]*(:\d+)?([/?]|$)")
# Cameras name their password parameters freely, and some put them in the path: /user=a_password=b_channel=1
_VALUE = re.compile(r"(?<==)[^&]+")
_PASSWORD_ONWARDS = re.compile(r"((?:pass|pwd|pw|secret|token|key|auth)\w*=).*", re.IGNORECASE | re.DOTALL)
_MISTYPED = re.compile(r"[a-zA-Z][\w+.-]+:/.|[^\s/:=]{2,}:.+@\w")
"""An address that lacks a slash, or its scheme. One letter and a colon are a drive."""


def split(url: str) -> tuple[str, str, str]:
    """The scheme, `user:password` and the rest. People leave the @, /, & and # of a password unescaped."""
    scheme = match.group() if (match := SCHEME.match(url)) else ""
    rest = url.removeprefix(scheme)
    marks = [place for place, letter in enumerate(rest) if letter == "@"]
    if not marks or "/" in rest[: marks[0]].partition(":")[0]:
        return scheme, "", rest
    parameters = _PARAMETERS.search(rest, marks[0])
    mark = max(place for place in marks if not parameters or place < parameters.end())
    mark = next((place for place in marks if place >= mark and _SURE_HOST.match(rest, place + 1)), mark)
    login, place = rest[:mark], rest[mark + 1 :]
    return (scheme, login, place) if _is_login(login, place) else (scheme, "", rest)


def _is_login(before: str, after: str) -> bool:
    """`admin:2024/Secret@door` could be a host, a port and a path. The side more like a host is the host."""
    if not (found := _HOST_AND_PORT.match(before)):
        return not before.startswith("[")
    if re.fullmatch(_MACHINE, found["host"]):
        return False
    is_plain_name = "." not in found["host"] and "=" not in before
    return bool(_SURE_HOST.match(after) or (is_plain_name and _LIKELY_HOST.match(after)))


def masked(url: str) -> str:
    """The URL without its login and its parameters' values. If it is ambiguous, all is hidden."""
    scheme, login, place = split(url)
    if "@" in place:
        return scheme + HIDDEN
    place = _VALUE.sub(HIDDEN, _PASSWORD_ONWARDS.sub(rf"\1{HIDDEN}", place))
    return f"{scheme}{HIDDEN}@{place}" if login else scheme + place


def origin(url: str) -> str:
    """Only the scheme and the host, for an address whose path is its secret, as a webhook's is."""
    scheme, login, place = split(url)
    if not scheme or "@" in place:
        return scheme + HIDDEN
    host, *rest = re.split(r"[/?#]", place, maxsplit=1)
    return scheme + f"{HIDDEN}@" * bool(login) + host + f"/{HIDDEN}" * any(rest)


def scrubbed(text: str, url: str, shown: str) -> str:
    """Make safe a text that we did not write, such as a traceback, which may repeat parts of the URL."""
    _, login, place = split(url)
    password = login.partition(":")[2]
    # Values as short as a channel's number would garble the text, and are no secret.
    values = [value for value in _VALUE.findall(place) if len(value) > 3]
    pieces = text.split(url)
    for secret in filter(None, (password, unquote(password), *values)):
        pieces = [piece.replace(secret, HIDDEN) for piece in pieces]
    return shown.join(pieces)


def without_passwords(text: str, arguments: Iterable[str] = ()) -> str:
    """A message that is safe to print, in whatever form it repeats any of a command's `arguments`."""
    for argument in arguments:
        if found := SCHEME.search(argument) or _MISTYPED.search(argument):
            url = argument[found.start() :]
            if (shown := masked(url)) != url:
                for form in (url, repr(url)[1:-1], str(PurePath(url))):
                    text = text.replace(form, shown)
                password = split(url)[1].partition(":")[2]
                for secret in (password, password.partition("=")[0]):  # click cuts an option there
                    text = text.replace(secret, HIDDEN) if len(secret) > 3 else text
    return re.sub(rf"{SCHEME.pattern}\S*[^\s:;,.'\")]", lambda found: masked(found.group()), text)


def resolved(url: str) -> str:
    """The URL as a library needs it: variables filled in, and the login escaped."""
    scheme, login, place = split(url)
    path, mark, query = place.partition("?")
    if login:
        login = quote(expanded(login, escaped=True), safe=":%", errors="surrogateescape") + "@"
    return scheme.lower() + login + expanded(path) + mark + expanded(query, escaped=True)


def expanded(text: str, escaped: bool = False) -> str:
    """With each `${NAME}` replaced by that environment variable."""

    def value(variable: re.Match[str]) -> str:
        found = os.environ.get(variable[1])
        if found is None:
            raise Misuse(f"the environment variable {variable[1]} is not set")
        return quote(os.fsencode(found), safe="") if escaped else found

    return _VARIABLE.sub(value, text)
