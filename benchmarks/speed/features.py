"""Groups that hand over to a feature's own benchmark. They have no quick form, so `--quick` omits them."""

import sys

from benchmarks.data import data_folder, required
from benchmarks.speed.workbench import Workbench
from benchmarks.timing import run


def batch(bench: Workbench) -> str:
    """One `batch` of short clips, against a `track` command for each."""
    required(data_folder())
    return _module("batch")


def live(bench: Workbench) -> str:
    """From a camera's frame to its result, and four cameras at once."""
    return _module("live", "latency", "cameras", "--seconds", "15")


def soak(bench: Workbench) -> str:
    """The memory and speed of `live` over 100,000 frames."""
    return _module("live", "memory")


def hour(bench: Workbench) -> str:
    """`review` on an hour of footage. `benchmarks.report` is run apart, since it needs 11 GB."""
    required(data_folder())
    return _module("review")


def objects(bench: Workbench) -> str:
    """Both level sets on photographs, against scikit-image."""
    required(data_folder())
    return _module("objects")


def _module(name: str, *arguments: str) -> str:
    return run([sys.executable, "-m", f"benchmarks.{name}", *arguments])
