"""Runs the named groups and prints their tables."""

import os
import platform
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import click

from benchmarks.data import MissingError
from benchmarks.speed.features import batch, hour, live, objects, soak
from benchmarks.speed.library import people, update
from benchmarks.speed.pictures import segment
from benchmarks.speed.results import results
from benchmarks.speed.start import start
from benchmarks.speed.tracking import detector, memory, refine, sizes, track
from benchmarks.speed.workbench import Workbench

Group: TypeAlias = Callable[[Workbench], str]

MAIN = (track, update, start, memory, people)
QUICK = (*MAIN, refine, sizes, results, segment)
GROUPS = {group.__name__: group for group in (*QUICK, detector, objects, batch, live, hour, soak)}


def show(group: Group, bench: Workbench) -> bool:
    """Print a group's table, and say whether it ran without a fault. One fault doesn't cost the others."""
    print(f"## {group.__name__}\n\n{group.__doc__}\n", flush=True)
    started = time.perf_counter()
    try:
        print(group(bench), flush=True)
    except MissingError as error:
        print(f"Skipped, because {error}.\n")
    except Exception:
        traceback.print_exc()
        return False
    click.echo(f"({group.__name__} took {time.perf_counter() - started:.0f} s)", err=True)
    return True


@click.command(epilog="\b\n" + "\n".join(f"{name:9}{group.__doc__}" for name, group in GROUPS.items()))
@click.argument("names", nargs=-1, type=click.Choice(["main", *GROUPS]), metavar="[GROUP]...")
@click.option("--quick", is_flag=True, help="Use a few frames of each clip, only to see that it runs.")
def main(names: tuple[str, ...], quick: bool) -> None:
    """Time Snaketrack. Without a GROUP, all are run; `main` stands for the first five."""
    chosen = [group for name in names or GROUPS for group in (MAIN if name == "main" else [GROUPS[name]])]
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Workbench(Path(scratch), quick)
        bench.warm_up()
        ran = [show(group, bench) for group in chosen if group in QUICK or not quick]
    sys.exit(0 if all(ran) else 1)


if __name__ == "__main__":
    main()
