"""The addresses that the review page calls."""

import asyncio
from collections.abc import Callable

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from pipelines.errors import Failure, explain
from pipelines.formats.corrections import Correction
from pipelines.web.review.desk import Desk
from pipelines.web.review.pictures import Pictures
from pipelines.web.server import page
from pipelines.web.shapes import Shape

MOST_DOUBTS = 2000
RUN_HEADER = "Snaketrack-Run"
"""The identity of the run that the page shows. A change must bring it, and a question may."""

_CORRECTION: msgspec.json.Decoder[Correction] = msgspec.json.Decoder(Correction)


class _Reshaping(msgspec.Struct):
    before: list[Shape]
    after: list[Shape]


def review_routes(desk: Desk, pictures: Pictures) -> list[web.RouteDef]:
    """The desk is used on the server's own thread alone, so changes happen one at a time."""

    async def picture(request: web.Request) -> web.Response:
        jpeg = await asyncio.to_thread(pictures.jpeg, _frame_of(request))
        return web.Response(body=jpeg, content_type="image/jpeg")

    async def doubts(_: web.Request) -> web.Response:
        found = await asyncio.to_thread(desk.doubt_search())
        return _json({"moments": found[:MOST_DOUBTS], "total": len(found)})

    async def correct(request: web.Request) -> web.Response:
        return _json(desk.correct(_CORRECTION.decode(await request.read())))

    async def reshape(request: web.Request) -> web.Response:
        change = msgspec.json.decode(await request.read(), type=_Reshaping)
        return _json(desk.reshape(change.before, change.after))

    handlers = {
        ("GET", "run"): _telling(lambda _: desk.summary()),
        ("GET", "tracks"): _telling(lambda _: desk.tracks()),
        ("GET", "doubts"): doubts,
        ("GET", "frames/{frame:[0-9]{1,12}}"): _telling(lambda request: desk.frame(_frame_of(request))),
        ("GET", "pictures/{frame:[0-9]{1,12}}"): picture,
        ("POST", "corrections"): correct,
        ("DELETE", "corrections/last"): _telling(lambda _: desk.undo()),
        ("GET", "scene"): _telling(lambda _: desk.shapes()),
        ("PUT", "scene"): reshape,
    }
    api = [web.route(method, f"/api/{path}", _guarded(one, desk)) for (method, path), one in handlers.items()]
    return [web.get("/", page("review/index.html")), *api]


def _frame_of(request: web.Request) -> int:
    return int(request.match_info["frame"])


def _json(answer: object) -> web.Response:
    # The standard encoder, unlike msgspec's, can write a folder's name that isn't valid Unicode.
    return web.json_response(msgspec.to_builtins(answer))


def _telling(answer: Callable[[web.Request], object]) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        return _json(answer(request))

    return handle


def _guarded(handler: Handler, desk: Desk) -> Handler:
    """Answer only for the run that the page shows. The page shows the text of a refusal."""

    async def handle(request: web.Request) -> web.StreamResponse:
        try:
            if request.method == "GET" and RUN_HEADER not in request.headers:
                desk.check_unchanged()
            else:
                desk.admit(request.headers.get(RUN_HEADER))
            return await handler(request)
        except Failure as refusal:
            raise web.HTTPConflict(text=refusal.message) from None
        except OSError as error:
            raise web.HTTPConflict(text=explain(error)) from None
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise web.HTTPBadRequest(text=str(error)) from None

    return handle
