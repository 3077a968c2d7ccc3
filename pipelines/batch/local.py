"""Jobs on this computer's cores.

The standard pools give up all their work when one process dies, as a decoder's may on a bad file.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar, cast

Item = TypeVar("Item")
Result = TypeVar("Result")

POLL_SECONDS = 0.2


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Processes:
    """At most `count` processes, started when needed and kept for the next job. Closing ends them."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._processes: dict[Connection, multiprocessing.process.BaseProcess] = {}

    def each(
        self, function: Callable[[Item], Result], items: Sequence[Item], stop: threading.Event
    ) -> Iterator[tuple[Item, Result | None]]:
        """Each item with its result as it comes, until `stop` is set. None means that its process died."""
        waiting = deque(items)
        busy: dict[Connection, Item] = {}
        while (waiting or busy) and not stop.is_set():
            while waiting and len(busy) < self._count:
                line = next((line for line in self._processes if line not in busy), None) or self._start()
                busy[line] = waiting.popleft()
                with suppress(OSError):  # a death shows in the answer
                    line.send((function, busy[line]))
            for line in cast(list[Connection], wait(list(busy), POLL_SECONDS)):
                yield busy.pop(line), self._answer(line)

    def close(self) -> None:
        for line in list(self._processes):
            self._end(line)

    def _start(self) -> Connection:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with theirs:
            process.start()
        self._processes[ours] = process
        return ours

    def _answer(self, line: Connection) -> Any:
        try:
            return line.recv()
        except (EOFError, OSError):
            self._end(line)
            return None

    def _end(self, line: Connection) -> None:
        process = self._processes.pop(line)
        process.kill()
        process.join()
        line.close()


def _serve(line: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches us too, but the parent decides
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            function, item = line.recv()
            line.send(function(item))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
