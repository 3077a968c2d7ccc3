"""From a batch of whole tracks to the rows of the report's tables."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipelines.report.timeline import Records, Scene
from tracker.analytics.ground import speeds
from tracker.analytics.walks import Walks
from tracker.arrays import Floats, Indices

_WHO_AND_WHEN = [
    *((name, np.float64) for name in ("at", "time", "clock")),
    *(("reel", np.int32), ("stretch", np.int32), ("track", np.int64), ("label", object)),
]
"""Every row has these, of the step at which it began."""


def rows_at(steps: Records, labels: dict[int, str], lasting: Floats | None = None, **columns: Any) -> Records:
    """A row for each of these steps, with some `columns` of its own."""
    columns |= {} if lasting is None else {"until": steps["frame"]["at"] + lasting}
    rows = np.empty(len(steps), _WHO_AND_WHEN + [(name, c.dtype) for name, c in columns.items()])
    for name in "at", "time", "clock", "reel", "stretch":
        rows[name] = steps["frame"][name]
    rows["track"], rows["label"] = steps["track"], [labels[track] for track in steps["track"].tolist()]
    for name, column in columns.items():
        rows[name] = column
    return rows


class Count:
    """Of tracks in one scene, laid one after another."""

    def __init__(self, steps: Records, labels: dict[int, str], scene: Scene) -> None:
        self._steps, self._labels, self._scene = steps, labels, scene
        frames = steps["frame"]
        self._times = np.ascontiguousarray(frames["time"])
        goes_on = (np.diff(steps["track"]) == 0) & (np.diff(frames["stretch"]) == 0)
        self._missed = np.append(np.inf, np.where(goes_on, frames["previous"][1:] - self._times[:-1], np.inf))
        self._walks = Walks(scene.counter, steps["box"], self._times, self._missed)
        self._crossed = {line: self._walks.crossings(line) for line in scene.counter.lines}
        self._stayed = {zone.name: self._walks.stays(zone) for zone in scene.counter.zones}

    @cached_property
    def speeds(self) -> Floats:
        """At each step. NaN where that is unknown."""
        walks, ground = self._walks, self._scene.ground
        if not ground:
            return np.full(len(self._steps), np.nan)
        return speeds(self._times, ground.locate(np.column_stack([walks.x, walks.y])), walks.begins)

    def crossings(self) -> Records:
        crossed = self._crossed.items()
        steps = _joined(steps for _, (steps, _) in crossed)
        return self._rows(
            steps,
            line=_words(line.name for line, (own, _) in crossed for _ in own),
            direction=_words(line.directions[way] for line, (_, ways) in crossed for way in ways.tolist()),
            speed=self.speeds[steps].astype(np.float32),
        )

    def visits(self) -> Records:
        stayed = self._stayed.values()
        entered, left = _joined(stays.entered for stays in stayed), _joined(stays.left for stays in stayed)
        zones = _words(zone for zone, stays in self._stayed.items() for _ in stays.reasons)
        dwell = (self._times[left] - self._times[entered]).round(3)
        return self._rows(
            entered,
            lasting=dwell,
            zone=zones,
            dwell=dwell,
            was_inside=self._walks.begins[entered],
            reason=_words(reason for stays in stayed for reason in stays.reasons),
            area=np.array([self._scene.areas[zone] for zone in zones], np.float32),
        )

    def presences(self) -> Records:
        firsts = np.flatnonzero(self._missed > 0)
        return self._rows(firsts, lasting=np.add.reduceat(self._steps["frame"]["duration"], firsts))

    def journeys(self) -> Records:
        """Of each walk that passes more than one line or zone, or one line again."""
        steps, names, walks = self._passages()
        starts, stops = (
            np.flatnonzero(np.diff(walks, prepend=-1)),
            np.flatnonzero(np.diff(walks, append=-1)) + 1,
        )
        starts, stops = starts[stops - starts > 1], stops[stops - starts > 1]
        firsts, lasts = steps[starts], steps[stops - 1]
        strides = self.speeds * self._steps["frame"]["duration"]
        walked, unknown = np.nancumsum(strides), np.isnan(strides).cumsum()
        return self._rows(
            firsts,
            route=_words(
                _shared(tuple(names[start:stop])) for start, stop in zip(starts, stops, strict=True)
            ),
            seconds=(self._times[lasts] - self._times[firsts]).round(3),
            metres=np.where(unknown[lasts] > unknown[firsts], np.nan, walked[lasts] - walked[firsts]),
        )

    def _passages(self) -> tuple[Indices, list[str], Indices]:
        """The step, the place and the walk of each crossing and entry, in order."""
        lines = [line.name for line in self._crossed]
        names = _words([*lines, *(f"{zone} (zone)" if zone in lines else zone for zone in self._stayed)])
        by_place = [steps for steps, _ in self._crossed.values()] + [
            one.entered for one in self._stayed.values()
        ]
        steps, places = _joined(by_place), _joined(np.full(len(own), n) for n, own in enumerate(by_place))
        order = np.argsort(steps, kind="stable")
        steps, places = steps[order], places[order]
        walks = np.searchsorted(np.flatnonzero(self._walks.begins), steps, "right")
        # Stepping out of a zone and back in leads nowhere.
        is_new = (
            (places < len(lines)) | (np.diff(places, prepend=-1) != 0) | (np.diff(walks, prepend=-1) != 0)
        )
        return steps[is_new], names[places[is_new]].tolist(), walks[is_new]

    def _rows(self, steps: Indices, **columns: Any) -> Records:
        return rows_at(self._steps.take(steps), self._labels, **columns)


@lru_cache(maxsize=10_000)
def _shared(route: tuple[str, ...]) -> tuple[str, ...]:
    """One copy, however many take it."""
    return route


def _joined(arrays: Iterable[Indices]) -> Indices:
    return np.concatenate([np.empty(0, np.int64), *arrays])


def _words(words: Iterable[object]) -> NDArray[np.object_]:
    return np.fromiter(words, object)
