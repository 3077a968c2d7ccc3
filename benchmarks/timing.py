"""What a whole command costs, start-up included."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.data import CHECKOUT

SNAKETRACK = (sys.executable, "-m", "pipelines")

# Linux starts a child's peak memory at its parent's, so a small process in between does the measuring.
_METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[2:])
seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
with open(sys.argv[1], "w") as reading:
    print(seconds, usage.ru_utime + usage.ru_stime, peak / 1e6, file=reading)
sys.exit(status)
"""


@dataclass(frozen=True, slots=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """Peak resident memory of the command's largest process."""
    output: str


def run(command: Sequence[object], variables: Mapping[str, str] | None = None) -> str:
    """Run a command from the checkout's root and return its output. A failure shows what it said."""
    environment = {**os.environ, **(variables or {})}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # users have bytecode, and start-up is slow without
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=CHECKOUT, env=environment, capture_output=True, text=True)
    if done.returncode:
        shown = shlex.join(word for word in words if word != _METER)
        raise RuntimeError(f"{shown} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def measure(command: Sequence[object], variables: Mapping[str, str] | None = None) -> Cost:
    """Run a command once, and take its time and memory."""
    with tempfile.TemporaryDirectory() as scratch:
        reading = Path(scratch, "reading")
        output = run([sys.executable, "-S", "-c", _METER, reading, *command], variables)
        seconds, cpu_seconds, megabytes = map(float, reading.read_text().split())
    return Cost(seconds, cpu_seconds, megabytes, output)
