"""The web server behind the live preview and the review page."""

import asyncio
import socket
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from pipelines.errors import Failure, Misuse
from pipelines.web.guard import is_loopback, protect

STATIC = Path(__file__).with_name("static")
"""Served under /static/. Pages may hold no inline scripts or styles."""

_SHUTDOWN_SECONDS = 0.25
"""How long requests get to finish. A picture stream never does."""


def page(name: str) -> Handler:
    """A handler that answers with one file of the static folder."""

    async def send(_: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / name)

    return send


class Server:
    """Serves routes from a thread of its own for the length of a `with` block. Port 0 takes a free one.

    with Server([web.get("/", page("index.html"))]) as server:
        print(server.url)
        server.wait()  # or do other work
    """

    def __init__(
        self,
        routes: Iterable[web.AbstractRouteDef],
        host: str = "127.0.0.1",
        port: int = 0,
        token: str | None = None,
    ) -> None:
        if not token and not is_loopback(host):
            raise Misuse(f"other machines could reach a page on {host!r}, so it needs a token")
        app = web.Application()
        protect(app, token)
        app.add_routes([*routes, web.static("/static", STATIC)])
        self._app, self._host = app, host
        self.port = port

    @property
    def url(self) -> str:
        """The page's address, ending in a slash. It holds no secret."""
        host = "localhost" if self._host in ("", "0.0.0.0", "::") else self._host
        return str(URL.build(scheme="http", host=host, port=self.port, path="/"))

    def __enter__(self) -> Self:
        listener = self._listen()
        self.port = listener.getsockname()[1]
        self._loop = asyncio.new_event_loop()
        self._stop = asyncio.Event()
        self._thread = threading.Thread(target=self._run, args=(listener,), name="web", daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    def wait(self) -> None:
        """Block until the caller is interrupted."""
        while self._thread.is_alive():
            self._thread.join(timeout=1)  # Windows delivers Ctrl+C only between waits.

    def _listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self._host else socket.AF_INET
        try:
            return socket.create_server((self._host, self.port), family=family)
        except (OSError, OverflowError) as error:
            raise Failure(f"cannot listen on {self._host}, port {self.port}: {error}") from error

    def _run(self, listener: socket.socket) -> None:
        with listener, asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve(listener))

    async def _serve(self, listener: socket.socket) -> None:
        # No access log: addresses may hold the token.
        runner = web.AppRunner(
            self._app, access_log=None, handler_cancellation=True, shutdown_timeout=_SHUTDOWN_SECONDS
        )
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            await self._stop.wait()
        finally:
            await runner.cleanup()
