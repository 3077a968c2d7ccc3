import asyncio
from http.client import HTTPConnection

import pytest
from aiohttp import web

from pipelines.errors import Failure, Misuse
from pipelines.web.server import Server


async def greet(_):
    return web.Response(text="hello")


ROUTES = [web.get("/", greet), web.post("/", greet)]


def ask(server, path="/", method="GET", **headers):
    connection = HTTPConnection("127.0.0.1", server.port, timeout=20)
    connection.request(method, path, headers={name.replace("_", "-"): text for name, text in headers.items()})
    response = connection.getresponse()
    connection.close()
    return response


@pytest.fixture(scope="module")
def server():
    with Server(ROUTES) as running:
        yield running


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9", "127.0.0.1:8000", "[::1]:8000"])
def test_local_names_are_answered_on_any_port_so_that_tunnels_work(server, host):
    assert ask(server, Host=host).status == 200


@pytest.mark.parametrize("host", ["other.example", "localhost.example", "127.0.0.1.example:80", "a:b", ""])
@pytest.mark.parametrize("path", ["/", "/static/base.css"])
def test_foreign_names_are_refused(server, host, path):
    assert ask(server, path, Host=host).status in (400, 403)


def test_only_the_page_itself_may_write(server):
    assert ask(server, method="POST", Origin=server.url.rstrip("/")).status == 200
    assert ask(server, method="POST", Sec_Fetch_Site="same-origin").status == 200
    assert ask(server, method="POST", Origin="http://other.example").status == 403
    assert ask(server, method="POST", Origin="null").status == 403
    assert ask(server, method="POST", Sec_Fetch_Site="same-site").status == 403


def test_other_sites_may_not_embed_what_is_served(server):
    headers = ask(server, "/static/base.css").headers
    assert headers["Cross-Origin-Resource-Policy"] == "same-origin"
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize("host", ["0.0.0.0", "", "::", "192.0.2.1", "camera.example"])
def test_other_addresses_need_a_token(host):
    with pytest.raises(Misuse, match="token"):
        Server(ROUTES, host=host)  # Never entered, so nothing is bound.


def test_the_token_comes_by_link_header_or_cookie():
    with Server(ROUTES, token="s3 cr&t") as guarded:
        assert ask(guarded).status == 401
        wrong = ask(guarded, "/?token=caf%C3%A9")
        assert (wrong.status, wrong.headers["Set-Cookie"]) == (401, None)
        assert ask(guarded, Authorization="Bearer s3 cr&t", Host="camera.example").status == 200
        cookie = ask(guarded, "/?token=s3+cr%26t").headers["Set-Cookie"]
        assert ask(guarded, Cookie=cookie.split(";")[0]).status == 200
        assert "s3" not in guarded.url


def test_a_port_in_use_is_named(server):
    with pytest.raises(Failure, match=str(server.port)), Server(ROUTES, port=server.port):
        pass


def test_an_endless_stream_does_not_keep_the_server_from_stopping():
    async def endless(request):
        await web.StreamResponse().prepare(request)
        await asyncio.Event().wait()

    with Server([web.get("/", endless)]) as streaming:
        viewer = HTTPConnection("127.0.0.1", streaming.port, timeout=20)
        viewer.request("GET", "/")
        response = viewer.getresponse()
    assert response.fp.read() == b""
    viewer.close()
