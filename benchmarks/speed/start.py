"""How long a user waits before anything happens."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from statistics import median

from benchmarks.speed.workbench import Workbench
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK, run


def start(bench: Workbench) -> str:
    """Help, and the first tracked frame of PETS. A new install is one whose kernel cache is empty."""
    waits = {
        "`--help`": median(bench.snaketrack("--help").seconds for _ in range(9)),
        "`track --help`": median(bench.snaketrack("track", "--help").seconds for _ in range(9)),
        "First frame, once compiled": median(_first_row(bench) for _ in range(3)),
        "The same with `--online`": median(_first_row(bench, "--online") for _ in range(3)),
        "First frame on a new install": _first_row(bench, NUMBA_CACHE_DIR=str(bench.new_path())),
    }
    return table(["Wait", "Seconds"], [(name, f"{seconds:.2f}") for name, seconds in waits.items()])


def _first_row(bench: Workbench, *options: str, **variables: str) -> float:
    """Seconds from starting `track` until its first row is on disk, after look-ahead and hindsight."""
    rows = bench.new_path() / "tracks.jsonl"
    command = [*SNAKETRACK, "track", bench.pets().path, "-o", rows.parent, *options]
    with ThreadPoolExecutor() as pool:
        started, tracking = time.perf_counter(), pool.submit(run, command, variables)
        while not (tracking.done() or (rows.exists() and rows.stat().st_size)):
            wait([tracking], timeout=0.01)
        seconds = time.perf_counter() - started
        tracking.result()
    return seconds
