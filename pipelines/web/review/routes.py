"""The addresses that the review page calls."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Generic, TypeVar

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from pipelines.errors import Failure, explain
from pipelines.formats.reader import Run, StaleError
from pipelines.web.review.desk import Desk
from pipelines.web.review.gestures import Change, Gesture
from pipelines.web.review.pictures import Pictures
from pipelines.web.server import Server, page
from pipelines.web.shapes import Shape
from tracker.analytics.settings import GroundPoint

RUN_HEADER = "Snaketrack-Run"
"""The identity of the run that the page shows. A change must bring it, and a question may."""
STATE_HEADER = "Snaketrack-State"
"""The state of the corrections that a change was made on."""

Item = TypeVar("Item")

_CHANGE: msgspec.json.Decoder[Change] = msgspec.json.Decoder(Change)
_KEY: msgspec.json.Decoder[str] = msgspec.json.Decoder(Annotated[str, msgspec.Meta(max_length=100)])


class _Replacement(msgspec.Struct, Generic[Item]):
    before: list[Item]
    after: list[Item]


@contextmanager
def serving(
    run: Run, moved_to: Sequence[Path] = (), host: str = "127.0.0.1", port: int = 0, token: str | None = None
) -> Iterator[Server]:
    """The review page of a run, for the length of a `with` block."""
    with (
        closing(Pictures(run, moved_to)) as pictures,
        closing(Desk(run, pictures.replay, pictures.note)) as desk,
        Server(_routes(desk, pictures), host, port, token) as server,
    ):
        yield server


def _routes(desk: Desk, pictures: Pictures) -> list[web.RouteDef]:
    """The desk is used on the server's own thread alone, so changes happen one at a time."""

    async def picture(request: web.Request) -> web.Response:
        jpeg = await asyncio.to_thread(pictures.jpeg, _frame_of(request))
        return web.Response(body=jpeg, content_type="image/jpeg")

    async def doubts(_: web.Request) -> web.Response:
        answer = await asyncio.to_thread(desk.doubts())
        desk.look_for_motion()  # only now, so that the page opens no later for it
        return _json(answer)

    async def correct(request: web.Request) -> web.Response:
        change, state = _CHANGE.decode(await request.read()), _state_of(request)
        if not isinstance(change, Gesture):
            return _json(desk.correct(change, state))
        work = asyncio.get_running_loop().run_in_executor(None, desk.work_on(change, state))
        try:
            return _json(desk.correct(await asyncio.shield(work), state))
        except asyncio.CancelledError:  # the page has gone, and nothing is saved
            desk.stop()
            work.add_done_callback(lambda done: done.exception())
            raise

    async def see(request: web.Request) -> web.Response:
        desk.seen.add(_KEY.decode(await request.read()))
        return _json(None)

    async def reshape(request: web.Request) -> web.Response:
        change = msgspec.json.decode(await request.read(), type=_Replacement[Shape])
        return _json(desk.reshape(change.before, change.after))

    async def set_ground(request: web.Request) -> web.Response:
        change = msgspec.json.decode(await request.read(), type=_Replacement[GroundPoint])
        return _json(desk.set_ground(change.before, change.after))

    handlers = {
        ("GET", "run"): _telling(lambda _: desk.summary()),
        ("GET", "status"): _telling(lambda _: desk.status()),
        ("GET", "tracks"): _telling(lambda _: desk.tracks()),
        ("GET", "doubts"): doubts,
        ("POST", "seen"): see,
        ("GET", "frames/{frame:[0-9]{1,12}}"): _telling(lambda request: desk.frame(_frame_of(request))),
        ("GET", "pictures/{frame:[0-9]{1,12}}"): picture,
        ("POST", "corrections"): correct,
        ("POST", "stop"): _telling(lambda _: desk.stop()),
        ("POST", "undo"): _telling(lambda request: desk.undo(_state_of(request))),
        ("POST", "redo"): _telling(lambda request: desk.redo(_state_of(request))),
        ("GET", "shapes"): _telling(lambda _: desk.shapes()),
        ("PUT", "shapes"): reshape,
        ("GET", "ground"): _telling(lambda _: desk.ground()),
        ("PUT", "ground"): set_ground,
    }
    api = [web.route(method, f"/api/{path}", _guarded(one, desk)) for (method, path), one in handlers.items()]
    return [web.get("/", page("review/index.html")), *api]


def _state_of(request: web.Request) -> str:
    """A change that names none is as stale as one that names an old one."""
    return request.headers.get(STATE_HEADER, "")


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
        except StaleError as refusal:
            raise web.HTTPPreconditionFailed(text=refusal.message) from None
        except Failure as refusal:
            raise web.HTTPConflict(text=refusal.message) from None
        except OSError as error:
            raise web.HTTPConflict(text=explain(error)) from None
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise web.HTTPBadRequest(text=str(error)) from None

    return handle
