import time

from pipelines.live.inbox import Arrival, Inbox, Outage


def drained(*news):
    inbox = Inbox()
    for item in news:
        inbox.put(item)
    return list(iter(lambda: inbox.take(0), None)), inbox.collect_drops()


def test_a_burst_is_kept_whole():
    burst = [Arrival(number, time.monotonic() + 60) for number in range(3)]
    assert drained(*burst) == (burst, 0)


def test_a_tracker_that_is_behind_gets_the_newest_picture_and_still_hears_of_outages():
    old = [Arrival(number, time.monotonic() - 1) for number in range(5)]
    outage = Outage("closed")
    assert drained(*old[:2], outage, *old[2:]) == ([outage, old[-1]], 4)


def test_a_short_hold_up_is_caught_up_on_unless_the_tracker_has_just_been_too_slow():
    inbox = Inbox()

    def drops_after_waiting(seconds):
        for _ in range(3):
            inbox.put(Arrival(None, time.monotonic() - seconds))
        while inbox.take(0):
            pass
        return inbox.collect_drops()

    assert [drops_after_waiting(seconds) for seconds in (0.4, 2, 0.4)] == [0, 2, 2]
