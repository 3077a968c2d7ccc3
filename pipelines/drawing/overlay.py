"""What is drawn over the tracks: outlines, labels and trails. People have a colour each; the rest none."""

from collections.abc import Sequence

import numpy as np

from pipelines.config.video import VideoSettings
from pipelines.drawing.canvas import Canvas, Points
from pipelines.drawing.colours import Colour, colour_of
from pipelines.drawing.fonts import font_for
from pipelines.drawing.scene_layer import SceneLayer
from pipelines.footage.picture import Picture, Size
from tracker.analytics.counter import Counter
from tracker.analytics.counts import Counts
from tracker.analytics.labels import PERSON
from tracker.results import Track

TRAIL_POINTS = 15
"""A trail has about this many, at any frame rate."""
LIGHT: Colour = (240, 240, 240)
DARK: Colour = (40, 44, 52)
"""What is not a person has a light line on a dark one, which shows on a car of any shade."""


class Overlay:
    """Draws on one picture after another, and remembers only the trails of those in view."""

    def __init__(
        self,
        size: Size,
        settings: VideoSettings,
        counter: Counter | None = None,
    ) -> None:
        """The lines and zones are `counter`'s."""
        self._canvas = Canvas(size)
        self._layers = frozenset(settings.layers)
        self._trail_seconds = settings.trail
        self._scene = SceneLayer(counter, size) if counter and "scene" in self._layers else None
        self._trails: dict[int, tuple[list[float], list[float]]] = {}
        """The times, and x and y in turn."""

    def draw(self, picture: Picture, tracks: Sequence[Track], counts: Counts | None = None) -> None:
        """Change the picture's pixels. The tracks are ordered back to front."""
        self._trails = {track.id: self._trails.get(track.id) or ([], []) for track in tracks}
        if not (tracks or self._scene):
            return
        with self._canvas.on(picture):
            if self._scene and counts is not None:
                self._scene.draw(self._canvas, counts)
            if "trails" in self._layers:
                for track in tracks:
                    self._draw_trail(track, picture.time)
            for track in tracks:
                self._draw_track(track)

    def _draw_trail(self, track: Track, time: float) -> None:
        times, places = self._trails[track.id]
        while times and times[0] < time - self._trail_seconds:
            del times[0], places[:2]
        places.extend(track.feet)
        if times:
            self._line(track, np.array(places).reshape(-1, 2), closed=False, weight=0.8, opacity=0.7)
        if not times or time - times[-1] >= 0.9 * self._trail_seconds / TRAIL_POINTS:
            times.append(time)
        else:
            del places[-2:]

    def _draw_track(self, track: Track) -> None:
        canvas, is_person = self._canvas, track.label == PERSON
        colour = colour_of(track.id) if is_person else DARK
        left, top, width, height = track.box
        right, bottom = left + width, top + height
        opacity = 1.0 if track.state == "observed" else 0.6
        if "fill" in self._layers:
            canvas.tint(track.outline, colour, 0.5)
        if "boxes" in self._layers:
            corners = (left, top), (right, top), (right, bottom), (left, bottom)
            self._line(track, corners, closed=True, weight=0.7, opacity=opacity)
        if "outlines" in self._layers:
            for ring in track.outline:
                self._line(track, ring, closed=True, weight=1, opacity=opacity)
        if "labels" in self._layers:
            text = f"{track.id}" if is_person or not font_for(track.label) else f"{track.id} {track.label}"
            canvas.label(text, left + width / 2, top - 2 * canvas.line_width, colour)

    def _line(self, track: Track, points: Points, *, closed: bool, weight: float, opacity: float) -> None:
        strokes = [(colour_of(track.id), 1.0)] if track.label == PERSON else [(DARK, 1.9), (LIGHT, 0.8)]
        for colour, width in strokes:
            self._canvas.line(points, colour, closed=closed, weight=width * weight, opacity=opacity)
