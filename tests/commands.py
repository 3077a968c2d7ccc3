"""Running the command in this process, and seeing what it did to a folder."""

import csv
import json
import time
from contextlib import contextmanager
from functools import cache

import pytest
from click.testing import CliRunner

from benchmarks.scenes import Scene, Walker
from pipelines.batch.local import Processes
from pipelines.cli import main

GATE = "--set", "lines.gate=[[64, 0], [64, 96]]"


def snaketrack(*arguments, status=0):
    """All that it printed. With a `status` of None, it may succeed or refuse."""
    with pytest.MonkeyPatch.context() as patch:  # a batch's jobs are done here, where the tracker is loaded
        patch.setattr(Processes, "each", lambda _, work, jobs, stop: ((job, work(job)) for job in jobs))
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code in ((0, 1) if status is None else (status,)), result.output
    return result.output


@cache
def walk():
    """Four seconds of small pictures, in which someone walks through `GATE`."""
    scene = Scene([Walker((0.5, -0.1, 0.85), (3.9, 1.1, 0.85))], size=(128, 96), fps=10, seconds=4)
    return [shot.image for shot in scene]


def contents(folder):
    """Each file's bytes, and None for each folder."""
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@contextmanager
def local_zone(rule):
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", rule)
            time.tzset()
            yield
    finally:
        time.tzset()
