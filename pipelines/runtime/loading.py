"""Loading the tracker, which takes most of a short run, and compiling it, which takes most of the first."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from pipelines.runtime.threads import Worker

FIRST_RUN = "Compiling the tracker for this computer. That takes about 15 seconds, on the first run only."


@contextmanager
def loading_tracker(note: Callable[[str], object]) -> Iterator[None]:
    """Load the tracker on a thread while the block runs. The block may use it, and then waits as needed."""
    with Worker("loader") as loader:
        loader.do(lambda: _load(note))
        yield


def _load(note: Callable[[str], object]) -> None:
    from tracker.stream import Tracker, is_ready

    with ExitStack() as stack:
        if not is_ready():
            note(FIRST_RUN)
            if (os.cpu_count() or 1) > 1:
                stack.enter_context(_compile_from_the_end())
        Tracker().update(np.zeros((16, 16), np.uint8), 0.0)  # each kernel is loaded when it is first called


def _compile_from_the_end() -> "subprocess.Popen[bytes]":
    """numba compiles on one core, so another process puts the last kernels into the cache meanwhile."""
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-P", "-m", "pipelines.runtime.precompile"]
    return subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
