"""The moments of a run most worth a look, so that nobody has to watch it all."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from pipelines.formats.reader import Boxes
from pipelines.web.review import cues
from pipelines.web.review.cues import Cue
from pipelines.web.review.trails import Trail
from tracker.arrays import Floats

REACH = 2.0
"""A moment takes in cues up to this many seconds before and after its strongest."""
MOST_TRACKS = 4
"""As many as one can keep an eye on."""
LEAST_WEIGHT = 0.02


@dataclass(frozen=True, slots=True)
class Doubt:
    """A few seconds in which a few tracks may have gone wrong. Kind and frame are its strongest cue's."""

    kind: str
    frame: int
    time: float
    first: int
    last: int
    tracks: tuple[int, ...]
    suspects: tuple[int, ...]
    """The strongest cue's one or two tracks."""
    reasons: tuple[str, ...]
    weight: float


def find_doubts(
    boxes: Boxes,
    trails: Mapping[int, Trail],
    times: Floats,
    size: tuple[int, int],
    parted: Collection[tuple[int, int]] = (),
) -> list[Doubt]:
    """Contacts, long gaps, and births and deaths in mid-picture, the most doubtful first."""
    found = [
        *cues.ends(list(trails.values()), times, size, parted),
        *cues.contacts(boxes, times, trails),
        *(cue for trail in trails.values() for cue in cues.gaps(trail)),
    ]
    groups = _gather([cue for cue in found if cue.weight >= LEAST_WEIGHT], times)
    return sorted((_doubt(group, times) for group in groups), key=lambda doubt: -doubt.weight)


def _gather(found: list[Cue], times: Floats) -> list[list[Cue]]:
    """Give each cue, strongest first, the weaker ones about the same people at about the same time."""
    found = sorted(found, key=lambda cue: cue.frame)
    instants = [float(times[cue.frame]) for cue in found]
    taken: set[int] = set()
    groups = []

    def strongest_first(places: range) -> list[int]:
        return sorted((place for place in places if place not in taken), key=lambda at: -found[at].weight)

    for seed in strongest_first(range(len(found))):
        if seed in taken:
            continue
        taken.add(seed)
        group, tracks = [found[seed]], set(found[seed].tracks)
        near = range(
            bisect_left(instants, instants[seed] - REACH), bisect_right(instants, instants[seed] + REACH)
        )
        for place in strongest_first(near):
            theirs = found[place].tracks
            if not tracks.isdisjoint(theirs) and len(tracks.union(theirs)) <= MOST_TRACKS:
                taken.add(place)
                group.append(found[place])
                tracks.update(theirs)
        groups.append(group)
    return groups


def _doubt(group: list[Cue], times: Floats) -> Doubt:
    strongest, frames = group[0], [cue.frame for cue in group]
    return Doubt(
        kind=strongest.kind,
        frame=strongest.frame,
        time=float(times[strongest.frame]),
        first=min(frames),
        last=max(frames),
        tracks=tuple(dict.fromkeys(track for cue in group for track in cue.tracks)),
        suspects=strongest.tracks,
        reasons=tuple(cue.reason for cue in group),
        weight=sum(cue.weight for cue in group),
    )
