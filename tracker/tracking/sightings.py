"""From contours at the working size to tracks in the source's pixels."""

import msgspec
import numpy as np

from tracker.arrays import Floats, Ring
from tracker.background.foreground import Foreground
from tracker.kernel import kernel
from tracker.picture import Canvas
from tracker.results import Box, State, Track
from tracker.settings import TrackerSettings
from tracker.tracking.contour_tracker import Estimate
from tracker.tracking.occlusion import visible_parts

MOST_OUTSIDE = 0.35
"""The share of a box that may lie beyond the side of the picture."""
SHOWN_UNSEEN = 0.8
"""Seconds for which a prediction is worth reporting."""


class Sighting(msgspec.Struct, frozen=True, gc=False):
    """One contour in one frame. Its track has the id 0 until it is confirmed."""

    serial: int
    track: Track
    is_seen: bool
    is_reported: bool
    """Whether someone who can't wait for later frames should be told of it."""
    support: float
    is_inside: bool
    """Whether its box is clear of the picture's edges."""
    label_odds: list[float]
    bands: Floats
    was_detected: bool = False


class Outliner:
    """Draws the outlines, with the contours themselves or with a level set that starts from them."""

    def __init__(self, settings: TrackerSettings, canvas: Canvas) -> None:
        self._canvas = canvas
        self._refiner = None
        if settings.refine != "snake":
            from tracker.level_set.refiner import Refiner

            self._refiner = Refiner(settings.level_set, settings.refine, settings.seed)

    def sightings(self, estimate: Estimate, shift: tuple[int, int], time: float) -> list[Sighting]:
        """From back to front. `shift` is how far the shaken frame lies from the scene."""
        contours, fit = estimate.contours, estimate.step.fit
        order, unseen_for = estimate.order.tolist(), (time - contours.seen_at).tolist()
        seen = [k for k in order if not unseen_for[k]]
        outlines = dict(
            zip(
                seen,
                self._outlines(fit.rings.take(seen, axis=0), estimate.step.foreground, shift),
                strict=True,
            )
        )
        ids, serials, poses = contours.id.tolist(), contours.serial.tolist(), contours.poses.tolist()
        odds, shares, factor, sightings = (
            contours.label_odds.tolist(),
            fit.shares.tolist(),
            self._canvas.factor,
            [],
        )
        support, (height_, width_) = estimate.step.support.share.tolist(), estimate.step.foreground.mask.shape
        was_detected = np.isfinite(contours.detected_at).tolist()
        for k in order:
            (x, feet, width, height), (in_picture, _, filled, _) = poses[k], shares[k]
            left, top = x + shift[0] - width / 2, feet + shift[1] - height
            box = left * factor, top * factor, width * factor, height * factor
            state: State = "observed" if k in outlines and filled > 0.5 * in_picture else "occluded"
            label = contours.names[k, odds[k].index(max(odds[k]))]
            track = Track(ids[k], box, outlines.get(k, ()), min(filled, 1.0), state, label)
            is_reported = ids[k] > 0 and unseen_for[k] < SHOWN_UNSEEN and is_in_view(box, self._canvas.size)
            sightings.append(
                Sighting(
                    serials[k],
                    track,
                    k in outlines,
                    is_reported,
                    support[k],
                    0 < left < width_ - width and 0 < top < height_ - height,
                    odds[k],
                    estimate.step.bands[k],
                    was_detected[k],
                )
            )
        return sightings

    def _outlines(
        self, rings: Floats, foreground: Foreground, shift: tuple[int, int]
    ) -> list[tuple[Ring, ...]]:
        if self._refiner is None:
            cut, whole = visible_parts(rings), self._in_frame(rings, shift)
            return [
                tuple(self._in_frame(part, shift) for part in cut[k]) if k in cut else (ring,)
                for k, ring in enumerate(whole)
            ]
        refined = self._refiner.refine(
            foreground.picture, foreground.scene.luma, foreground.evidence, list(rings)
        )
        return [tuple(self._in_frame(ring, shift) for ring in outline) for outline in refined]

    def _in_frame(self, points: Floats, shift: tuple[int, int]) -> Floats:
        moved = np.empty(points.shape)
        _to_frame(points.ravel(), shift, self._canvas.factor, self._canvas.size, moved.ravel())
        return moved


@kernel
def _to_frame(
    points: Floats, shift: tuple[int, int], factor: int, size: tuple[int, int], out: Floats
) -> None:
    for n in range(len(points)):
        out[n] = max(0.0, min((points[n] + shift[n & 1]) * factor, float(size[n & 1])))


def is_in_view(box: Box, size: tuple[int, int]) -> bool:
    left, top, width, height = box
    return -width * MOST_OUTSIDE <= left <= size[0] - (1 - MOST_OUTSIDE) * width and -height < top < size[1]
