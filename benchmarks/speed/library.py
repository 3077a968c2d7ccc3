"""`Tracker.update`, as a program calls it."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np

from benchmarks.peers import in_peers
from benchmarks.speed.codec import decode
from benchmarks.speed.workbench import FULL_HD, SAMPLE, Workbench
from benchmarks.tables import table
from benchmarks.timing import run
from tracker import Frame, Tracker


@dataclass(frozen=True)
class Updates:
    """For each frame, how long its update took and how many tracks it gave."""

    milliseconds: list[float]
    tracks: list[int]


def update(bench: Workbench) -> str:
    """`Tracker.update` on one thread, against the peer's subtraction and tracking. Decoding is left out."""

    def rows() -> Iterator[list[object]]:
        for clip in (bench.pets(), bench.pets(FULL_HD, frames=200), bench.footage("crowd.mp4")):
            planes, images = (_time_updates(clip.path, bgr=bgr).milliseconds for bgr in (False, True))
            timed = json.loads(run(in_peers("blobs.py", clip.path, "--threads", 1)))
            peer = 1000 * timed["seconds"] / timed["frames"]
            times = (fmean(planes), np.percentile(planes, 99), fmean(images), peer)
            ratios = (peer / fmean(planes), peer / fmean(images))
            yield [clip.name, *(f"{value:.2f}" for value in times), *(f"{ratio:.1f}×" for ratio in ratios)]

    _time_updates(SAMPLE, bgr=True)  # loads the kernels
    header = ["Clip", "YUV, ms", "YUV, 99th percentile", "BGR, ms", "Peer, ms"]
    return table([*header, "YUV against the peer", "BGR against the peer"], rows())


def people(bench: Workbench) -> str:
    """Time a frame as a rendered 1080p square fills. Updates are taken over the clip's second half."""
    _time_updates(SAMPLE)
    results = {}
    for count in (0, 20, 200):
        clip = bench.crowd(count)
        updates, settled = _time_updates(clip.path), slice(clip.frames // 2, None)
        whole = 1000 * bench.track(clip).cost.seconds / clip.frames
        results[count] = fmean(updates.tracks[settled]), fmean(updates.milliseconds[settled]), whole
    _, usual_update, usual_whole = results[20]
    rows = [
        (
            count,
            f"{tracks:.0f}",
            f"{one:.2f}",
            f"{one / usual_update:.1f}×",
            f"{whole:.1f}",
            f"{whole / usual_whole:.1f}×",
        )
        for count, (tracks, one, whole) in results.items()
    ]
    return table(
        ["People", "Tracks a frame", "`update`, ms", "Against 20", "`track`, ms", "Against 20"], rows
    )


def _time_updates(video: Path, *, bgr: bool = False) -> Updates:
    tracker, updates = Tracker(), Updates([], [])
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    for decoded in decode(str(video), threads="NONE"):
        image = decoded.to_ndarray(format="bgr24")
        picture = image if bgr else Frame.from_image(image)
        start = time.perf_counter()
        tracks = tracker.update(picture, decoded.time)
        updates.milliseconds.append(1000 * (time.perf_counter() - start))
        updates.tracks.append(len(tracks))
    cv2.setNumThreads(threads)
    return updates
