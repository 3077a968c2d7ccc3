"""The health of a camera, and of a run of files, which has a tracker for each part between gaps."""

from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from pipelines.formats.manifest import measures_of
from pipelines.stream.phrases import clock_face, plural

if TYPE_CHECKING:
    from tracker import Tracker

_NEARLY_ALL = 0.9


class RecentHealth:
    """`Tracker.health` of the last minutes. A month of good days would hide a bad night, and the reverse."""

    def __init__(self) -> None:
        from tracker.health import RECENT, Health  # brings numba

        self._health = Health(RECENT)
        self._estimate: object = None

    def add(self, tracker: "Tracker", time: float) -> None:
        """After each `update`. A repeated picture makes no new estimate."""
        if (estimate := tracker.estimate) is not None and estimate is not self._estimate:
            self._estimate = estimate
            self._health.add(estimate.step.foreground.mask, estimate, time)

    def report(self) -> dict[str, Any]:
        return self._health.report()

    def of_segment(self, origin: float) -> dict[str, Any]:
        """With the doubts of the segment that began at `origin`, by its own times."""
        health = self._health.report(since=origin)
        return health | {
            "doubted": {
                kind: [[round(max(time - origin, 0), 3) for time in stretch] for stretch in stretches]
                for kind, stretches in health["doubted"].items()
            }
        }


class PartHealth(NamedTuple):
    """Of the footage between two gaps."""

    frames: int
    health: dict[str, Any]
    """As `Tracker.health` gives it."""


def combined_health(parts: Sequence[PartHealth]) -> dict[str, Any]:
    """Each measure's mean over the frames, and every doubt, in the words of the longest part that has it."""
    from tracker.health import joined

    doubts: dict[str, str] = {}
    for part in sorted(parts, key=lambda part: part.frames):
        doubts |= part.health["doubts"]
    doubted = {
        kind: joined(one for part in parts for one in part.health["doubted"].get(kind, [])) for kind in doubts
    }
    means = {name: _mean(parts, name) for name in measures_of(parts[0].health)}
    return means | {"doubts": doubts, "doubted": doubted}


def doubts_in_words(health: dict[str, Any], seconds: float) -> list[str]:
    """Each doubt of a run that lasts so many `seconds`. One that isn't of all of it says when."""
    sentences = []
    for kind, sentence in health.get("doubts", {}).items():
        stretches = health["doubted"][kind]
        start, end = max(stretches, key=lambda stretch: stretch[1] - stretch[0])
        others = f", and in {plural(len(stretches) - 1, 'other part')}" if stretches[1:] else ""
        when = f"From {clock_face(start)} to {clock_face(end)}{others}: "
        sentences.append(sentence if end - start >= _NEARLY_ALL * seconds else when + sentence)
    return sentences


def _mean(parts: Sequence[PartHealth], name: str) -> float | None:
    known = [part for part in parts if part.health[name] is not None]
    values, weights = [part.health[name] for part in known], [part.frames for part in known]
    return round(fmean(values, weights), 3) if known else None
