"""The live preview: a page, the figures and pictures that it asks for, and a health check."""

import asyncio
from collections.abc import Sequence

import cv2
import msgspec
from aiohttp import web
from av.video.reformatter import VideoReformatter

from pipelines.footage.picture import Picture
from pipelines.live.monitor import Monitor
from pipelines.web.server import page

_WIDTHS = (480, 640, 960, 1280, 1920)
_QUALITY = 80


def preview_routes(monitors: Sequence[Monitor]) -> list[web.RouteDef]:
    """Viewers ask for each picture, so nothing queues up for a slow one, and none is encoded for nobody."""

    async def status(_: web.Request) -> web.Response:
        return _json({"cameras": [monitor.status() for monitor in monitors]})

    async def health(_: web.Request) -> web.Response:
        cameras = [monitor.health() for monitor in monitors]
        is_well = all(camera["state"] == "watching" for camera in cameras)
        return _json({"ok": is_well, "cameras": cameras}, 200 if is_well else 503)

    encoding = asyncio.Lock()
    pictures = [
        web.get(f"/cameras/{number}/picture.jpg", _Pictures(monitor, encoding).send)
        for number, monitor in enumerate(monitors)
    ]
    return [
        web.get("/", page("preview/index.html")),
        web.get("/status", status),
        web.get("/health", health),
        *pictures,
    ]


class _Pictures:
    """One camera's newest picture as JPEG. Viewers share each, and all cameras share one encoding thread."""

    def __init__(self, monitor: Monitor, encoding: asyncio.Lock) -> None:
        self._monitor, self._encoding = monitor, encoding
        self._picture: Picture | None = None
        self._jpegs: dict[int, bytes] = {}

    async def send(self, request: web.Request) -> web.Response:
        try:
            wanted = int(request.query.get("width", _WIDTHS[-1]))
        except ValueError:
            raise web.HTTPBadRequest(text="The width is a number of pixels.") from None
        width = next((width for width in _WIDTHS if width >= wanted), _WIDTHS[-1])
        async with self._encoding:
            if (picture := self._monitor.picture) is None:
                return web.Response(status=204)
            if picture is not self._picture:
                self._picture, self._jpegs = picture, {}
            if width not in self._jpegs:
                self._jpegs[width] = await asyncio.to_thread(_jpeg, picture, width)
            return web.Response(
                body=self._jpegs[width], content_type="image/jpeg", headers={"Cache-Control": "no-store"}
            )


def _jpeg(picture: Picture, widest: int) -> bytes:
    width = min(picture.size[0], widest)
    height = max(round(picture.size[1] * width / picture.size[0]), 1)
    image = VideoReformatter().reformat(picture.pixels, width, height, "bgr24", threads=1).to_ndarray()
    return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, _QUALITY))[1].tobytes()


def _json(content: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(content), status=status, content_type="application/json")
