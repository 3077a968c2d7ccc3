"""The life of the contours from frame to frame: fitted, confirmed, lost and born."""

from dataclasses import dataclass

import cv2
import numpy as np

from tracker._tune import T
from tracker.arrays import Flags, Floats, Indices
from tracker.background.subtraction import Foreground
from tracker.contours.model import Strokes
from tracker.strokes import cut_strokes
from tracker.tracking import births, motion, regions, things
from tracker.tracking.claims import Claims
from tracker.tracking.figures import Figures
from tracker.tracking.fitting import Fit, fit
from tracker.tracking.identities import Identities
from tracker.tracking.scale import Scale
from tracker.tracking.settings import TrackingSettings
from tracker.tracking.shapes import boxes_of, placed, size_of
from tracker.tracking.vacancies import best_vacancy, judge


@dataclass(frozen=True, slots=True)
class Census:
    """The contours in one picture, from back to front."""

    serial: Indices
    id: Indices
    poses: Floats
    rings: Floats
    visible: Floats
    """The share of each that is seen."""
    unseen_for: Floats
    in_picture: Floats


class Population:
    def __init__(self, settings: TrackingSettings, smallest: float) -> None:
        self._settings = settings
        self._smallest = smallest
        self._identities = Identities(settings)
        self._last_serial = 0
        self._reconsidered_at = -np.inf
        self.figures = Figures.none()
        self.scale: Scale | None = None

    def clear(self) -> None:
        self.figures = Figures.none()
        self._identities.forget_all()

    def strokes_of(self, foreground: Foreground) -> tuple[Strokes, Indices]:
        blobs = foreground.blobs
        left, top, right, bottom = blobs.boxes.T
        sizes = size_of(right - left, bottom - top)
        if self.scale is not None:
            likely = self.scale.height_at((left + right) / 2, bottom)
            sizes = np.clip(likely, 0.4 * (bottom - top), 3 * sizes)
        sizes = sizes * (np.abs(blobs.areas) > np.maximum(0.004 * sizes**2, 0.04 * self._smallest**2))
        return cut_strokes(
            blobs, sizes, self._settings.stroke_length, T.get("od", 0.3), foreground.mask.shape
        )

    def advance(self, foreground: Foreground, time: float, elapsed: float) -> Census:
        figures = self.figures
        view = regions.View(*foreground.picture, foreground.mask)
        strokes, sources = self.strokes_of(foreground)
        motion.predict(figures, self.scale, self._settings.agility, elapsed)
        found = fit(
            figures, view, strokes, self._settings, figures.seen_at < time - elapsed - T.get("back", 0.25)
        )
        self.debug = strokes, found
        claims = Claims.of(found.pairs, sources, len(foreground.blobs.areas))
        seen = self._note_sightings(found, claims, time, elapsed)
        looks = regions.Looks(figures.occupancy, figures.colours)
        regions.remember(
            view, looks, figures.poses, found.owners, found.cover, seen * max(elapsed, 1e-3), T.get("cm", 1.0)
        )
        things.follow(figures, foreground, claims)
        alive = self._survivors(found, seen, time) & self._confirm(found, seen, time)
        if self.scale is not None:
            self._reconsider(foreground, found, claims, alive, self.scale, time)

        order = found.order[::-1][alive[found.order[::-1]]]
        census = Census(
            figures.serial[order],
            figures.id[order],
            figures.poses[order],
            placed(figures.outline, figures.poses)[order],
            found.filled[order],
            time - figures.seen_at[order],
            found.in_picture[order],
        )
        self.figures = figures if alive.all() else figures[alive]
        room = self._settings.most_contours - len(self.figures)
        for newborn in births.give_birth(
            foreground, strokes, claims, found.cover, self.scale, self._smallest, room, time
        ):
            self._last_serial += 1
            newborn.serial[:] = self._last_serial
            self.figures += newborn
        return census

    def occupied(self) -> Floats:
        """The boxes in which the background must not be learned."""
        figures = self.figures
        return boxes_of(figures.poses[(figures.id > 0) | figures.is_person], T.get("prot", 0.08))

    def _note_sightings(self, found: Fit, claims: Claims, time: float, elapsed: float) -> Flags:
        figures = self.figures
        seen = (found.filled > T.get("sn", 0.25)) & (found.filled > T.get("sr", 0.45) * found.in_sight)
        seen |= (figures.id > 0) & (found.its_own > T.get("so", 0.15)) & (found.filled > T.get("sr2", 0.2) * found.in_sight)
        seen &= (figures.id > 0) | (found.its_own > T.get("own", 0.25))
        was_seen = figures.seen_at >= time - elapsed - 1e-9
        if (vanished := was_seen & ~seen & (figures.id > 0) & (found.in_picture > 0.6)).any():
            self._identities.went_missing(figures[vanished])
        if (returned := ~was_seen & seen & (figures.id > 0)).any():
            self._identities.found(figures[returned])
        figures.seen_at[seen] = time
        figures.seen_for += seen * elapsed
        figures.alone_for += claims.alone * elapsed
        return seen

    def _survivors(self, found: Fit, seen: Flags, time: float) -> Flags:
        figures = self.figures
        hidden = found.in_sight < 0.6 * found.in_picture
        patience = np.where(figures.id > 0, np.where(hidden, T.get("ph", 2.0), T.get("pv", 0.8)), 0.1)
        alive = (time - figures.seen_at <= patience) & (found.in_picture > T.get("exit", 0.25))
        return np.asarray(alive & (time - figures.moved_at < self._settings.absorb_after))

    def _confirm(self, found: Fit, seen: Flags, time: float) -> Flags:
        """Give ids to those who have been seen to move. Returns who is not replaced by a newcomer with its id."""
        figures = self.figures
        boxes = boxes_of(figures.poses)
        shift = boxes - figures.origin
        # Both sides must go the same way: a patch that only grows or shrinks has not moved.
        together = np.where(
            shift[:, :2] * shift[:, 2:] > 0, np.minimum(abs(shift[:, :2]), abs(shift[:, 2:])), 0
        )
        far = np.where(figures.is_person | (figures.id > 0) | (self.scale is None), T.get("mv", 0.12), T.get("mvt", 1.0))
        moved = together.max(axis=1) > np.maximum(far * figures.sizes, 0.3 * self._smallest)
        standing = figures.is_person & (figures.seen_for > T.get("stand", 1.5)) & (found.its_own > 0.7)
        ready = (
            (figures.id == 0) & seen & (figures.seen_for >= self._settings.confirm_after) & (moved | standing)
        )
        kept = np.ones(len(figures), np.bool_)
        for k in np.flatnonzero(ready):
            given = self._identities.name(figures[np.array([k])], time)
            kept &= figures.id != given
            figures.id[k] = given
        moved &= figures.id > 0
        figures.origin[moved], figures.moved_at[moved] = boxes[moved], time
        return kept

    def _reconsider(self, foreground: Foreground, found: Fit, claims: Claims, alive: Flags, scale: Scale, time: float) -> None:
        """A thing that turns out to hold a person becomes one, and a person who fits badly is fitted afresh."""
        figures = self.figures
        if time - self._reconsidered_at < T.get("rec", 0.15):
            return
        self._reconsidered_at = time
        loose = np.bincount(claims.sources, claims.unexplained, claims.holds.shape[1])
        doubtful = ~figures.is_person | (found.filled < T.get("df", 0.75) * found.in_sight) | (claims.holds @ loose > 4)
        for k in np.flatnonzero(doubtful & alive & (found.filled > 0.2)).tolist():
            is_person = figures.is_person[k]
            if not is_person and any(births.is_vehicle(foreground, blob, scale) for blob in np.flatnonzero(claims.holds[k]).tolist()):
                continue
            others = (found.cover > (found.owners == k + 1)).view(np.uint8)
            pose = figures.poses[k]
            box = boxes_of(pose)
            if is_person:
                box += (0.2 * pose[2], 0, -0.2 * pose[2], T.get("ext2", 0.6) * pose[3])
            vacancy = best_vacancy(foreground.mask, others, scale, box)
            if vacancy is None or not births.is_person(vacancy):
                continue
            if is_person:
                now = judge(foreground.mask, others, scale, pose)
                change = abs(np.log(vacancy.pose[3] / pose[3]))
                if change < T.get("chg", 0.15) or vacancy.gain - now.gain < T.get("marg", 0.25) * max(vacancy.pose[3], pose[3]) ** 2:
                    continue
            births.make_person(figures, k, scale)
            figures.state[k, :4] = vacancy.pose
            figures.state[k, 5] = 0
            figures.colours[k] = 0
            cv2.fillPoly(found.cover, [placed(figures.shape[k : k + 1] * (1.2, 1), figures.poses[k : k + 1])[0].astype(np.int32)], 1)
