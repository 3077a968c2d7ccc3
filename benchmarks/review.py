"""How quickly the review page opens and answers on an hour-long run: python -m benchmarks.review

The footage is the sample, looped. The tracks are made up: about eight people in view, with outlines of 48
points. Chromium is already running, as a user's browser would be.

A day's run: --minutes 1440. With --store-only it has no footage and no outlines, and no page is opened.
"""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import click
import numpy as np
from playwright.sync_api import Page

from benchmarks.clips import looped
from benchmarks.data import CHECKOUT
from benchmarks.scenes.sample import SAMPLE
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK
from pipelines.formats.corrections import NEW, Delete, Draw, Split, Step
from pipelines.formats.layout import BOX_INDEX, FRAME_INDEX, TRACKS
from pipelines.formats.manifest import Manifest, Source
from pipelines.formats.reader import open_run
from pipelines.formats.writer import RunWriter
from tests.browser import open_page
from tracker.results import Moment, Track

IN_VIEW = 8
STRETCH = 250
"""Frames that are drawn at once."""
_TURN = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_OVAL = np.column_stack([20 + 20 * np.cos(_TURN), 50 + 50 * np.sin(_TURN)])
_IS_OPEN = "() => ['time', 'doubt-count'].every((id) => document.getElementById(id).textContent)"


def moments(frames: int, outlined: bool) -> Iterator[Moment]:
    """Each track walks straight for 10 to 20 s, is hidden for one of them, and then another begins."""
    random = np.random.default_rng(0)
    walks: list[tuple[int, int, np.ndarray]] = []
    count = 0
    for frame in range(frames):
        walks = [(track, first, path) for track, first, path in walks if frame - first < len(path)]
        while len(walks) < IN_VIEW:
            ends = random.uniform(0, np.subtract(SAMPLE.size, (40, 100)), (2, 2))
            walks.append((count := count + 1, frame, np.linspace(*ends, random.integers(250, 500))))
        tracks = []
        for track, first, path in walks:
            corner, is_hidden = path[frame - first], 100 <= frame - first < 125
            outline, state = (
                ((), "occluded") if is_hidden else ((_OVAL + corner,) if outlined else (), "observed")
            )
            tracks.append(Track(track, (*corner, 40, 100), outline, 0.9, state))
        yield Moment(frame / SAMPLE.fps, tuple(tracks))


def write_run(folder: Path, minutes: float, store_only: bool) -> int:
    source = Source("camera")
    if not store_only:
        source = Source.of(looped(CHECKOUT / "videos" / "sample.mp4", int(minutes * 60 / SAMPLE.seconds) + 1))
    with RunWriter(folder, Manifest(sources=(source,), size=SAMPLE.size)) as writer:
        for moment in moments(round(minutes * 60 * SAMPLE.fps), outlined=not store_only):
            writer.write(moment)
        writer.finish()
    return writer.manifest.frames_read


def timed(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def edit_store(folder: Path, drawn: int) -> dict[str, float]:
    """Leave so many drawn frames in the run, and time the worst of each change on top of them."""
    run = open_run(folder)
    rows = [Track(0, (step, 0, 40, 100), (_OVAL + step,), 1.0) for step in range(STRETCH)]
    starts = np.linspace(0, run.frame_count - STRETCH, max(drawn // STRETCH, 1)).astype(int).tolist()
    run.correct(Step(tuple(Draw.of(NEW - n, start, rows) for n, start in enumerate(starts))))
    run = open_run(folder)
    seconds = {"Store: replay at opening": timed(lambda: (run.track_ids, run.labels, run.state))}

    def change(job: Callable[[str], object]) -> float:
        return timed(lambda: (job(run.state), run.labels, [run.boxes_of(track) for track in run.touched]))

    for track in run.track_ids[:: len(run.track_ids) // 3][:3]:
        frame = int(run.boxes_of(track).frame[1])
        for correction in Draw.of(NEW, starts[-1], rows), Split(track, frame), Delete(track):
            jobs = {"save": partial(run.correct, correction), "undo": run.undo, "redo": run.redo}
            for name, job in jobs.items():
                seconds[f"Store: {name}"] = max(seconds.get(f"Store: {name}", 0), change(job))
            run.undo()
    return seconds


def visit(page: Page, folder: Path, frames: int) -> dict[str, float]:
    """Start the command, wait for picture, timeline and doubtful moments, and then work the page."""

    def press(key: str, frame: int) -> None:
        page.keyboard.press(key)
        page.wait_for_function(f"() => location.hash === '#{frame}'")

    def jump(frame: int) -> None:
        page.evaluate(f"location.hash = '#{frame}'")
        page.wait_for_function(f"() => document.getElementById('frame').value === '{frame}'")

    def change(key: str, word: str) -> None:
        page.keyboard.press(key)
        page.wait_for_function(f"() => document.getElementById('message').textContent.startsWith('{word}')")

    started = time.perf_counter()
    words = [*SNAKETRACK, "review", str(folder), "--no-browser"]
    with subprocess.Popen(words, cwd=CHECKOUT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as command:
        try:
            page.goto(command.stdout.readline().decode().strip())
            page.wait_for_function(_IS_OPEN)
            seconds = {"Open, from starting the command": time.perf_counter() - started}
            places = [frames * tenth // 10 + 37 for tenth in range(1, 10)]
            seconds["Jump to a frame"] = median(timed(lambda at=at: jump(at)) for at in places)
            earlier = range(places[-1] - 1, places[-1] - 21, -1)
            seconds["Step back"] = median(timed(lambda at=at: press("ArrowLeft", at)) for at in earlier)
            page.keyboard.press("t")
            seconds["Save a correction"] = timed(lambda: change("Delete", "Saved"))
            seconds["Undo it"] = timed(lambda: change("Control+z", "Undone"))
        finally:
            command.terminate()
    return seconds


def visit_often(folder: Path, frames: int) -> dict[str, float]:
    with open_page() as page:
        visits = [visit(page, folder, frames) for _ in range(3)]
        seconds = {name: median(one[name] for one in visits) for name in visits[0]}
        for cache in (FRAME_INDEX, BOX_INDEX):
            (folder / cache).unlink()
        seconds["Open, with the index files deleted"] = next(iter(visit(page, folder, frames).values()))
    return seconds


@click.command()
@click.option("--minutes", default=60.0, show_default=True, help="The length of the run.")
@click.option("--drawn", default=10_000, show_default=True, help="Frames that were drawn in it before.")
@click.option("--store-only", is_flag=True, help="Time only saving, undoing and redoing, without the page.")
def main(minutes: float, drawn: int, store_only: bool) -> None:
    """Time the review page in Chromium."""
    if not (store_only or shutil.which("chromium")):
        raise click.ClickException("chromium is not on PATH")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        frames = write_run(folder, minutes, store_only)
        seconds = edit_store(folder, drawn)
        if not store_only:
            seconds = visit_often(folder, frames) | seconds
        print(f"{frames:,} frames, {(folder / TRACKS).stat().st_size / 1e6:.0f} MB of tracks\n")
    print(table(["Review page", "Seconds"], ((name, f"{value:.2f}") for name, value in seconds.items())))


if __name__ == "__main__":
    main()
