"""An unknown number of objects at unknown places: the algorithm of Silveira and Marques, section 3."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TypeAlias

import cv2
import msgspec
import numpy as np

from tracker.arrays import Bytes, Floats, Indices, Ring
from tracker.contours.annealing import Annealer
from tracker.contours.chains import cut_strokes
from tracker.contours.evidence import EdgeMap
from tracker.contours.model import Pairs, Snakes, Strokes
from tracker.contours.nesting import choose_objects, paint_labels
from tracker.contours.scales import chains_to_work_on
from tracker.contours.search import Search
from tracker.contours.selection import Judge
from tracker.contours.settings import SegmentSettings
from tracker.contours.shapes import outlines, take, untangle
from tracker.picture_results import Contour, Segmentation, Stroke

Watcher: TypeAlias = Callable[[Sequence[Ring]], None]
"""Is shown the contours again and again as they evolve."""

LEAST_WEIGHT = 1e-4


def find_contours(
    picture: Bytes, settings: SegmentSettings, seed: int = 0, watch: Watcher | None = None
) -> Segmentation:
    """Outline the objects of an eight-bit grey or BGR picture."""
    size = picture.shape[1], picture.shape[0]
    chains, work_size = chains_to_work_on(picture, settings)
    scale = np.divide(size, work_size)
    if settings.radius:
        settings = msgspec.structs.replace(settings, radius=settings.radius / scale.max())
    if not len(chains.lengths):
        return Segmentation(np.zeros(size[::-1], np.int32))

    def show(snakes: Snakes) -> None:
        if watch:
            watch([ring * scale for ring in outlines(snakes)])

    strokes = cut_strokes(chains, settings)
    annealer = Annealer(strokes, settings, show)
    edge_map = EdgeMap(chains.edges, work_size)
    judge = Judge(edge_map, strokes, settings)
    snakes, verdict = Search(chains, annealer, judge, settings, seed).run()

    chosen, parents = np.arange(len(verdict.kept)), np.full(len(verdict.kept), -1)
    if settings.closed:
        chosen, parents = choose_objects(outlines(snakes), verdict, work_size, settings)
    snakes = take(snakes, chosen)
    if not settings.alignment:
        untangle(snakes, edge_map.under(snakes, settings).edge, chains.starts)
    annealer.polish(snakes)
    show(snakes)

    rings = [np.clip(ring * scale, 0, size) for ring in outlines(snakes)]
    pairs = annealer.weigh(snakes)
    proportions = np.bincount(pairs.contour, pairs.weight, len(rings)) / (len(strokes.starts) - 1)
    contours = tuple(
        Contour(
            k + 1,
            (rings[k],),
            settings.closed,
            int(parents[k]) + 1 or None,
            float(proportions[k]),
            float(support),
        )
        for k, support in enumerate(verdict.support[chosen])
    )
    labels = paint_labels(rings, parents, size) if settings.closed else _paint_lines(rings, size)
    return Segmentation(labels, contours, _associations(strokes, pairs, scale))


def _paint_lines(lines: Sequence[Floats], size: tuple[int, int]) -> np.ndarray:
    labels = np.zeros(size[::-1], np.int32)
    for label, line in enumerate(lines, 1):
        cv2.polylines(labels, [line.astype(np.int32)], isClosed=False, color=label)
    return labels


def _associations(strokes: Strokes, pairs: Pairs, scale: Floats) -> tuple[Stroke, ...]:
    weights: list[dict[int, float]] = [{} for _ in strokes.starts[1:]]
    notable: Indices = np.flatnonzero(pairs.weight >= LEAST_WEIGHT)
    for j, k, weight in zip(
        *(row[notable].tolist() for row in (pairs.stroke, pairs.contour, pairs.weight)), strict=True
    ):
        weights[j][k + 1] = weight
    points = strokes.points * scale
    return tuple(
        Stroke(points[start:end], shares, max(1 - sum(shares.values()), 0.0))
        for (start, end), shares in zip(pairwise(strokes.starts.tolist()), weights, strict=True)
    )
