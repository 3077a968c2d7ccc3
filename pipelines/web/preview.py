"""The live preview: its pages, what they ask for and change, and a health check."""

import asyncio
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
from aiohttp import web

from pipelines.errors import Failure
from pipelines.formats.layout import ALERTS
from pipelines.live.scene import CHANGED_ELSEWHERE, KeptScene
from pipelines.live.watcher import Watcher
from pipelines.web.live_pictures import LivePictures
from pipelines.web.server import page
from pipelines.web.shapes import Shape, scene_from, shapes_of

SESSION_HEADER = "Snaketrack-Session"
"""Which start of the command a page shows. A change must bring it."""

_ALERT_FILE = rf"{{path:[0-9]{{8}}T[0-9]{{6}}Z/{ALERTS}/[0-9]{{1,9}}\.(jpg|mp4)}}"


class _Reshaping(msgspec.Struct):
    before: list[Shape]
    after: list[Shape]


def preview_routes(watchers: Sequence[Watcher]) -> list[web.RouteDef]:
    preview = _Preview(watchers)
    return [
        web.get("/", page("preview/index.html")),
        web.get("/status", preview.status),
        web.get("/health", preview.health),
        web.get("/cameras/{camera}", preview.camera_page),
        web.get("/cameras/{camera}/", preview.camera_page),
        web.get("/cameras/{camera}/picture.jpg", preview.picture),
        web.get("/cameras/{camera}/scene", preview.shapes),
        web.put("/cameras/{camera}/scene", preview.reshape),
        web.get(f"/cameras/{{camera}}/{_ALERT_FILE}", preview.alert_file),
    ]


class _Preview:
    """A camera is known by its name, and by its place in the list unless another has that for a name."""

    def __init__(self, watchers: Sequence[Watcher]) -> None:
        self._watchers, self._session = watchers, uuid.uuid4().hex
        self._known = {str(number): watcher for number, watcher in enumerate(watchers)}
        self._known |= {watcher.camera.known_as: watcher for watcher in watchers}
        encoding = asyncio.Lock()
        self._pictures = {w: LivePictures(w.monitor, w.camera.settings.video, encoding) for w in watchers}

    async def status(self, _: web.Request) -> web.Response:
        return _json({"session": self._session, "cameras": [_status(watcher) for watcher in self._watchers]})

    async def health(self, _: web.Request) -> web.Response:
        cameras = [watcher.monitor.health() | _telling(watcher) for watcher in self._watchers]
        is_well = all(camera["state"] == "watching" for camera in cameras)
        return _json({"ok": is_well, "cameras": cameras}, 200 if is_well else 503)

    async def camera_page(self, request: web.Request) -> web.StreamResponse:
        """It has one address, which ends in the camera's name and a slash."""
        name, has_slash = self._watcher(request).camera.known_as, request.path.endswith("/")
        if name != request.match_info["camera"] or not has_slash:
            raise web.HTTPFound(f"{'..' if has_slash else '.'}/{quote(name, safe='')}/")
        return await page("preview/camera.html")(request)

    async def picture(self, request: web.Request) -> web.Response:
        return await self._pictures[self._watcher(request)].send(request)

    async def alert_file(self, request: web.Request) -> web.FileResponse:
        path = self._watcher(request).folder / request.match_info["path"]
        return web.FileResponse(path, headers={"Cache-Control": "no-store"})  # a copy would outlive keep_days

    async def shapes(self, request: web.Request) -> web.Response:
        return _json(shapes_of(self._scene(request).current.shapes))

    async def reshape(self, request: web.Request) -> web.Response:
        if request.headers.get(SESSION_HEADER) != self._session:
            raise web.HTTPConflict(text="Snaketrack has been restarted, so nothing was changed: try again")
        scene = self._scene(request)
        if not self._watcher(request).is_alive():
            raise web.HTTPConflict(text="This camera is no longer watched, so nothing was changed")
        try:
            change = msgspec.json.decode(await request.read(), type=_Reshaping)
            current = scene.current
            if change.before != shapes_of(current.shapes):
                raise Failure(CHANGED_ELSEWHERE)
            await asyncio.to_thread(scene.redraw, current, scene_from(change.after, change.before))
        except Failure as refusal:
            raise web.HTTPConflict(text=refusal.message) from None
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        return await self.shapes(request)

    def _watcher(self, request: web.Request) -> Watcher:
        if (watcher := self._known.get(request.match_info["camera"])) is None:
            raise web.HTTPNotFound(text="There is no such camera.")
        return watcher

    def _scene(self, request: web.Request) -> KeptScene:
        if (scene := self._watcher(request).scene) is None:
            raise web.HTTPConflict(text="Nothing can be drawn before the camera's first picture")
        return scene


def _status(watcher: Watcher) -> dict[str, Any]:
    scene = watcher.scene
    return {
        **watcher.monitor.status(),
        **_telling(watcher),
        "key": watcher.camera.known_as,
        "size": scene and scene.size,
        "scene": scene and scene.current.version,
        "rules": watcher.camera.settings.alerts,
        "alerts": [alert for alert in watcher.monitor.alerts.copy() if _is_kept(alert, watcher.folder)],
    }


def _telling(watcher: Watcher) -> dict[str, Any]:
    """What stands between the camera and whoever should hear of its alerts."""
    idle = watcher.scene.current.idle_rules if watcher.scene else ()
    return {"idle_rules": idle, "notify": watcher.notifier.health()}


def _is_kept(alert: dict[str, Any], folder: Path) -> bool:
    return (folder / str(alert.get("snapshot"))).is_file()


def _json(content: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(content), status=status, content_type="application/json")
