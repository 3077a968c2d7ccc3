"""One camera's newest picture, for the preview.

Viewers ask for each picture, so nothing queues up for a slow one, and none is drawn or encoded for nobody.
"""

import asyncio

from aiohttp import web

from pipelines.config.video import VideoSettings
from pipelines.drawing.overlay import Overlay
from pipelines.live.monitor import Latest, Monitor
from pipelines.live.views import WIDEST, annotated, jpeg_of

_WIDTHS = (480, 640, 960, 1280, WIDEST)


class LivePictures:
    """Viewers share each JPEG, and all cameras share one encoding thread."""

    def __init__(self, monitor: Monitor, settings: VideoSettings, encoding: asyncio.Lock) -> None:
        self._monitor, self._settings, self._encoding = monitor, settings, encoding
        self._latest: Latest | None = None
        self._jpegs: dict[tuple[int, bool], bytes] = {}
        self._overlays: dict[bool, Overlay] = {}
        """With the lines and zones, and without them for a page that draws its own."""

    async def send(self, request: web.Request) -> web.Response:
        try:
            wanted = int(request.query.get("width", WIDEST))
        except ValueError:
            raise web.HTTPBadRequest(text="The width is a number of pixels.") from None
        kind = (
            next((width for width in _WIDTHS if width >= wanted), WIDEST),
            request.query.get("scene") != "0",
        )
        return await asyncio.shield(self._answer(kind))  # a viewer who leaves must not free the lock early

    async def _answer(self, kind: tuple[int, bool]) -> web.Response:
        async with self._encoding:
            if (latest := self._monitor.current()) is None:
                return web.Response(status=204)
            if self._latest is None or latest.counter is not self._latest.counter:
                self._overlays = {}
            if latest is not self._latest:
                self._latest, self._jpegs = latest, {}
            if kind not in self._jpegs:
                self._jpegs[kind] = await asyncio.to_thread(self._jpeg, latest, *kind)
            headers = {"Cache-Control": "no-store"}
            return web.Response(body=self._jpegs[kind], content_type="image/jpeg", headers=headers)

    def _jpeg(self, latest: Latest, width: int, with_scene: bool) -> bytes:
        result, counter, _ = latest
        assert result.picture is not None
        if with_scene not in self._overlays:
            shapes = counter if with_scene else None
            self._overlays[with_scene] = Overlay(result.picture.size, self._settings, shapes)
        overlay = self._overlays[with_scene]
        return jpeg_of(annotated(result.picture, overlay, result.moment.tracks, result.counts), width)
