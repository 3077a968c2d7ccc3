"""The contours from frame to frame: `follow` each picture, `weigh` any proposals, and `conclude`."""

import math
from typing import NamedTuple

import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.background.foreground import Foreground
from tracker.boxes import areas, intersections
from tracker.proposals.given import Look
from tracker.proposals.model import PERSON, Proposals
from tracker.results import Event
from tracker.scale.prior import Scale
from tracker.shapes import boxes_of
from tracker.tracking import association, camouflage, detected, lifecycle, motion, regions, reshaping
from tracker.tracking.fit import Fit, fit_contours
from tracker.tracking.identity import Identities
from tracker.tracking.initiator import Initiator
from tracker.tracking.recall import Recall
from tracker.tracking.settings import TrackingSettings
from tracker.tracking.state import Contours
from tracker.tracking.support import Support

# Seconds.
LONGEST_STEP = 2.0
LOST_AFTER = 0.25
SURE_FOR = 0.7
COLOUR_MEMORY, APPEARANCE_MEMORY = 1.0, 3.0

LEAVING, GONE = 0.6, 0.2
"""Shares of a contour that are in the picture."""
MARGIN = 0.08
"""Round a box, in heights, within which foreground is taken for the contour's own."""
ACCOUNTED_FOR = 0.9
"""The share of a blob's box that sure contours must cover for it to need no look."""


class Step(NamedTuple):
    """What one picture shows of each contour."""

    foreground: Foreground
    fit: Fit
    support: Support
    bands: Floats
    """What each shows of its `appearance`."""


class Estimate(NamedTuple):
    """The contours in one picture."""

    contours: Contours
    order: Indices
    """The living ones, from back to front."""
    step: Step
    occupied: Floats
    """The boxes in which the background must not be learned."""
    settled: Floats
    """The boxes of those who have been still for so long that they are background."""
    events: list[Event]


