import base64
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from benchmarks.receivers import webhook
from pipelines.notify import outbox
from pipelines.notify.messages import Notice
from pipelines.notify.webhook import Webhook
from tests.live import PASSWORD, PATIENCE, wait_for


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(outbox, "FIRST_RETRY", 0.001)


@contextmanager
def sending(address, count):
    receiver = Webhook(address, "door")
    receiver.start()
    for number in range(count):
        receiver.outbox.put(Notice(b"%d" % number, Path()))
    yield receiver.outbox
    receiver.close(time.monotonic())


def test_alerts_come_in_order_with_the_login_after_any_number_of_failures():
    answers, logins = iter([503] * 6 + [429, 404]), set()

    def answer(request):
        logins.add(request.headers["Authorization"])
        return next(answers, 200)

    with (
        webhook(answer) as (url, posts),
        sending(url.replace("//", f"//me:{PASSWORD}@") + "/a?b=c", 3) as box,
    ):
        wait_for(lambda: box.health() == {"sent": 3, "waiting": 0, "lost": 0, "problem": None})
    assert [(post.topic, post.json) for post in posts] == [("/a?b=c", number) for number in range(3)]
    assert logins == {f"Basic {base64.b64encode(f'me:{PASSWORD}'.encode()).decode()}"}


@pytest.mark.parametrize("status", [400, 307])
def test_an_alert_that_is_refused_or_redirected_is_lost_and_counted(status, caplog):
    paths = set()
    with (
        webhook(lambda request: paths.add(request.path) or status) as (url, _),
        sending(f"{url}/hunter", 2) as box,
    ):
        wait_for(
            lambda: box.health() == {"sent": 0, "waiting": 0, "lost": 2, "problem": f"it answers {status}"}
        )
    assert paths == {"/hunter"}
    assert "2 of 2 alerts were not delivered" in caplog.text
    assert "hunter" not in caplog.text


def test_a_receiver_that_hangs_holds_nobody_up_and_misses_the_oldest(monkeypatch):
    monkeypatch.setattr(outbox, "MOST_WAITING", 4)
    released = threading.Event()
    with webhook(lambda _: released.wait(PATIENCE) and 200) as (url, posts), sending(url, 10) as box:
        assert (box.health()["waiting"], box.health()["lost"]) == (4, 6)
        released.set()
        wait_for(lambda: not box.health()["waiting"])
    assert [post.json for post in posts] == [0, 7, 8, 9]


def test_a_receiver_that_is_away_is_said_to_be():
    with webhook() as (url, _):
        pass
    with sending(url, 1) as box:
        assert wait_for(lambda: box.health()["problem"]) == "Connection refused"
