"""The contours from frame to frame: predicted, fitted, confirmed, lost and born."""

import math
from itertools import islice
from typing import NamedTuple

import numpy as np

from tracker.arrays import Flags, Floats, Indices
from tracker.background.foreground import Foreground
from tracker.contours.model import Strokes
from tracker.results import Event
from tracker.strokes import cut_strokes
from tracker.tracking import births, fitting, lives, motion, regions, second_looks, things
from tracker.tracking.clutter import Clutter
from tracker.tracking.effort import effort_for
from tracker.tracking.figures import Figures
from tracker.tracking.identities import Identities
from tracker.tracking.scale import Scale
from tracker.tracking.settings import TrackingSettings
from tracker.tracking.shapes import boxes_of, size_of

LOST_AFTER = 0.25
SMALLEST_THING = 1.6
"""A speck with no known shape must grow to this many times the smallest size to get an id."""
CROWDED_EVERY = 60.0
COLOUR_MEMORY = 1.0
"""Seconds."""
MARGIN = 0.08
"""Round a box, in heights, within which the background isn't learned."""


class Census(NamedTuple):
    """The contours in one picture."""

    order: Indices
    """The living ones, from back to front."""
    serial: Indices
    id: Indices
    poses: Floats
    unseen_for: Floats
    fit: fitting.Fit
    occupied: Floats
    """The boxes in which the background must not be learned."""
    settled: Floats
    """The boxes of those who have been still for so long that they are background."""
    events: list[Event]


