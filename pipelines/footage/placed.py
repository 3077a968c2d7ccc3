"""Files that don't follow on from each other, but each have a place on the timeline."""

from pathlib import Path
from typing import NamedTuple


class Place(NamedTuple):
    time: float
    """Where the file's part of the timeline begins. It lasts until the next file's."""
    lead: float
    """How much earlier its timestamps begin. A camera's stream can be cut only at a keyframe."""


class Placed(list[Path]):
    """In the order of their places."""

    def __init__(self, places: dict[Path, Place], size: tuple[int, int]) -> None:
        super().__init__(sorted(places, key=places.__getitem__))
        self.size = size
        self.places = [places[path] for path in self]
