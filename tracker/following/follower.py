"""One contour that is started by hand. The run's own tracks stand round it, to hide it and to compete."""

import cv2
import numpy as np
from msgspec.structs import replace

from tracker.arrays import Floats, Ring
from tracker.background.foreground import Foreground
from tracker.boxes import intersections
from tracker.following.stage import Shot, Stage
from tracker.level_set.from_box import outline_box
from tracker.proposals.model import PERSON, VEHICLE, label_of
from tracker.proposals.proposer import Proposer
from tracker.results import Track
from tracker.shapes import boxes_of, evenly_spaced, poses_of, unplaced
from tracker.tracking import association, camouflage, motion, regions, reshaping
from tracker.tracking.contour_tracker import LONGEST_STEP, LOST_AFTER, Estimate, Step
from tracker.tracking.fit import Fit, fit_contours
from tracker.tracking.sightings import Outliner, Sighting
from tracker.tracking.state import Contours
from tracker.tracking.support import Support

NEARBY = 0.6
"""In its heights: tracks and blobs further than this from the contour have no bearing on it."""
PINNED = 0.01
"""The deviation of a pose that is given, in its size."""
STEADINESS = 0.7
"""Of the tracker's agility. With nobody to take over from it, a contour that strays costs more."""
COLOUR_MEMORY, FIRST_LOOK = 3.0, 0.3
"""Seconds: over which its colours are averaged, and for which the first shot counts."""
LIKE_ITSELF = 0.65
"""The share of a camouflaged contour that must have its remembered colours."""
IN_SIGHT = 0.5
"""Only a contour of which this much is in sight can be told to lack foreground."""
STANDING = 0.3
"""Sizes a second. Someone faster who lacks foreground is hidden, and would be left on a patch of ground."""
BY_COLOURS = 0.65
"""What is left of its confidence while camouflaged, since a patch of ground would match itself as well."""
WHOLE = 0.85
"""An outline that spans this share of its box's height is taken for the shape of the whole."""

_OURS = np.array([0])


