"""Dividing a live folder so that each of its corrections concerns one part only."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from pipelines.formats.corrections import Edit, tracks_of
from pipelines.formats.segment import Segment
from tracker.arrays import Indices


def divide(
    segments: Sequence[Segment], ids: Iterable[Indices], corrections: Sequence[Edit]
) -> Iterator[tuple[range, list[Edit]]]:
    """The places of each part's segments, and its corrections. `ids` are each segment's tracks.

    A part is one segment, or else reaches over every track that its corrections name.
    """
    reaches = _reaches(segments, ids, corrections) if corrections else []
    furthest = np.arange(len(segments))
    for first, last in reaches:
        furthest[first] = max(furthest[first], last)
    start = 0
    for place, reach in enumerate(np.maximum.accumulate(furthest).tolist()):
        if reach == place:
            here = range(start, start := place + 1)
            yield here, [edit for edit, (first, _) in zip(corrections, reaches, strict=True) if first in here]


def _reaches(
    segments: Sequence[Segment], ids: Iterable[Indices], corrections: Sequence[Edit]
) -> list[tuple[int, int]]:
    """The first and the last segment that each correction concerns."""
    places: dict[int, set[int]] = {track: set() for edit in corrections for track in tracks_of(edit).values()}
    for place, present in enumerate(ids):
        for track in places.keys() & present.tolist():
            places[track].add(place)
    place_of = {segment.began: place for place, segment in enumerate(segments)}
    reaches = []
    for edit in corrections:
        tracks = tracks_of(edit).values()
        concerned = {place for track in tracks for place in places[track]}
        if (began := getattr(edit, "began", None)) in place_of:
            concerned.add(place_of[began])
        reach = min(concerned, default=0), max(concerned, default=0)
        places |= dict.fromkeys(tracks, set(reach) if concerned else set())
        reaches.append(reach)
    return reaches
