"""An unknown number of objects at unknown places: the algorithm of Silveira and Marques, section 3."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import cv2
import msgspec
import numpy as np

from tracker.arrays import Bytes, Flags, Floats, Indices, Ring
from tracker.contours import proposals
from tracker.contours.annealing import FROM_AFAR, IN_PLACE, Annealer
from tracker.contours.chains import Chains, cut_strokes, link_edges
from tracker.contours.edges import find_edges
from tracker.contours.model import Pairs, Snakes, Strokes
from tracker.contours.nesting import choose_objects, paint_labels
from tracker.contours.parting import edges_of_clusters, replace_clusters
from tracker.contours.results import Contour, Segmentation, Stroke
from tracker.contours.selection import Judge, Verdict, sample_by_importance
from tracker.contours.settings import SegmentSettings
from tracker.contours.shapes import join, outlines, take

Watcher: TypeAlias = Callable[[Sequence[Ring]], None]
"""Is shown the contours again and again as they evolve."""

POINTS_A_CIRCLE = 30
FEWEST_CIRCLES, MOST_CIRCLES = 50, 5000
LEAST_WEIGHT = 1e-4


def find_contours(
    picture: Bytes, settings: SegmentSettings, seed: int = 0, watch: Watcher | None = None
) -> Segmentation:
    """Outline the objects of an eight-bit grey or BGR picture."""
    size = picture.shape[1], picture.shape[0]
    reduced = _reduce(picture, settings.work_size)
    work_size = reduced.shape[1], reduced.shape[0]
    scale = np.divide(size, work_size)
    if settings.radius:
        settings = msgspec.structs.replace(settings, radius=settings.radius / scale.max())
    chains = link_edges(find_edges(reduced, settings))
    if not len(chains.lengths):
        return Segmentation(np.zeros(size[::-1], np.int32))

    def show(snakes: Snakes) -> None:
        if watch:
            watch([ring * scale for ring in outlines(snakes)])

    strokes = cut_strokes(chains, settings)
    annealer = Annealer(strokes, settings, show)
    judge = Judge(chains.edges, strokes, reduced.shape, settings)
    snakes, verdict = Search(chains, annealer, judge, settings, np.random.default_rng(seed)).run()

    chosen, parents = np.arange(len(verdict.kept)), np.full(len(verdict.kept), -1)
    if settings.closed:
        chosen, parents = choose_objects(outlines(snakes), verdict, work_size, settings)
    snakes = take(snakes, chosen)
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


class Search:
    """Update, sample and eliminate, until the number of contours holds still."""

    def __init__(
        self,
        chains: Chains,
        annealer: Annealer,
        judge: Judge,
        settings: SegmentSettings,
        random: np.random.Generator,
    ) -> None:
        self._chains, self._annealer, self._judge = chains, annealer, judge
        self._settings, self._random = settings, random
        # A long chain is more often one large object than many small ones.
        self._wanted = np.minimum(chains.lengths, 8 * np.sqrt(chains.lengths)) / POINTS_A_CIRCLE
        self._count = settings.circles or min(max(int(self._wanted.sum()), FEWEST_CIRCLES), MOST_CIRCLES)

    def run(self) -> tuple[Snakes, Verdict]:
        settings = self._settings
        snakes = self._circles(self._wanted, self._count)
        self._annealer.watch(snakes)
        schedule: Sequence[float] = FROM_AFAR
        found = -1
        for number in range(1, settings.rounds + 1):
            self._annealer.compete(snakes, schedule)
            if number == settings.rounds or not len(snakes.counts):
                break
            drawn = sample_by_importance(snakes, self._count, self._random)
            if number % settings.eliminate_every:
                snakes = join([take(snakes, drawn)])
                continue
            survivors, verdict = self._eliminate(take(snakes, np.unique(drawn)))
            if len(verdict.kept) == found and number > 2 * settings.eliminate_every:
                break
            found = len(verdict.kept)
            if settings.spares == "circles":
                snakes = self._add_circles(survivors, verdict.owner >= 0)
            else:
                snakes = self._add_fitted(
                    survivors, verdict.owner >= 0, first=number == settings.eliminate_every
                )
                schedule = IN_PLACE
        snakes, verdict = self._eliminate(snakes)
        if settings.closed and settings.shape == "free" and settings.spares == "fitted":
            return self._part_clusters(snakes, verdict)
        return snakes, verdict

    def _eliminate(self, snakes: Snakes) -> tuple[Snakes, Verdict]:
        verdict = self._judge.eliminate(snakes, self._count)
        return join([take(snakes, verdict.kept)]), verdict

    def _circles(self, weights: Floats, count: int) -> Snakes:
        return proposals.circles_in_boxes(self._chains, weights, count, self._settings, self._random)

    def _add_circles(self, snakes: Snakes, explained: Flags) -> Snakes:
        """Explained strokes get a few too, in case one contour lies round two objects."""
        wanting = np.add.reduceat(np.where(explained, 0.2, 1.0), self._chains.starts[:-1])
        return join([snakes, self._circles(wanting, self._count - len(snakes.counts))])

    def _add_fitted(self, snakes: Snakes, explained: Flags, first: bool) -> Snakes:
        """Spares fit themselves first, and only those that then survive elimination go on to compete."""
        settings, spare = self._settings, self._count - len(snakes.counts)
        groups = [snakes]
        if settings.closed:
            ellipses = [proposals.circles_on_arcs(self._chains, explained, spare, settings, self._random)]
            if first and not settings.is_free:
                ellipses.append(proposals.contours_along_chains(self._chains, spare, settings))
            groups.append(join(ellipses))
            self._annealer.rehearse(groups[-1])
        if first and settings.is_free:
            groups.append(proposals.contours_along_chains(self._chains, spare, settings))
        return self._eliminate(join(groups))[0]

    def _part_clusters(self, snakes: Snakes, verdict: Verdict) -> tuple[Snakes, Verdict]:
        doubtful = edges_of_clusters(snakes, verdict)
        if not doubtful.any():
            return snakes, verdict
        count = np.count_nonzero(doubtful) // POINTS_A_CIRCLE + 1
        parts = proposals.circles_on_arcs(self._chains, ~doubtful, count, self._settings, self._random)
        self._annealer.rehearse(parts)
        return self._eliminate(replace_clusters(snakes, verdict, *self._eliminate(parts)))


def _reduce(picture: Bytes, longest: int) -> Bytes:
    factor = longest / max(picture.shape[:2])
    if factor >= 1:
        return picture
    height, width = (max(round(side * factor), 1) for side in picture.shape[:2])
    return np.asarray(cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA))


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
    runs = np.split(strokes.points * scale, strokes.starts[1:-1])
    return tuple(
        Stroke(points, shares, max(1 - sum(shares.values()), 0.0))
        for points, shares in zip(runs, weights, strict=True)
    )
