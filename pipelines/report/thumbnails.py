"""A small picture of each track.

Seeking to everyone's best moment in an hour of video would take minutes. So people share frames, keyframes
are preferred, and decoding has a budget. Whoever is left over is drawn as a silhouette on the empty scene.
"""

from collections import defaultdict
from collections.abc import Collection, Generator, Iterator
from typing import NamedTuple, TypeAlias, cast

import cv2
import numpy as np

from pipelines.drawing.colours import colour_of
from pipelines.footage.picture import Picture
from pipelines.formats.reader import Boxes, Run
from pipelines.report.films import Film, annotated_films, film_pictures, source_pictures
from pipelines.report.maps import resized
from pipelines.runtime.threads import read_ahead
from tracker.arrays import Bytes, Floats
from tracker.frame import Frame
from tracker.results import Box, Track

Sittings: TypeAlias = dict[int, list[tuple[int, Box]]]
"""For some frames, the ids and boxes of those who are pictured in them."""

PIXELS_AN_HOUR = 600e6
"""The budget for the annotated video, in pixels of keyframes."""
SECONDS_AN_HOUR = 3.0
"""The budget for the source, whose cost can't be known beforehand."""

_SHAPE = np.array([2.0, 3.0])
_COST_OF_FOLLOWING = 0.3
"""Of a picture that is predicted from the one before, against a keyframe."""
_GOOD_ENOUGH = 0.5
"""The share of someone's best merit that a frame needs."""


class Studio(NamedTuple):
    scene: Bytes
    size: tuple[int, int]
    """Of a thumbnail."""
    photos: bool
    """Without them, all are silhouettes."""


def thumbnails(
    run: Run, sitters: dict[int, Boxes], studio: Studio, hours: float
) -> Iterator[tuple[int, int | None, Bytes]]:
    """Tracks' ids, each with the frame of its photograph and its picture, in no particular order.

    The first `sitters` have first call on the budgets of so many `hours`. A silhouette is of no frame.
    """
    waiting = list(sitters)
    for sittings, pictures in _sessions(run, sitters, waiting, hours) if studio.photos else ():
        with read_ahead(pictures) as decoded:
            for frame, picture in decoded:
                for track, box in sittings[frame]:
                    waiting.remove(track)
                    yield track, frame, _photograph(picture.frame, box, studio.size)

    for frame, sitting in _choose(run, sitters, waiting, np.ones(run.frame_count), np.inf).items():
        tracks = {track.id: track for row in run.rows(frame, frame + 1) for track in row.tracks}
        source_size = run.segment_at(frame).manifest.size
        for track, _ in sitting:
            yield track, None, _silhouette(studio.scene, source_size, tracks[track], studio.size)


def _sessions(
    run: Run, sitters: dict[int, Boxes], waiting: Collection[int], hours: float
) -> Iterator[tuple[Sittings, Generator[tuple[int, Picture]]]]:
    """Who of those still `waiting` is pictured in which frame, and those frames, for one video after another.

    The source has nothing drawn on it, but the annotated video is far quicker to seek in.
    """
    films, budget = annotated_films(run), hours * PIXELS_AN_HOUR / (run.size[0] * run.size[1])
    is_short = run.frame_count * _COST_OF_FOLLOWING <= budget
    if is_short or not films:
        sittings = _choose(run, sitters, waiting, np.full(run.frame_count, 0.0 if is_short else 1.0), np.inf)
        yield sittings, source_pictures(run, sorted(sittings), hours * SECONDS_AN_HOUR)
    if films:
        sittings = _choose(run, sitters, waiting, _costs(films, run.frame_count), budget)
        yield sittings, film_pictures(films, sorted(sittings))


def _costs(films: list[Film], frame_count: int) -> Floats:
    """The work of getting each frame, where a keyframe costs 1."""
    costs = np.full(frame_count, np.inf)
    for film in films:
        frames = np.arange(film.keyframes[0], film.frames.stop)
        since = frames - film.keyframes[np.searchsorted(film.keyframes, frames, "right") - 1]
        costs[frames] = 1 + _COST_OF_FOLLOWING * since
    return costs


def _choose(
    run: Run, sitters: dict[int, Boxes], waiting: Collection[int], costs: Floats, budget: float
) -> Sittings:
    """For each in turn, the cheapest good frame. One that is already chosen is free."""
    sittings: Sittings = defaultdict(list)
    for track in waiting:
        frames, merit = sitters[track].frame, _merit(sitters[track], run.size)
        for least in (_GOOD_ENOUGH * merit.max(), 0):
            prices = np.where(merit >= least, costs[frames], np.inf)
            best = int(np.argmax(np.where(prices == prices.min(), merit, -1)))
            if np.isfinite(prices[best]) and prices[best] <= budget:
                budget -= prices[best]
                costs[frames[best]] = 0
                sittings[int(frames[best])].append((track, sitters[track].box[best].tolist()))
                break
    return dict(sittings)


def _merit(boxes: Boxes, size: tuple[int, int]) -> Floats:
    """How well each of a person's frames would show them: large, sure, unhidden and wholly in the picture."""
    corner, extent = boxes.box[:, :2], boxes.box[:, 2:]
    within = (corner > 0) & (corner + extent < size)
    whole = within[:, 0] & within[:, 1]
    height = np.minimum(extent[:, 1], extent[:, 1].mean())  # the very tallest boxes are often mistakes
    return cast(
        Floats, height * (0.5 + boxes.confidence) * (0.3 + 0.7 * whole) * (0.1 + 0.9 * boxes.observed)
    )


def _view(box: Box, picture_size: tuple[int, int]) -> Floats:
    """The corners of a view round the box, of the thumbnail's shape, moved to lie within the picture."""
    corner, extent = np.array(box[:2]), np.array(box[2:])
    wanted = min(max(1.2 * (extent / _SHAPE).max(), 4), (picture_size / _SHAPE).min()) * _SHAPE
    start = np.clip(corner + (extent - wanted) / 2, 0, np.maximum(picture_size - wanted, 0))
    return np.array([start, start + wanted])


def _cut(picture: Bytes, view: Floats, size: tuple[int, int]) -> Bytes:
    (left, top), (right, bottom) = view.astype(int).tolist()
    return resized(picture[top : max(bottom, top + 1), left : max(right, left + 1)], size)


def _photograph(frame: Frame, box: Box, size: tuple[int, int]) -> Bytes:
    view = _view(box, frame.size)
    u, v = (_cut(plane, view / 2, (size[0] // 2, size[1] // 2)) for plane in (frame.u, frame.v))
    return Frame(_cut(frame.y, view, size), u, v).to_image()


def _silhouette(scene: Bytes, source_size: tuple[int, int], track: Track, size: tuple[int, int]) -> Bytes:
    start, end = view = _view(track.box, source_size)
    picture = _cut(scene, view * scene.shape[1::-1] / source_size, size)
    rings = [((ring - start) / (end - start) * size).astype(np.int32) for ring in track.outline]
    return cast(Bytes, cv2.fillPoly(picture, rings, colour_of(track.id)[::-1], cv2.LINE_AA))
