"""The whole `track` command."""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from statistics import median

from benchmarks.peers import in_peers
from benchmarks.speed.workbench import FULL_HD, Clip, Workbench
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK, Cost, measure
from benchmarks.yolo import yolo_model


def track(bench: Workbench) -> str:
    """The whole command, start-up included, with and without video."""
    clips = [bench.pets().looped(4), bench.pets(FULL_HD), bench.adl(), bench.footage("crowd.mp4")]
    return _race(bench, clips, seconds=45)


def sizes(bench: Workbench) -> str:
    """Short clips from 288p to 4K, and other cameras."""
    clips = [bench.pets(size, frames=100) for size in ((384, 288), (768, 576), (1280, 720), (3840, 2160))]
    others = map(bench.footage, ("traffic-vfr.mp4", "overhead-door.avi"))
    return _race(bench, [*clips, *others], seconds=10)


def memory(bench: Workbench) -> str:
    """Peak memory at 1080p, as the file grows."""
    clips = [bench.pets(FULL_HD), bench.pets(FULL_HD).looped(3), bench.adl()]
    rows = [(clip.name, clip.frames, f"{bench.track(clip).cost.megabytes:.0f}") for clip in clips]
    return table(["Clip", "Frames", "Peak, MB"], rows)


def refine(bench: Workbench) -> str:
    """Each refinement, and tracking without hindsight, against the default."""
    variants = [(), ("--refine", "particles"), ("--refine", "geometric"), ("--online",)]
    for options in variants:
        bench.warm_up(*options)

    def rows() -> Iterator[list[object]]:
        for clip in (bench.pets(), bench.footage("crowd.mp4")):
            default = bench.track(clip).cost
            for options in variants:
                cost = bench.track(clip, *options).cost
                rate, share = clip.frames / cost.seconds, default.seconds / cost.seconds
                title = f"`{' '.join(options)}`" if options else "default"
                yield [clip.name, title, f"{rate:.0f}", f"{share:.2f}×", f"{cost.megabytes:.0f}"]

    return table(["Clip", "Options", "Frames a second", "Against the default", "Peak, MB"], rows())


def detector(bench: Workbench) -> str:
    """The whole command with --detector and no video, beside the same model on every frame."""
    model, clips = yolo_model(), [bench.adl(), bench.camera("tube-platform"), bench.camera("sunny-road")]
    options = "--no-video", "--detector", str(model)
    bench.warm_up(*options)
    rows, gains = [], []
    for clip in clips:
        rounds = [
            (
                bench.snaketrack("track", clip.path, "-o", bench.new_path(), *options),
                measure(in_peers("yolo.py", clip.path, model, bench.new_path())),
            )
            for _ in range(1 if bench.quick else 3)
        ]
        ours, peer = map(_median, zip(*rounds, strict=True))
        gains.append(peer.seconds / ours.seconds)
        seconds = f"{ours.seconds:.1f}", f"{peer.seconds:.1f}"
        cpu = f"{ours.cpu_seconds:.1f} / {peer.cpu_seconds:.1f}"
        rows.append([clip.name, clip.frames, *seconds, f"{gains[-1]:.1f}×", cpu])
    header = ["Clip", "Frames", "Ours, s", "YOLO peer, s", "Ours against the peer", "CPU, ours / peer, s"]
    return table(header, [*rows, ["median", "", "", "", f"{median(gains):.1f}×", ""]])


def _race(bench: Workbench, clips: list[Clip], seconds: float) -> str:
    header = ["Clip", "Frames", "Video", "Ours, s", "Peer, s", "Limit, s", "Ours against the peer"]
    header += ["Limit against the peer", "Peak, ours / peer, MB", "Video, ours / peer, MB"]
    return table(header, [_heat(bench, clip, video, seconds) for clip in clips for video in (True, False)])


def _heat(bench: Workbench, clip: Clip, video: bool, seconds: float) -> list[object]:
    """Snaketrack, the peer and the bare codec in turn, round after round until `seconds` have passed."""
    rounds: list[tuple[Cost, ...]] = []
    until = time.monotonic() + (0 if bench.quick else seconds)
    while not rounds or time.monotonic() < until:
        folder, peer_video, limit_video = (bench.new_path(name) for name in ("run", "peer.mp4", "limit.mp4"))
        commands = (
            [*SNAKETRACK, "track", clip.path, "-o", folder, *([] if video else ["--no-video"])],
            in_peers("blobs.py", clip.path, "--mot", bench.new_path(), *(["--video", peer_video] * video)),
            [sys.executable, "-m", "benchmarks.speed.codec", clip.path, *([limit_video] * video)],
        )
        rounds.append(tuple(map(measure, commands)))
    ours, peer, limit = map(_median, zip(*rounds, strict=True))
    videos = [folder / "annotated.mp4", peer_video] if video else []
    return [
        clip.name,
        clip.frames,
        "yes" if video else "no",
        *(f"{cost.seconds:.1f}" for cost in (ours, peer, limit)),
        *(f"{peer.seconds / cost.seconds:.1f}×" for cost in (ours, limit)),
        f"{ours.megabytes:.0f} / {peer.megabytes:.0f}",
        " / ".join(f"{path.stat().st_size / 1e6:.1f}" for path in videos),
    ]


def _median(costs: tuple[Cost, ...]) -> Cost:
    return replace(
        max(costs, key=lambda cost: cost.megabytes), seconds=median(cost.seconds for cost in costs)
    )
