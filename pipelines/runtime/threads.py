"""Reading and writing on threads of their own, behind short queues. Their errors surface in the caller."""

import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from queue import Queue
from typing import Self, TypeVar

from pipelines.runtime.signals import uninterrupted

Item = TypeVar("Item")

QUEUE_LENGTH = 3


@contextmanager
def read_ahead(items: Generator[Item]) -> Iterator[Iterator[Item]]:
    """Run a generator on a thread. Leaving the block stops it, closes it and joins the thread."""
    queue: Queue[tuple[Item] | None] = Queue(QUEUE_LENGTH)
    unwanted = threading.Event()
    failures: list[BaseException] = []

    def produce() -> None:
        try:
            with closing(items):
                for item in items:
                    queue.put((item,))
                    if unwanted.is_set():
                        return
        except BaseException as failure:
            failures.append(failure)
        if not unwanted.is_set():
            queue.put(None)

    def consume() -> Iterator[Item]:
        while (entry := queue.get()) is not None:
            yield entry[0]
        if failures:
            raise failures[0]

    thread = threading.Thread(target=produce, name="reader", daemon=True)
    thread.start()
    try:
        yield consume()
    finally:
        unwanted.set()
        while not queue.empty():  # makes room for the one item that may still come
            queue.get()
        thread.join()


class Worker:
    """Does jobs in order on a thread. After one fails, the rest are dropped and `do` or `close` raises."""

    def __init__(self, name: str, backlog: int = QUEUE_LENGTH) -> None:
        self._jobs: Queue[Callable[[], object] | None] = Queue(backlog)
        self._failure: BaseException | None = None
        self._thread = threading.Thread(target=self._work, name=name, daemon=True)
        self._thread.start()

    def do(self, job: Callable[[], object]) -> None:
        """Queue a job, waiting if the backlog is full."""
        if self._failure is not None:
            raise self._failure
        self._jobs.put(job)

    def close(self) -> None:
        """Wait until every job is done."""
        if self._thread.is_alive():
            with uninterrupted():  # or the jobs would go on writing while their files are being removed
                self._jobs.put(None)
                self._thread.join()
        if self._failure is not None:
            raise self._failure

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _work(self) -> None:
        while (job := self._jobs.get()) is not None:
            if self._failure is None:
                try:
                    job()
                except BaseException as failure:
                    self._failure = failure
