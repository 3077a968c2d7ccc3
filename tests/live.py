"""Running the command in the background, and watching what it does."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import av
import pytest
from click.testing import CliRunner

from benchmarks.data import CHECKOUT
from pipelines.cli import main

PASSWORD = "hunter@2#x"
PATIENCE = 120  # seconds: enough to compile the tracker on a busy machine


def wait_for(condition, explain=str):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.02)
    return value


def needs(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not on PATH")


def whole_rows(path):
    """The rows of a JSON Lines file. A broken one fails the test."""
    return [json.loads(line) for line in path.read_text().splitlines()]


def frame_times(video):
    """The time of each picture that can be decoded."""
    times = []
    with av.open(str(video)) as container:
        try:
            for frame in container.decode(video=0):
                times.append(frame.time)
        except av.InvalidDataError:  # the last fragment was cut off
            pass
    return times


def live_here(*arguments):
    """Run `snaketrack live` in this process, where the tracker is already loaded."""
    return CliRunner().invoke(main, ["live", *map(str, arguments), "--port", "0"], catch_exceptions=False)


class Command:
    def __init__(self, arguments, folder, logs, env=None, **options):
        self.folder = folder
        self._stdout, self._stderr = logs.with_suffix(".out"), logs.with_suffix(".err")
        words = [sys.executable, "-m", "pipelines", arguments[0], "--port", "0", *map(str, arguments[1:])]
        words += ["-o", str(folder)]
        environment = os.environ | {"no_proxy": "*"} | (env or {})
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            options = {"stdout": stdout, "stderr": stderr} | options
            self.process = subprocess.Popen(words, cwd=CHECKOUT, env=environment, **options)

    @property
    def log(self):
        return self._stderr.read_text()

    @property
    def url(self):
        return self.until(lambda: re.search(r"preview at (\S+)\n", self.log))[1]

    def get(self, path, method="GET", body=None, **headers):
        """The status and body of one of the preview's answers."""
        connection = HTTPConnection(urlsplit(self.url).netloc, timeout=PATIENCE)
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        answer = response.status, response.read()
        connection.close()
        return answer

    def camera(self, number=0):
        return json.loads(self.get("/status")[1])["cameras"][number]

    def events(self, kind=None):
        """Those printed so far by `--events`."""
        events = map(json.loads, self._stdout.read_text().split("\n")[:-1])
        return [event for event in events if kind in (None, event["kind"])]

    def until(self, condition):
        """Wait for something that the command must do before it ends."""

        def check():
            has_ended = self.process.poll() is not None
            value = condition()
            assert value or not has_ended, self.log
            return value

        return wait_for(check, lambda: self.log)

    def wait(self):
        return self.process.wait(PATIENCE)

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.wait()

    def segments(self, camera=""):
        return sorted(path.parent for path in (self.folder / camera).glob("*/run.json"))

    def everything_written(self):
        files = [self._stdout, self._stderr, *self.folder.rglob("*")]
        return b"".join(os.fsencode(path) + path.read_bytes() for path in files if path.is_file())
