"""From a batch of whole tracks to the rows of the report's tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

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


class Passage(NamedTuple):
    step: int
    place: str
    is_zone: bool


class Count:
    """Of tracks in one scene, laid one after another."""

    def __init__(self, steps: Records, labels: dict[int, str], scene: Scene) -> None:
        self._steps, self._labels, self._scene = steps, labels, scene
        frames = steps["frame"]
        self._times = np.ascontiguousarray(frames["time"])
        goes_on = (np.diff(steps["track"]) == 0) & (np.diff(frames["stretch"]) == 0)
        self._missed = np.append(np.inf, np.where(goes_on, frames["previous"][1:] - self._times[:-1], np.inf))
        self._walks = Walks(scene.counter, steps["box"], self._times, self._missed)
        self._crossed = [
            (step, line.name, way)
            for line in scene.counter.lines
            for step, way in self._walks.crossings(line)
        ]
        self._stayed = [
            (*stay, zone.name) for zone in scene.counter.zones for stay in self._walks.stays(zone)
        ]

    @cached_property
    def places(self) -> Floats:
        """Of each step, in metres. NaN where that is unknown."""
        feet, ground = np.column_stack([self._walks.x, self._walks.y]), self._scene.ground
        return ground.locate(feet) if ground else np.full_like(feet, np.nan)

    @cached_property
    def speeds(self) -> Floats:
        if not self._scene.ground:
            return np.full(len(self._steps), np.nan)
        return speeds(self._times, self.places, self._walks.begins)

    def crossings(self) -> Records:
        steps, lines, ways = _columns(self._crossed, int, object, object)
        return self._rows(steps, line=lines, direction=ways, speed=self.speeds[steps])

    def visits(self) -> Records:
        entered, left, reasons, zones = _columns(self._stayed, int, int, object, object)
        dwell = (self._times[left] - self._times[entered]).round(3)
        return self._rows(
            entered,
            lasting=dwell,
            zone=zones,
            dwell=dwell,
            left=self._times[left],
            was_inside=self._walks.begins[entered],
            reason=reasons,
            area=np.array([self._scene.areas[zone] for zone in zones], float),
        )

    def presences(self) -> Records:
        firsts = np.flatnonzero(self._missed > 0)
        return self._rows(firsts, lasting=np.add.reduceat(self._steps["frame"]["duration"], firsts))

    def journeys(self) -> Records:
        """Of each walk that passes more than one line or zone, or one line again."""
        firsts, lasts, routes = _columns(list(self._routes()), int, int, object)
        strides = self.speeds * self._steps["frame"]["duration"]
        walked, unknown = np.nancumsum(strides), np.isnan(strides).cumsum()
        return self._rows(
            firsts,
            route=routes,
            seconds=(self._times[lasts] - self._times[firsts]).round(3),
            metres=np.where(unknown[lasts] > unknown[firsts], np.nan, walked[lasts] - walked[firsts]),
        )

    def _routes(self) -> Iterator[tuple[int, int, tuple[str, ...]]]:
        lines, walk_of = self._scene.settings.lines, self._walks.begins.cumsum()
        passages = [Passage(step, line, False) for step, line, _ in self._crossed]
        passages += [Passage(s, f"{z} (zone)" if z in lines else z, True) for s, _, _, z in self._stayed]
        by_walk = defaultdict(list)
        for passage in sorted(passages):
            by_walk[walk_of.item(passage.step)].append(passage)
        for walk in by_walk.values():
            # Stepping out of a zone and back in leads nowhere.
            route = [next(same) for _, same in groupby(walk, lambda one: one.place if one.is_zone else one)]
            if len(route) > 1:
                yield route[0].step, route[-1].step, _shared(tuple(one.place for one in route))

    def _rows(self, steps: Indices, **columns: Any) -> Records:
        return rows_at(self._steps.take(steps), self._labels, **columns)


@lru_cache(maxsize=10_000)
def _shared(route: tuple[str, ...]) -> tuple[str, ...]:
    """One copy, however many take it."""
    return route


def _columns(rows: Sequence[Sequence[Any]], *kinds: type) -> list[Any]:
    return [np.fromiter((row[n] for row in rows), kind, len(rows)) for n, kind in enumerate(kinds)]
