"""A small picture of each track.

Seeking to everyone's best moment in an hour of video would take minutes. So people share frames, keyframes
are preferred, and decoding has a budget. Whoever is left over is drawn as a silhouette on the empty scene.
"""

from collections import defaultdict
from collections.abc import Collection, Generator, Iterator
from typing import TypeAlias, cast

import cv2
import numpy as np

from pipelines.drawing.colours import colour_of
from pipelines.footage.picture import Picture
from pipelines.report.films import Film, film_pictures, source_pictures
from pipelines.report.findings import Appearance, Findings
from pipelines.report.maps import resized
from pipelines.runtime.threads import read_ahead
from tracker.analytics.labels import PERSON
from tracker.arrays import Bytes, Floats
from tracker.frame import Frame
from tracker.results import Box, Track

Sittings: TypeAlias = dict[int, list[tuple[int, Box]]]
"""For some frames, the ids and boxes of those who are pictured in them."""

PICTURES_AN_HOUR = 2000
"""More would make a page too large to send. They go to people first, and to those who stay longest."""
PIXELS_AN_HOUR = 600e6
"""The budget for the annotated video, in pixels of keyframes."""
SECONDS_AN_HOUR = 3.0
"""The budget for the source, whose cost can't be known beforehand."""

_SHAPE = np.array([2.0, 3.0])
_COST_OF_FOLLOWING = 0.3
"""Of a picture that is predicted from the one before, against a keyframe."""
_GOOD_ENOUGH = 0.5
"""The share of someone's best merit that a frame needs."""


def thumbnails(
    findings: Findings, films: list[Film], scene: Bytes, photos: bool
) -> Iterator[tuple[int, int | None, Bytes]]:
    """Tracks' ids, each with the frame of its photograph and its picture, in no particular order.

    A silhouette is of no frame. Without `photos`, all are silhouettes.
    """
    run = findings.run
    size = (112, 168) if len(findings.tracks) <= 500 else (56, 84)
    longest = sorted(findings.tracks, key=lambda track: (track.label != PERSON, -track.seconds))
    waiting = {person.id: person for person in longest[: round(_hours(findings) * PICTURES_AN_HOUR)]}
    for sittings, pictures in _sessions(findings, films, waiting.values()) if photos else ():
        with read_ahead(pictures) as decoded:
            for frame, picture in decoded:
                for track_id, box in sittings[frame]:
                    del waiting[track_id]
                    scale = np.divide(run.segment_at(frame).manifest.size * 2, run.size * 2)
                    yield track_id, frame, _photograph(picture.frame, np.multiply(box, scale).tolist(), size)

    alike = np.ones(findings.run.frame_count)
    for frame, sitters in _choose(findings, waiting.values(), alike, np.inf).items():
        tracks = {track.id: track for row in findings.run.rows(frame, frame + 1) for track in row.tracks}
        for track_id, _ in sitters:
            yield (
                track_id,
                None,
                _silhouette(scene, run.segment_at(frame).manifest.size, tracks[track_id], size),
            )


def _sessions(
    findings: Findings, films: list[Film], waiting: Collection[Appearance]
) -> Iterator[tuple[Sittings, Generator[tuple[int, Picture]]]]:
    """Who of those still `waiting` is pictured in which frame, and those frames, for one video after another.

    The source has nothing drawn on it, but the annotated video is far quicker to seek in.
    """
    run, hours = findings.run, _hours(findings)
    budget = hours * PIXELS_AN_HOUR / (run.size[0] * run.size[1])
    is_short = run.frame_count * _COST_OF_FOLLOWING <= budget
    if is_short or not films:
        sittings = _choose(findings, waiting, np.full(run.frame_count, 0.0 if is_short else 1.0), np.inf)
        yield sittings, source_pictures(run, sorted(sittings), hours * SECONDS_AN_HOUR)
    if films:
        sittings = _choose(findings, waiting, _costs(films, run.frame_count), budget)
        yield sittings, film_pictures(films, sorted(sittings))


def _hours(findings: Findings) -> float:
    """Of footage. Less than an hour gets an hour's budgets."""
    return max(float(findings.durations.sum()) / 3600, 1)


def _costs(films: list[Film], frame_count: int) -> Floats:
    """The work of getting each frame, where a keyframe costs 1."""
    costs = np.full(frame_count, np.inf)
    for film in films:
        frames = np.arange(film.keyframes[0], film.frames.stop)
        since = frames - film.keyframes[np.searchsorted(film.keyframes, frames, "right") - 1]
        costs[frames] = 1 + _COST_OF_FOLLOWING * since
    return costs


def _choose(findings: Findings, people: Collection[Appearance], costs: Floats, budget: float) -> Sittings:
    """For each person in turn, the cheapest good frame. One that is already chosen is free."""
    sittings: Sittings = defaultdict(list)
    for person in people:
        frames, merit = findings.boxes.frame[person.places], _merit(findings, person)
        for least in (_GOOD_ENOUGH * merit.max(), 0):
            prices = np.where(merit >= least, costs[frames], np.inf)
            best = int(np.argmax(np.where(prices == prices.min(), merit, -1)))
            if np.isfinite(prices[best]) and prices[best] <= budget:
                budget -= prices[best]
                costs[frames[best]] = 0
                sittings[int(frames[best])].append(
                    (person.id, findings.boxes.box[person.places[best]].tolist())
                )
                break
    return dict(sittings)


def _merit(findings: Findings, person: Appearance) -> Floats:
    """How well each of a person's frames would show them: large, sure, unhidden and wholly in the picture."""
    boxes = findings.boxes[person.places]
    corner, extent = boxes.box[:, :2], boxes.box[:, 2:]
    within = (corner > 0) & (corner + extent < findings.run.size)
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
