"""The health of a camera, and of a run of files, which has a tracker for each stretch between gaps."""

from collections.abc import Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from pipelines.stream.phrases import clock_face, plural

if TYPE_CHECKING:
    from tracker import Tracker

RECENT_SECONDS = 600.0


class RecentHealth:
    """`Tracker.health` of the last minutes. A month of good days would hide a bad night, and the reverse."""

    def __init__(self) -> None:
        from tracker.health import Health  # brings numba

        self._health = Health(RECENT_SECONDS)
        self._estimate: object = None

    def add(self, tracker: "Tracker", time: float) -> None:
        """After each `update`. A repeated picture makes no new estimate."""
        if (estimate := tracker.estimate) is not None and estimate is not self._estimate:
            self._estimate = estimate
            self._health.add(estimate.step.foreground.mask, estimate, time)

    def report(self) -> dict[str, Any]:
        return self._health.report()


class Stretch(NamedTuple):
    first_time: float
    last_time: float
    frames: int
    health: dict[str, Any]
    """As `Tracker.health` gives it."""


def combined_health(stretches: Sequence[Stretch]) -> dict[str, Any]:
    """Each measure's mean over the frames, and every doubt: good hours don't excuse a bad one."""
    if len(stretches) == 1:
        return stretches[0].health
    measures = (name for name in stretches[0].health if name != "doubts")
    kinds = dict.fromkeys(kind for stretch in stretches for kind in stretch.health["doubts"])
    doubts = {kind: _doubt(stretches, kind) for kind in kinds}
    return {**{name: _mean(stretches, name) for name in measures}, "doubts": doubts}


def _mean(stretches: Sequence[Stretch], name: str) -> float | None:
    known = [stretch for stretch in stretches if stretch.health[name] is not None]
    values, weights = [stretch.health[name] for stretch in known], [stretch.frames for stretch in known]
    return round(fmean(values, weights), 3) if known else None


def _doubt(stretches: Sequence[Stretch], kind: str) -> str:
    """In the words of the longest stretch that has it."""
    doubted = [stretch for stretch in stretches if kind in stretch.health["doubts"]]
    longest = max(doubted, key=lambda stretch: stretch.frames)
    span = f"From {clock_face(longest.first_time)} to {clock_face(longest.last_time)}"
    others = f", and in {plural(len(doubted) - 1, 'other part')}" if doubted[1:] else ""
    return f"{span}{others}: {longest.health['doubts'][kind]}"