class Population:
    """Everyone who has a contour."""

    def __init__(self, settings: TrackingSettings, smallest: float) -> None:
        self._settings = settings
        self._smallest = smallest
        self._identities = Identities(settings)
        self._clutter = Clutter()
        self._figures = Figures.none()
        self._last_serial = 0
        self._time = self._reviewed_at = self._refitted_at = self._crowded_at = -math.inf

    def clear(self) -> None:
        self._figures = Figures.none()
        self._identities.forget_all()

    def advance(
        self, foreground: Foreground, scale: Scale | None, time: float, is_clear: bool, is_blind: bool
    ) -> Census:
        """Contours are born only if the picture `is_clear`, and none dies unseen while it `is_blind`."""
        if time - self._time > max(self._settings.forget_after, 2.0):
            self.clear()
        elapsed, self._time = max(0.0, min(time - self._time, 2.0)), time
        figures, effort = self._figures, effort_for(scale)

        strokes, sources = self._strokes(foreground, scale)
        motion.predict(figures, scale, self._settings.agility, elapsed)
        lost = time - elapsed - figures.seen_at > LOST_AFTER
        fit = fitting.fit(figures, foreground, strokes, sources, lost, effort)
        seen, alive = self._watch(fit, elapsed)
        view, looks = regions.View.of(foreground), regions.Looks(figures.occupancy, figures.colours)
        shown_for = np.where(seen, elapsed, 0.0)
        regions.remember(view, looks, figures.poses, fit.owners, fit.cover, shown_for, COLOUR_MEMORY)

        settled = time - figures.moved_at > self._settings.absorb_after
        alive = (alive | is_blind) & ~settled & things.follow(figures, foreground, fit.claims)
        newborn: list[Figures] = []
        if is_clear and time - self._reviewed_at >= effort.review_every:
            self._reviewed_at = time
            alive &= self._confirm(foreground, fit, seen, scale is not None)
            vehicles = births.are_vehicles(foreground, scale)
            if scale is not None:
                alive &= second_looks.gather_vehicles(figures, foreground, fit.claims, vehicles)
                is_due = time - self._refitted_at >= effort.second_look_every
                self._refitted_at = time if is_due else self._refitted_at
                second_looks.refit_people(figures, foreground, fit, scale, is_due | (figures.id == 0))
            room = max(self._settings.most_contours - len(figures), 0)
            newborn += islice(births.newborns(foreground, fit, vehicles, scale, self._smallest, time), room)

        census = self._census(fit, alive, settled)
        self._renew(alive, newborn)
        return census

    def _strokes(self, foreground: Foreground, scale: Scale | None) -> tuple[Strokes, Indices]:
        """Cut to the size of whoever is likely to be there. Specks and pinholes give none."""
        blobs = foreground.blobs
        sizes = size_of(blobs.widths, blobs.heights)
        if scale is not None:
            sizes = np.minimum(np.maximum(scale.heights_for(blobs.boxes), 0.4 * blobs.heights), 3 * sizes)
        sizes *= np.abs(blobs.areas) > np.maximum(0.004 * sizes**2, 0.04 * self._smallest**2)
        return cut_strokes(blobs, sizes, self._settings.stroke_length, foreground.mask.shape)

    def _watch(self, fit: fitting.Fit, elapsed: float) -> tuple[Flags, Flags]:
        """Who is seen, and who lives on. Those who go out of sight are remembered."""
        figures = self._figures
        seen, survives, changed = lives.watch(figures, fit, self._smallest, self._time, elapsed)
        if np.count_nonzero(changed):
            self._identities.found(figures.id[changed])
            # Whoever walks out of the picture is not looked for.
            self._identities.went_missing(figures[changed & ~seen & (fit.in_picture > 0.6)])
        return seen, survives

    def _confirm(self, foreground: Foreground, fit: fitting.Fit, seen: Flags, among_people: bool) -> Flags:
        """Give ids to those who have earned one. Returns all but those whose id a newcomer has taken over."""
        figures = self._figures
        moved, kept = lives.distances_moved(figures, among_people, self._smallest), np.ones_like(seen)
        if np.count_nonzero(figures.id) < len(figures):
            doubted = self._may_be_clutter()
            doubt = np.where(doubted, self._clutter.doubt(figures, self._time), 1.0) if doubted.any() else 1.0
            moved /= doubt
            due = (figures.id == 0) & seen & (figures.seen_for >= doubt * self._settings.confirm_after)
            due &= figures.is_person | (figures.sizes > SMALLEST_THING * self._smallest)
            for k in (due & ((moved > 1) | lives.are_standing(figures, fit))).nonzero()[0]:
                if not foreground.is_only_light(boxes_of(figures.state[k, :4])):
                    given = self._identities.name(figures[np.array([k])])
                    kept &= figures.id != given
                    figures.id[k] = given
        arrived = ((moved > 1) & (figures.id > 0)).nonzero()[0]
        figures.origin[arrived], figures.moved_at[arrived] = boxes_of(figures.state[arrived, :4]), self._time
        return kept

    def _may_be_clutter(self) -> Flags:
        """Any scrap can pass for a person who is only a few pixels tall."""
        figures = self._figures
        is_tall: Flags = figures.state[:, 3] > 2 * self._smallest
        return np.asarray((figures.id == 0) & ~(figures.is_person & is_tall))

    def _census(self, fit: fitting.Fit, alive: Flags, settled: Flags) -> Census:
        figures, events = self._figures, []
        if np.count_nonzero(figures.serial) < len(figures):
            for k in np.flatnonzero(figures.serial == 0):
                figures.serial[k] = self._last_serial = self._last_serial + 1
        if len(figures) >= self._settings.most_contours and self._time - self._crowded_at > CROWDED_EVERY:
            self._crowded_at = self._time
            events.append(Event("crowded", self._time, {"contours": len(figures)}))
        poses = figures.poses
        surroundings = boxes_of(poses, MARGIN)
        believed = (figures.id > 0) | (figures.is_person & (figures.seen_for < 2 * lives.STANDING_FOR))
        return Census(
            order=fit.order[alive[fit.order]][::-1],
            serial=figures.serial,
            id=figures.id.copy(),
            poses=poses,
            unseen_for=self._time - figures.seen_at,
            fit=fit,
            occupied=surroundings.compress(believed, axis=0),
            settled=surroundings.compress(settled, axis=0),
            events=events,
        )

    def _renew(self, alive: Flags, newborn: list[Figures]) -> None:
        if np.count_nonzero(alive) < len(alive):
            if (stillborn := ~alive & self._may_be_clutter()).any():
                self._clutter.note(self._figures[stillborn], self._time)
            self._figures = self._figures[alive]
        if newborn:
            self._figures = Figures.joined([self._figures, *newborn])
