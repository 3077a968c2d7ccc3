"""Jobs on a Dask cluster, whose workers see the same files as we do."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from pipelines.batch.local import POLL_SECONDS, Item, Result
from pipelines.errors import Failure

CONNECT_SECONDS = 10


class Cluster:
    """A connection to a scheduler. Closing cancels the jobs that have not begun."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise Failure("--scheduler needs Dask: install Snaketrack with its [cluster] extra") from None
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)  # its failures reach us as exceptions
        self._dask: Any = distributed
        self._address = address
        try:
            self._client = self._dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise Failure(f"can't reach a Dask scheduler at {address}: {error}") from None

    def has_workers(self) -> bool:
        return bool(self._client.nthreads())

    def each(
        self, function: Callable[[Item], Result], items: Sequence[Item], stop: threading.Event
    ) -> Iterator[tuple[Item, Result | None]]:
        """Each item with its result as it comes, until `stop` is set. None means that its workers died."""
        done: SimpleQueue[Any] = SimpleQueue()
        waiting = {}
        for place, item in enumerate(items):
            future = self._client.submit(function, item, pure=False, priority=-place)
            future.add_done_callback(done.put)
            waiting[future] = item
        while waiting and not stop.is_set():
            with suppress(Empty):
                future = done.get(timeout=POLL_SECONDS)
                yield waiting.pop(future), self._result(future)
                future.release()  # or Dask would run it again when the worker that holds the result leaves

    def close(self) -> None:
        self._client.close()

    def _result(self, future: Any) -> Any:
        try:
            return future.result()
        except self._dask.KilledWorker:
            return None
        except Exception as error:
            raise Failure(
                f"the cluster at {self._address} failed: {' '.join(str(error).split())[:300].rstrip('.')}. "
                "Its scheduler and workers must be up, and have the same Snaketrack as this computer"
            ) from None
