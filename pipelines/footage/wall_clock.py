"""Clock times: how they go on across summer time, and when they show a gap in the footage."""

from datetime import UTC, datetime, timedelta

LONGEST_JOIN = 2.5
"""Seconds by which a file may begin early or late and still go on from the last. Stamps are to a second."""


def later(clock: datetime, seconds: float) -> datetime:
    """A local time stays local when summer time begins or ends. Any other keeps its zone."""
    is_local = clock.utcoffset() == clock.astimezone().utcoffset()
    return (clock.astimezone(UTC) + timedelta(seconds=seconds)).astimezone(None if is_local else clock.tzinfo)


def localised(clock: datetime) -> datetime:
    """Recorders write UTC wherever they stand, so that is given as local time."""
    return clock if clock.utcoffset() else clock.astimezone()
