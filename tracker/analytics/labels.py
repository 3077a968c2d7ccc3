"""One label for each track, although the tracker may change its mind: the one that it had in most frames."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from tracker.results import LABELS, Event, Moment

PERSON = LABELS[0]


def in_order(labels: Iterable[str]) -> list[str]:
    """Each once: the tracker's own first, and then the rest by the alphabet."""
    present = set(labels)
    return [label for label in LABELS if label in present] + sorted(present.difference(LABELS))


class LabelVotes:
    """Puts that label in each `track_ended`. Of two that a track had equally often, the later wins."""

    def __init__(self) -> None:
        self.totals: Counter[str] = Counter()
        """How many tracks have ended with each label."""
        self._votes: dict[int, dict[str, int]] = {}
        """The frames in which each open track had each label, with its latest label last."""

    def update(self, moment: Moment) -> Moment:
        for track in moment.tracks:
            votes = self._votes.setdefault(track.id, {})
            votes[track.label] = votes.pop(track.label, 0) + 1
        return replace(moment, events=self.close(moment.events)) if moment.events else moment

    def close(self, events: Iterable[Event]) -> tuple[Event, ...]:
        """The same events, with the label in those that end a track, which is then forgotten."""
        return tuple(self._close(event) if event.kind == "track_ended" else event for event in events)

    def _close(self, event: Event) -> Event:
        votes = self._votes.pop(int(event.details["track"]))
        label = max(reversed(votes), key=votes.__getitem__)
        self.totals[label] += 1
        return replace(event, details={**event.details, "label": label})
