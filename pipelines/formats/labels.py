"""The one label of each stored track, by the rule of `tracker.analytics.labels`, from the index."""

import zlib
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pipelines.formats.boxes import DELETED, places_by_id
from tracker.analytics.labels import PERSON
from tracker.arrays import Indices


@lru_cache(maxsize=1024)
def code_of(label: str) -> int:
    """What stands for a label in the index, whose records have one length. The rows have its text."""
    return zlib.crc32(label.encode())


def deciding_places(ids: Indices, codes: NDArray[np.uint32]) -> dict[int, int]:
    """For each track that is not mostly a person, the place of a box with the label that it had most."""
    person = code_of(PERSON)
    doubtful = np.flatnonzero(np.isin(ids, np.unique(ids[codes != person])) & (ids != DELETED))
    deciding = {}
    for track, among in places_by_id(ids[doubtful]).items():
        latest_first = doubtful[among[::-1]]
        _, latest, frames = np.unique(codes[latest_first], return_index=True, return_counts=True)
        place = int(latest_first[latest[frames == frames.max()].min()])
        if codes[place] != person:
            deciding[track] = place
    return deciding
