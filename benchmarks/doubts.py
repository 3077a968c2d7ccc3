"""How many real id switches the review page's first doubtful moments catch: python -m benchmarks.doubts

A switch is CLEAR MOT's: a labelled person is matched to another id than before. A moment catches it if it
names one of those two ids, and the switch falls in what the page plays for it: the moment and a second on
either side. The table also gives the stricter count of those for which it names both.
"""

from collections.abc import Iterator
from typing import NamedTuple

import click
import numpy as np
from scipy.optimize import linear_sum_assignment

from benchmarks.data import MissingError
from benchmarks.reviewing import LEAST_IOU, ious, tracked
from benchmarks.sequences import sequences
from benchmarks.tables import table
from pipelines.formats.reader import Boxes, Run, open_run
from pipelines.web.review.desk import Desk
from pipelines.web.review.doubts import Doubt
from tracker.arrays import Floats

FIRST = 10
LEAD = 1.0


class Switch(NamedTuple):
    frame: int
    old: int
    new: int


def switches(found: Boxes, truth: Floats) -> Iterator[Switch]:
    """`truth` has the rows of a MOTChallenge file. A match of the frame before is kept while it holds."""
    latest: dict[int, int] = {}
    previous: dict[int, int] = {}
    for frame in np.intersect1d(truth[:, 0].astype(int) - 1, found.frame).tolist():
        labelled, ours = truth[truth[:, 0] == frame + 1], found[found.frame == frame]
        people = labelled[:, 1].astype(int).tolist()
        overlap = ious(labelled[:, None, 2:6] - (1, 1, 0, 0), ours.box.astype(float))
        continues = np.array([previous.get(person, -1) for person in people])[:, None] == ours.id
        score = (overlap + 1000 * continues) * (overlap >= LEAST_IOU)
        pairs = zip(*linear_sum_assignment(score, maximize=True), strict=True)
        previous = {people[row]: int(ours.id[column]) for row, column in pairs if score[row, column]}
        for person, track in previous.items():
            if latest.get(person, track) != track:
                yield Switch(frame, latest[person], track)
        latest |= previous


def is_played(doubt: Doubt, times: Floats) -> np.ndarray:
    return (times >= times[doubt.first] - LEAD) & (times <= times[doubt.last] + LEAD)


def catches(doubt: Doubt, switch: Switch, times: Floats, ids: int = 1) -> bool:
    return len({switch.old, switch.new} & set(doubt.tracks)) >= ids and is_played(doubt, times)[switch.frame]


def tally(run: Run, truth: Floats) -> list[float]:
    """Switches, those caught by one id and by both, moments, and seconds played and in all."""
    doubts, times = Desk(run).doubt_search()(), run.times
    real = list(switches(run.boxes(), truth))
    caught = [
        sum(any(catches(doubt, switch, times, ids) for doubt in doubts[:FIRST]) for switch in real)
        for ids in (1, 2)
    ]
    played = np.any([is_played(doubt, times) for doubt in doubts[:FIRST]], axis=0).mean()
    return [len(real), *caught, len(doubts), played * np.ptp(times), np.ptp(times)]


def _row(name: str, figures: list[float]) -> list[str]:
    real, by_one, by_both, moments, played, seconds = figures
    shares = [f"{count:.0f} ({count / real:.0%})" if real else "–" for count in (by_one, by_both)]
    return [name, f"{real:.0f}", *shares, f"{played:.0f} s of {seconds:.0f} s", f"{moments:.0f}"]


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def main(options: tuple[str, ...]) -> None:
    """Track each sequence with labelled boxes and count. OPTIONS go to `snaketrack track`."""
    results = {}
    try:
        for clip in sequences("tracking"):
            with tracked(clip, options) as folder:
                truth = np.loadtxt(clip.folder / "gt.txt", delimiter=",", usecols=range(6))
                results[clip.name] = tally(open_run(folder), truth)
    except MissingError as error:
        raise click.ClickException(str(error)) from None
    results["all"] = np.sum(list(results.values()), axis=0).tolist()
    header = ["Sequence", "Id switches", "Caught by the first ten", "Naming both ids", "They play", "Moments"]
    print(table(header, (_row(name, figures) for name, figures in results.items())))


if __name__ == "__main__":
    main()
