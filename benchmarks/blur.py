"""Whether `render --blur` leaves a head sharp, and the empty scene too: python -m benchmarks.blur"""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import av
import click
import cv2
import numpy as np

from benchmarks.clips import transcode
from benchmarks.data import MissingError
from benchmarks.sequences import sequence, sequences
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK, measure, run
from pipelines.footage.picture import planes
from pipelines.formats.corrections import Delete
from pipelines.formats.reader import open_run

SHARP = 0.25
"""A head is sharp if more than this share of its fine detail survives."""
HEAD = 1 / 6
"""Of a labelled box's height. The head is taken to be in the middle two thirds of its width."""


@dataclass(frozen=True)
class Clip:
    name: str
    video: Path
    boxes: np.ndarray
    """Frame (from 0), left, top, width, height."""


@dataclass(frozen=True)
class Survival:
    """How much fine detail survives."""

    heads: np.ndarray
    """Of each labelled head in each frame."""
    scene: float
    """Of all that is more than half a person's height from everyone."""

    @property
    def sharp_heads(self) -> int:
        return int((self.heads > SHARP).sum())


def labelled(name: str, frames: int | None = None) -> Clip:
    """A tracking sequence, or its first frames."""
    original = sequence(name)
    boxes = np.loadtxt(original.folder / "gt.txt", delimiter=",", usecols=(0, 2, 3, 4, 5)) - (1, 1, 1, 0, 0)
    if frames is None:
        return Clip(name, original.video, boxes)
    return Clip(
        name, transcode(original.video, f"trim=end_frame={frames}", crf=14), boxes[boxes[:, 0] < frames]
    )


def swaying(clip: Clip, reach: int, first: int = 0, stop: int = 10**6) -> Clip:
    """The clip as seen by a camera that sways by `reach` pixels each way, in these frames."""
    reach_now = f"{reach}*gte(n,{first})*lt(n,{stop})"
    x, y = (f"'{reach}+round({reach_now}*sin({pace}*(n-{first})))'" for pace in (0.37, 0.23))
    video = transcode(clip.video, f"crop=iw-{2 * reach}:ih-{2 * reach}:{x}:{y}:exact=1", crf=14)
    boxes, frames = clip.boxes.copy(), clip.boxes[:, :1]
    waves = np.sin((frames - first) * (0.37, 0.23)) * ((first <= frames) & (frames < stop))
    boxes[:, 1:3] -= reach + np.round(reach * waves)
    return Clip(f"{clip.name}, swaying by {reach} px", video, boxes)


def track(clip: Clip, folder: Path) -> Path:
    run([*SNAKETRACK, "track", clip.video, "--no-video", "-o", folder])
    return folder


def without_tracks(folder: Path, copy: Path) -> Path:
    """The run as the worst of trackers would have left it."""
    stored = open_run(shutil.copytree(folder, copy))
    for track_id in stored.boxes().by_track():
        stored.correct(Delete(track_id))
    return copy


def survival(clip: Clip, folder: Path, *options: str) -> Survival:
    """Render the run with these options, and compare the video with the clip."""
    # A coarse encoding would hide some detail itself, and its blocks would pass for detail in tiny heads.
    plainly = "--layers", "none", "--set", "video.quality=8"
    run([*SNAKETRACK, "render", folder, *plainly, "--overwrite", *options])
    heads, scene = [], np.zeros(2)
    with av.open(clip.video) as source, av.open(folder / "rendered.mp4") as result:
        for frame, pair in enumerate(zip(source.decode(video=0), result.decode(video=0), strict=True)):
            before, after = (planes(picture)[0] for picture in pair)
            boxes = clip.boxes[clip.boxes[:, 0] == frame, 1:]
            heads += [kept for box in boxes if (kept := _head(before, after, box)) is not None]
            if frame % 5 == 0:
                is_empty = np.ones(before.shape, bool)
                for left, top, width, height in boxes:
                    is_empty[_window(left - height / 2, top - height / 2, width + height, 2 * height)] = False
                scene += _shared(_detail(before, 1.5)[is_empty], _detail(after, 1.5)[is_empty])
    return Survival(np.array(heads), scene[0] / scene[1])


def _seconds(folder: Path, *options: str) -> float:
    return measure([*SNAKETRACK, "render", folder, "--layers", "none", "--overwrite", *options]).cpu_seconds


def _head(before: np.ndarray, after: np.ndarray, box: np.ndarray) -> float | None:
    """Fine detail is what is smaller than a quarter of the head. None if the head is out of the picture."""
    left, top, width, height = box
    window = _window(left + width / 6, top, 2 * width / 3, max(HEAD * height, 3))
    if min(before[window].shape) < 2:
        return None
    sigma = max(HEAD * height / 8, 1)
    shared, whole = _shared(_detail(before[window], sigma), _detail(after[window], sigma))
    return shared / whole if whole else None


def _window(left: float, top: float, width: float, height: float) -> tuple[slice, slice]:
    return np.s_[
        max(round(top), 0) : max(round(top + height), 0), max(round(left), 0) : max(round(left + width), 0)
    ]


def _detail(luma: np.ndarray, sigma: float) -> np.ndarray:
    values = luma.astype(np.float32)
    return values - cv2.GaussianBlur(values, None, sigma)


def _shared(before: np.ndarray, after: np.ndarray) -> tuple[float, float]:
    """Their ratio is the slope of the one on the other, to which the encoder's own noise adds nothing."""
    return float((before * after).sum()), float((before * before).sum())


@click.command()
def main() -> None:
    """Blur each tracking sequence, with its tracks and with none, and PETS under a swaying camera."""
    try:
        clips = [labelled(original.name) for original in sequences("tracking")]
        pets = labelled("pets09-s2l1")
    except MissingError as error:
        raise click.ClickException(str(error)) from None
    rows = []
    for clip in [*clips, swaying(pets, 4), swaying(pets, 40, 200, 400)]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = track(clip, Path(scratch, "run"))
            plain, blurred = survival(clip, folder), survival(clip, folder, "--blur")
            seconds = [_seconds(folder, "--blur"), _seconds(folder)]
            blind = survival(clip, without_tracks(folder, Path(scratch, "blind")), "--blur")
        heads = f"{plain.sharp_heads} of {len(plain.heads)}", blurred.sharp_heads, blind.sharp_heads
        rows.append(
            [
                clip.name,
                *heads,
                f"{blurred.heads.max():.2f}",
                f"{blurred.scene / plain.scene:.0%}",
                "{:.1f} ({:.1f})".format(*seconds),
            ]
        )
    header = "Sequence", "Sharp heads, unblurred", "Blurred", "Blurred, no tracks", "Most detail left"
    print(table([*header, "Scene's detail kept", "CPU seconds (unblurred)"], rows))


if __name__ == "__main__":
    main()
