"""Whether the camera still shows the view that was learned."""

import math

from tracker.arrays import Bytes
from tracker.background.gaussian import Gaussians
from tracker.background.shake import Landmarks
from tracker.results import Event

LOST_FOR = 0.6
"""Seconds without the old view before a new one is taken: a lorry or a hand may hide it for a moment."""
RESTLESS = 8.0
"""A second new view within this many seconds means that the camera is moving."""
SETTLED = 2.0
LANDMARK_LIFE = 10.0


class Camera:
    """Follows shake, and reports a new view, a moving camera and its coming to rest."""

    def __init__(self) -> None:
        self.shift = (0, 0)
        self.moving = False
        self._landmarks: Landmarks | None = None
        self._lost_since: float | None = None
        self._changed_at = self._stirred_at = -math.inf

    @property
    def is_fixed(self) -> bool:
        return not self.moving and self._lost_since is None

    def anchor(self, model: Gaussians, time: float) -> None:
        self._landmarks = Landmarks(model.luma, bool(self._landmarks and self._landmarks.trusted))
        self._anchored_at = time

    def follow(self, luma: Bytes, model: Gaussians, pace: Bytes, time: float) -> tuple[bool, list[Event]]:
        """Update `shift`. Returns whether the scene must be learned anew, and what happened."""
        shift = self._landmarks.locate(luma, self.shift, pace) if self._landmarks else self.shift
        if shift is None or (self.moving and max(map(abs, shift)) > 1):
            self._stirred_at = time
            if self._lost_since is None:
                self._lost_since = time
            if self.moving or time - self._lost_since >= LOST_FOR:
                return True, self._take_new_view(time)
            return False, []
        self.shift, self._lost_since = shift, None
        if time - self._anchored_at > LANDMARK_LIFE:
            self.anchor(model, time)
        if self.moving and time - self._stirred_at >= SETTLED:
            self.moving = False
            return False, [Event("camera_steady", time)]
        return False, []

    def _take_new_view(self, time: float) -> list[Event]:
        was_moving = self.moving
        self.moving = was_moving or time - self._changed_at < RESTLESS
        self.shift, self._lost_since, self._changed_at = (0, 0), None, time
        return [] if was_moving else [Event("camera_moving" if self.moving else "scene_changed", time)]
