"""Run folders with known answers: each person is a coloured box that moves at a steady pace."""

from fractions import Fraction

import av
import numpy as np
from click.testing import CliRunner

from pipelines.cli import main
from pipelines.config.video import VideoSettings
from pipelines.drawing.writer import VideoShape, VideoWriter
from pipelines.footage.picture import Conformer, Picture
from pipelines.formats.manifest import Manifest, Source
from pipelines.formats.writer import RunWriter
from tracker.results import Moment, Track

SIZE = (320, 240)
SCENE = {
    "lines": {"door": [[160, 0], [160, 240]]},
    "zones": {"till": [[200, 60], [280, 60], [280, 240], [200, 240]]},
}
WALKS = {
    1: ((0, 20, 120), (7, 300, 120)),
    2: ((3, 300, 200), (10, 20, 200)),
    3: ((8.2, 40, 90), (9.4, 60, 90)),
}
"""Time, x and y of the feet, at the start and at the end."""
COATS = {1: (0, 0, 255), 2: (0, 255, 0), 3: (255, 0, 0)}


def tracks_at(time, walks):
    for id, ((began, *start), (ended, *end)) in walks.items():
        if began <= time <= ended:
            x, y = np.add(start, np.subtract(end, start) * (time - began) / (ended - began))
            ring = np.array([[x - 10, y - 50], [x + 10, y - 50], [x + 10, y], [x - 10, y]])
            yield Track(id, (x - 10, y - 50, 20, 50), (ring,), 0.9)


def make_run(folder, walks=WALKS, frames=range(120), video="annotated.mp4", speed="ultrafast", **manifest):
    """Ten frames a second. The pictures go in the run's own video, in its "source", or nowhere."""
    moments = [Moment(frame / 10, tuple(tracks_at(frame / 10, walks))) for frame in frames]
    film = folder.with_name(f"{folder.name}.mp4")
    folder.parent.mkdir(parents=True, exist_ok=True)
    if video:
        _film(film, moments, speed)
    sources = (Source.of(film),) if video == "source" else (Source("/private/hall.mp4"),)
    with RunWriter(
        folder, Manifest(**{"sources": sources, "size": SIZE, **manifest}), videos=["annotated.mp4"]
    ) as run:
        for moment in moments:
            run.write(moment)
        if video == "annotated.mp4":
            film.replace(folder / video)
        run.finish()
    return folder


def report(folder, *arguments, status=0):
    result = CliRunner().invoke(main, ["report", str(folder), *arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def _film(path, moments, speed):
    conform = Conformer("test")
    with VideoWriter(path, VideoShape(SIZE, Fraction(10)), VideoSettings(speed=speed)) as writer:
        for moment in moments:
            image = np.full((*SIZE[::-1], 3), 128, np.uint8)
            for track in moment.tracks:
                left, top, width, height = map(round, track.box)
                image[top : top + height, left : left + width] = COATS[track.id]
            writer.write(Picture(conform(av.VideoFrame.from_ndarray(image, "bgr24")), moment.time))
