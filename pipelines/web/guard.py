"""Who may talk to our pages. They show camera pictures, so other sites open in the browser may not."""

import hashlib
import hmac
import ipaddress

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

SAFE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    """Whether a name or address can only mean this machine."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def protect(app: web.Application, token: str | None) -> None:
    """Admit only those who bring the token or, if there is none, who call this machine by a local name."""
    app.middlewares.append(_local_names_only if not token else _TokenCheck(token, app).admit)
    app.middlewares.append(_own_writes_only)
    app.on_response_prepare.append(_add_safe_headers)


@web.middleware
async def _local_names_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    # A site that points its own name at 127.0.0.1 gives itself away in the Host header.
    try:
        name = request.url.host or ""
    except ValueError:
        name = ""
    if not is_loopback(name):
        raise web.HTTPForbidden(text="Without a token, this page answers only to localhost and 127.0.0.1.")
    return await handler(request)


@web.middleware
async def _own_writes_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    if request.method not in (hdrs.METH_GET, hdrs.METH_HEAD) and _comes_from_another_site(request):
        raise web.HTTPForbidden(text="Changes are accepted only from the page itself.")
    return await handler(request)


def _comes_from_another_site(request: web.Request) -> bool:
    # Browsers send Sec-Fetch-Site to localhost and over HTTPS, and Origin with every write.
    if site := request.headers.get("Sec-Fetch-Site"):
        return site != "same-origin"
    origin = request.headers.get(hdrs.ORIGIN)
    return origin is not None and origin.partition("://")[2] != request.host


async def _add_safe_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(SAFE_HEADERS)
    response.headers.setdefault(hdrs.CACHE_CONTROL, "no-cache")


class _TokenCheck:
    """Takes the token from `?token=` or a bearer header. A cookie then admits the page's own requests."""

    def __init__(self, token: str, app: web.Application) -> None:
        self._digest = _digest(token)
        # Cookies ignore ports, so two servers on one machine need two names.
        self._cookie = f"snaketrack-{_digest(self._digest)[:8]}"
        app.on_response_prepare.append(self._remember)

    @web.middleware
    async def admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        bearer = request.headers.get(hdrs.AUTHORIZATION, "").removeprefix("Bearer ")
        cookie = request.cookies.get(self._cookie, "")
        remembered = hmac.compare_digest(_digest(cookie), _digest(self._digest))
        if not (remembered or self._matches(bearer) or self._matches(request.query.get("token", ""))):
            raise web.HTTPUnauthorized(
                text="This page needs its token: add ?token=... to the address.",
                headers={hdrs.WWW_AUTHENTICATE: "Bearer"},
            )
        return await handler(request)

    async def _remember(self, request: web.Request, response: web.StreamResponse) -> None:
        if self._matches(request.query.get("token", "")):
            cookie = f"{self._cookie}={self._digest}; Path=/; HttpOnly; SameSite=Lax"
            response.headers.add(hdrs.SET_COOKIE, cookie)

    def _matches(self, offered: str) -> bool:
        return hmac.compare_digest(_digest(offered), self._digest)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
