"""Loading the tracker, which takes most of a short run, and compiling it, which takes most of the first."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from pipelines.runtime.threads import Worker

FIRST_RUN = "Compiling the tracker for this computer. That takes about 15 seconds, on the first run only."

_UNUSED = ("filterpy.stats", "filterpy.discrete_bayes", "scipy.linalg")
"""Importing filterpy would bring these, and with them most of SciPy: as long again as all the rest."""


@contextmanager
def loading_tracker(note: Callable[[str], object]) -> Iterator[None]:
    """Load the tracker on a thread while the block runs. The block may use it, and then waits as needed."""
    with ExitStack() as stack:
        stack.enter_context(_deferring(_UNUSED))
        # Imports hold the GIL, and would keep the block waiting 5 ms at each of its steps.
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(2e-5)
        stack.enter_context(Worker("loader")).do(lambda: _load(note))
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


@contextmanager
def _deferring(names: tuple[str, ...]) -> Iterator[None]:
    """Whoever imports one of these modules within the block gets a stand-in."""
    missing = [name for name in names if name not in sys.modules]
    sys.modules.update({name: _StandIn(name) for name in missing})
    try:
        yield
    finally:
        for name in missing:
            del sys.modules[name]


class _StandIn(ModuleType):
    """Takes the place of a module of functions, which is imported only if one of them is called."""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("__"):
            raise AttributeError(name)
        return lambda *args, **kwargs: getattr(import_module(self.__name__), name)(*args, **kwargs)
