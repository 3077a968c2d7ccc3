"""A run's tracks as columns."""

from dataclasses import dataclass

import numpy as np

from pipelines.formats.rows import STATES
from tracker.arrays import Bytes, Flags, Indices, Plane

DELETED = -1
"""The id of a box that corrections have left to nobody."""


@dataclass(frozen=True, slots=True)
class Boxes:
    """Columns with an entry for each track in each frame, in the order of the rows. Don't write to them."""

    frame: Indices
    id: Indices
    box: Plane
    """(n, 4): left, top, width, height."""
    confidence: Plane
    state: Bytes
    """A place in `STATES`: 0 observed, 1 occluded, 2 filled."""

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, which: "slice | np.ndarray") -> "Boxes":
        return Boxes(
            self.frame[which], self.id[which], self.box[which], self.confidence[which], self.state[which]
        )

    @property
    def feet(self) -> Plane:
        """(n, 2): the middle of each box's lower edge."""
        return self.box[:, :2] + self.box[:, 2:] * np.array([0.5, 1], np.float32)

    @property
    def observed(self) -> Flags:
        observed: Flags = self.state == STATES.index("observed")
        return observed

    def by_track(self) -> dict[int, Indices]:
        """Where each track's entries are, with the tracks in the order of their first frames."""
        return dict(sorted(places_by_id(self.id).items(), key=lambda track: self.frame[track[1][0]]))

    def leavers(self) -> dict[int, list[int]]:
        """For each frame that is the last of some tracks, their ids."""
        leavers: dict[int, list[int]] = {}
        for track, places in places_by_id(self.id).items():
            leavers.setdefault(int(self.frame[places[-1]]), []).append(track)
        return leavers


def places_by_id(ids: Indices) -> dict[int, Indices]:
    """The rising places at which each id stands, by rising id."""
    order = np.argsort(ids, kind="stable")
    if not len(order):
        return {}
    groups = np.split(order, np.flatnonzero(np.diff(ids[order])) + 1)
    return {int(ids[places[0]]): places for places in groups}