class Follower:
    """Made from the first shot, and given each further one. The shots must not hold its own track."""

    def __init__(self, stage: Stage, shot: Shot, start: Track) -> None:
        self._stage, self._time = stage, shot.time
        self._proposer = Proposer(stage.smallest)
        self._outliner = Outliner(stage.settings, stage.canvas)
        # For the box that is given, and for someone who has no foreground.
        self._level_set = Outliner(replace(stage.settings, refine="particles"), stage.canvas)
        stage.start(shot, np.vstack([shot.boxes, start.box]))
        foreground = stage.subtract(shot)
        self._contour = contour = _contours_in(stage.working(np.array([start.box])), shot.time)
        # It is never nameless, for such a contour yields to all others.
        contour.label_odds[0, PERSON if label_of(start.label) == PERSON else VEHICLE] = 1
        if camouflage.are_bare(contour.boxes, foreground)[0]:
            stage.paint_out(outline_box(foreground.picture, contour.boxes[0]))
            foreground = stage.subtract(shot)
        self._take_shape(start, foreground)
        x, feet, width, height = contour.poses[0].tolist()
        plane = stage.scale.plane * height / max(float(stage.scale.plane @ (x, feet, 1)), 1)
        self._scale = stage.scale._replace(plane=plane, aspect=(stage.scale.aspect * width / height) ** 0.5)

        seen = self._step(shot, foreground, FIRST_LOOK, is_given=True)
        outline = start.outline or seen.track.outline
        track = replace(start, outline=outline, state="observed")
        self.first = replace(seen, track=track, support=1.0)
        """In the shot that it was started in."""
        motion.start(self._contour)

    def update(self, shot: Shot) -> Sighting:
        elapsed = min(shot.time - self._time, LONGEST_STEP)
        motion.predict(
            self._contour, self._scale, STEADINESS * self._stage.settings.tracking.agility, elapsed
        )
        return self._step(shot, self._stage.subtract(shot), elapsed, is_given=False)

    def _take_shape(self, start: Track, foreground: Foreground) -> None:
        contour = self._contour
        is_bare = camouflage.are_bare(contour.boxes, foreground)
        if is_bare[0] or not contour.is_upright[0]:
            camouflage.take_up(contour, _OURS, foreground)
            contour.is_camouflaged[:] = is_bare
        if start.outline:
            ring = _largest(start.outline) / self._stage.canvas.factor - self._stage.shift
            if np.ptp(ring[:, 1]) > WHOLE * contour.poses[0, 3]:
                contour.shape[:] = contour.outline[:] = unplaced(evenly_spaced(ring[None]), contour.poses)

    def _step(self, shot: Shot, foreground: Foreground, elapsed: float, *, is_given: bool) -> Sighting:
        stage, known, time = self._stage, self._stage.working(shot.boxes), shot.time
        is_near = intersections(boxes_of(self._contour.poses, NEARBY), known)[0] > 0
        contours = Contours.joined([self._contour, _contours_in(known[is_near], time)])
        is_lost = self._time - contours.seen_at > LOST_AFTER
        fit = fit_contours(
            contours, foreground, is_lost, stage.settings.tracking.stroke_length, stage.smallest
        )
        # The user has said that there is someone, however small.
        support = Support.of(contours, fit, min(stage.smallest, contours.sizes[0] / 3), time)
        was_camouflaged, is_itself = contours.is_camouflaged[0], fit.filled[0] > LIKE_ITSELF * fit.in_sight[0]
        support.seen[0] = is_given or (support.seen[0] and (is_itself or not was_camouflaged))
        contours.seen_at[support.seen] = self._time = time
        step = Step(foreground, fit, support, _remember(contours, foreground, fit, elapsed * support.seen[0]))
        self._weigh_camouflage(contours, fit, is_itself)
        if not (is_given or was_camouflaged) and self._proposer.is_due(time):
            self._correct_by_finder(contours, foreground, fit)
        self._contour = contours[_OURS]
        with stage.sparing(self._contour.boxes):
            stage.learn(foreground, np.vstack([known, self._contour.boxes]), time)

        order = fit.order[::-1]
        outliner = self._level_set if is_given or was_camouflaged else self._outliner
        sightings = outliner.sightings(
            Estimate(contours, order, step, known[:0], known[:0], []), stage.shift, time
        )
        ours = sightings[int(order.argmin())]
        confidence = ours.track.confidence * (BY_COLOURS if was_camouflaged else 1)
        return replace(ours, track=replace(ours.track, confidence=confidence))

    def _weigh_camouflage(self, contours: Contours, fit: Fit, is_itself: bool) -> None:
        """Where foreground fails, try its colours: it may have come to where it stands in the background."""
        camouflage.drop(contours, fit.showing)
        if contours.is_camouflaged[0]:
            contours.is_camouflaged[0] = is_itself
        elif fit.in_sight[0] > IN_SIGHT and np.hypot(*contours.velocities[0]) < STANDING * contours.sizes[0]:
            contours.is_camouflaged[0] = fit.filled[0] < camouflage.UNFILLED * fit.in_sight[0]

    def _correct_by_finder(self, contours: Contours, foreground: Foreground, fit: Fit) -> None:
        is_near = intersections(boxes_of(contours.poses[:1], NEARBY / 3), foreground.blobs.boxes)[0] > 0
        proposals = self._stage.scale.weigh(self._proposer.propose(foreground, is_near, self._time))
        matched, chosen = association.match(contours, proposals, foreground.mask.shape)
        agreeing = proposals.take(chosen[matched == 0])
        if (agreeing.labels == contours.labels[0]).any():
            motion.correct_by_proposals(contours, _OURS, agreeing, fit.clearness[:1])


def _remember(contours: Contours, foreground: Foreground, fit: Fit, seconds: float) -> Floats:
    """Take in the first contour's colours. Returns what each shows of its bands."""
    shown_for, bands = np.zeros(len(contours)), np.zeros(contours.appearance.shape)
    shown_for[0] = seconds
    view, looks = regions.View.of(foreground), regions.Looks.of(contours)
    regions.remember(view, looks, contours.poses, fit.owners, fit.cover, shown_for, COLOUR_MEMORY, bands)
    return bands


def _contours_in(boxes: Floats, time: float) -> Contours:
    """Confirmed people, who are known to be just there."""
    contours = Contours.at(poses_of(boxes), time)
    contours.id[:] = 1
    reshaping.set_silhouettes(contours, contours.id > 0)
    contours.covariance = (PINNED * contours.sizes[:, None, None]) ** 2 * np.eye(6)
    return contours


def _largest(outline: tuple[Ring, ...]) -> Ring:
    """Clockwise, as contours run."""
    areas = [cv2.contourArea(ring.astype(np.float32), oriented=True) for ring in outline]
    largest = int(np.abs(areas).argmax())
    return outline[largest][:: 1 if areas[largest] > 0 else -1]