class ContourTracker:
    def __init__(self, settings: TrackingSettings, smallest: float) -> None:
        self._settings = settings
        self._smallest = smallest
        self._identities = Identities(settings.forget_after)
        self._initiator = Initiator(settings.most_contours)
        self._recall = Recall()
        self._contours = Contours.none()
        self._time = self._searched_at = -math.inf

    def clear(self) -> None:
        self._contours = Contours.none()
        self._initiator.take_newborn()
        self._identities.forget_all()

    def follow(self, foreground: Foreground, scale: Scale, time: float, is_blind: bool) -> Step:
        """Carry the contours to a new picture. None loses anything for not showing while it `is_blind`."""
        if newborn := self._initiator.take_newborn():
            self._contours = Contours.joined([self._contours, *newborn])
        if time - self._time > max(self._settings.forget_after, LONGEST_STEP):
            self.clear()
        contours, before, self._time = self._contours, self._time, time
        elapsed = min(time - before, LONGEST_STEP)
        motion.predict(contours, scale, self._settings.agility, elapsed)
        is_lost = before - contours.seen_at > LOST_AFTER
        fit = fit_contours(contours, foreground, is_lost, self._settings.stroke_length, self._smallest)
        support = Support.of(contours, fit, self._smallest, time)
        lifecycle.add_support(contours, fit, support, 0.0 if is_blind else elapsed)
        camouflage.drop(contours, fit.showing)
        self._note_whereabouts(fit, support, was_seen=contours.seen_at == before)
        return Step(foreground, fit, support, self._remember(foreground, fit, support.seen, elapsed))

    def blobs_in_doubt(self, step: Step) -> Flags:
        """Those that are worth a look: all but the ones that sure contours fill, and that had one lately."""
        contours, blobs = self._contours, step.foreground.blobs
        is_sure = lifecycle.are_sure(contours, step.support) & (self._time - contours.looked_at < SURE_FOR)
        covered = is_sure @ intersections(boxes_of(contours.poses, MARGIN), blobs.boxes)
        is_contested = step.fit.claims.holds[~is_sure].any(axis=0)
        return np.asarray(is_contested | (covered < ACCOUNTED_FOR * areas(blobs.boxes)))

    def weigh(self, step: Step, proposals: Proposals, blobs: Flags) -> Floats:
        """Let the proposals for these `blobs` add to the contours' scores, correct them, and start new ones.

        Returns the boxes that were proposed for confirmed people.
        """
        contours, was_upright = self._contours, self._contours.is_upright
        matched, chosen = association.match(contours, proposals, step.foreground.mask.shape)
        agreeing, had_look = proposals.take(chosen), ~step.fit.claims.holds[:, ~blobs].any(axis=1)
        interval = had_look * (self._time - contours.looked_at)
        contours.looked_at[had_look] = self._time
        lifecycle.add_proposals(contours, step.fit, step.support, agreeing, matched, interval)
        reshaping.add_aspects(contours, matched, agreeing.boxes)
        reshaping.set_silhouettes(contours, contours.is_upright & ~was_upright)
        is_alike = contours.labels[matched] == agreeing.labels
        matched, agreeing = matched[is_alike], agreeing.take(is_alike)
        motion.correct_by_proposals(contours, matched, agreeing, step.fit.clearness[matched])

        unmatched = proposals.take(np.delete(np.arange(len(proposals.scores)), chosen))
        self._initiator.initiate(contours, unmatched, step.foreground, self._time)
        is_known = (agreeing.labels == PERSON) & (agreeing.scores > 0) & (contours.id[matched] > 0)
        return agreeing.boxes.compress(is_known, axis=0)

    def weigh_detections(self, step: Step, look: Look) -> None:
        """Likewise for a look by the user's detector, which may find people who have no foreground."""
        contours, was_upright, foreground = self._contours, self._contours.is_upright, step.foreground
        weight = min(abs(look.time - self._searched_at) / detected.FULL_LOOK, 1.0)
        age, self._searched_at = self._time - look.time, look.time
        matched, chosen = association.match(contours, look.proposals, foreground.mask.shape, age)
        agreeing = look.take(chosen)
        detected.add_misses(contours, step.fit, agreeing, matched, weight, self._recall)
        detected.add_hits(contours, agreeing, matched, weight)
        detected.correct(contours, step.fit, agreeing, matched, foreground, age)
        reshaping.set_silhouettes(contours, contours.is_upright & ~was_upright)

        unmatched = look.take(np.delete(np.arange(len(look.names)), chosen))
        unmatched = unmatched.take(detected.are_worth_a_contour(unmatched, foreground))
        if born := self._initiator.initiate(contours, unmatched.proposals, foreground, self._time):
            detected.start(born[0], unmatched.take(born[1]), foreground)

    def conclude(self, step: Step) -> Estimate:
        """Confirm the contours whose existence has risen far enough, and drop those whose has fallen."""
        contours, fit, events = self._contours, step.fit, self._initiator.take_events()
        settled = (
            self._time - np.maximum(contours.moved_at, contours.detected_at) > self._settings.absorb_after
        )
        alive = lifecycle.are_alive(contours) & (fit.in_picture > GONE) & ~settled
        alive &= self._confirm(alive & (step.support.seen | (contours.detected_at > -np.inf)))
        self._contours = contours if alive.all() else contours[alive]

        surroundings = boxes_of(contours.poses, MARGIN)
        believed = (contours.id > 0) | (contours.is_upright & (step.support.share > lifecycle.WELL_SUPPORTED))
        order = fit.order[alive[fit.order]][::-1]
        return Estimate(contours, order, step, surroundings[believed], surroundings[settled], events)

    def _note_whereabouts(self, fit: Fit, support: Support, was_seen: Flags) -> None:
        contours, seen, moved = self._contours, support.seen, support.has_moved
        contours.seen_at[seen] = contours.moved_at[moved] = self._time
        contours.anchor[moved] = contours.boxes[moved]
        if (changed := (contours.id > 0) & (seen != was_seen)).any():
            self._identities.found(contours.id[changed])
            self._identities.went_missing(contours[changed & ~seen & (fit.in_picture > LEAVING)])

    def _remember(self, foreground: Foreground, fit: Fit, seen: Flags, elapsed: float) -> Floats:
        """Take in the colours and shapes of those who are seen. Returns what they show of their bands."""
        contours, shown_for = self._contours, np.where(seen, elapsed, 0.0)
        view, looks = regions.View.of(foreground), regions.Looks.of(contours)
        bands = np.zeros(contours.appearance.shape)
        regions.remember(view, looks, contours.poses, fit.owners, fit.cover, shown_for, COLOUR_MEMORY, bands)
        contours.appearance += (bands - contours.appearance / APPEARANCE_MEMORY) * shown_for[:, None, None]
        is_shapeless = ~(contours.is_upright | contours.is_camouflaged)
        reshaping.set_from_blobs(contours, seen & fit.claims.alone & is_shapeless, foreground, fit.claims)
        return bands

    def _confirm(self, is_known: Flags) -> Flags:
        """Give ids to those who have earned one. Returns all but those whose id a newcomer has taken over."""
        contours, kept = self._contours, np.ones_like(is_known)
        is_due = (contours.id == 0) & is_known & (contours.existence > lifecycle.CONFIRMED)
        for k in (is_due & (self._time - contours.born_at >= self._settings.confirm_after)).nonzero()[0]:
            given = self._identities.assign(contours[k[None]])
            kept &= contours.id != given
            contours.id[k] = given
        return kept
