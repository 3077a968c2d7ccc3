import threading
from itertools import count

import pytest

from pipelines.runtime.threads import QUEUE_LENGTH, Worker, read_ahead


def test_a_reader_that_is_left_early_is_closed_and_joined_without_running_far_ahead():
    made, closed = [], []

    def numbers():
        try:
            for number in count():
                made.append(number)
                yield number
        finally:
            closed.append(True)

    before = threading.active_count()
    with read_ahead(numbers()) as items:
        assert [next(items), next(items)] == [0, 1]
    assert closed
    assert len(made) <= 2 * QUEUE_LENGTH + 3
    assert threading.active_count() == before


def test_a_readers_error_surfaces_after_what_it_read():
    with read_ahead(1 / number for number in (1, 0)) as items:
        assert next(items) == 1
        with pytest.raises(ZeroDivisionError):
            next(items)


def test_a_worker_keeps_the_order_and_stops_at_its_first_error():
    done = []

    def work():
        with Worker("test") as worker:
            for number in range(3, -100, -1):
                worker.do(lambda number=number: done.append(6 // number))

    with pytest.raises(ZeroDivisionError):
        work()
    assert done == [2, 3, 6]
