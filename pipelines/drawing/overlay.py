"""What is drawn over the people: outlines, labels and trails, in a steady colour for each id."""

from collections.abc import Mapping, Sequence

import numpy as np

from pipelines.config.video import VideoSettings
from pipelines.drawing.canvas import Canvas
from pipelines.drawing.colours import colour_of
from pipelines.drawing.scene_layer import SceneLayer
from pipelines.footage.picture import Picture, Size
from tracker.analytics.counter import Counter, Counts
from tracker.results import Track

TRAIL_POINTS = 15
"""A trail has about this many, at any frame rate."""


class Overlay:
    """Draws on one picture after another, and remembers only the trails of those in view."""

    def __init__(
        self,
        size: Size,
        settings: VideoSettings,
        counter: Counter | None = None,
        names: Mapping[int, str] | None = None,
    ) -> None:
        """The lines and zones are `counter`'s. `names` are shown beside the ids that have one."""
        self._canvas = Canvas(size)
        self._layers = frozenset(settings.layers)
        self._trail_seconds = settings.trail
        self._scene = SceneLayer(counter, size) if counter and "scene" in self._layers else None
        self._names = names or {}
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
                self._draw_person(track)

    def _draw_trail(self, track: Track, time: float) -> None:
        times, places = self._trails[track.id]
        while times and times[0] < time - self._trail_seconds:
            del times[0], places[:2]
        places.extend(track.feet)
        if times:
            self._canvas.line(np.array(places).reshape(-1, 2), colour_of(track.id), weight=0.8, opacity=0.7)
        if not times or time - times[-1] >= 0.9 * self._trail_seconds / TRAIL_POINTS:
            times.append(time)
        else:
            del places[-2:]

    def _draw_person(self, track: Track) -> None:
        canvas, colour = self._canvas, colour_of(track.id)
        left, top, width, height = track.box
        right, bottom = left + width, top + height
        opacity = 1.0 if track.state == "observed" else 0.6
        if "fill" in self._layers:
            canvas.tint(track.outline, colour, 0.5)
        if "boxes" in self._layers:
            corners = (left, top), (right, top), (right, bottom), (left, bottom)
            canvas.line(corners, colour, closed=True, weight=0.7, opacity=opacity)
        if "outlines" in self._layers:
            for ring in track.outline:
                canvas.line(ring, colour, closed=True, opacity=opacity)
        if "labels" in self._layers:
            text = f"{track.id} {self._names.get(track.id, '')}"
            canvas.label(text, left + width / 2, top - 2 * canvas.line_width, colour)
