"""The whole `track` command."""

import sys
from collections.abc import Iterator

from benchmarks.peers import in_peers
from benchmarks.speed.workbench import FULL_HD, Clip, Workbench
from benchmarks.tables import table
from benchmarks.timing import measure


def track(bench: Workbench) -> str:
    """The whole command, start-up included, with and without video."""
    clips = [bench.pets().looped(4), bench.pets(FULL_HD), bench.adl(), bench.footage("crowd.mp4")]
    return _race(bench, clips)


def sizes(bench: Workbench) -> str:
    """Short clips from 288p to 4K, and other cameras."""
    clips = [bench.pets(size, frames=100) for size in ((384, 288), (768, 576), (1280, 720), (3840, 2160))]
    return _race(bench, [*clips, bench.footage("traffic-vfr.mp4"), bench.footage("overhead-door.avi")])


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


def _race(bench: Workbench, clips: list[Clip]) -> str:
    header = ["Clip", "Frames", "Video", "Ours, s", "Peer, s", "Limit, s", "Ours against the peer"]
    header += ["Limit against the peer", "Peak, ours / peer, MB", "Video, ours / peer, MB"]
    return table(header, [_heat(bench, clip, video) for clip in clips for video in (True, False)])


def _heat(bench: Workbench, clip: Clip, video: bool) -> list[object]:
    """Snaketrack, the peer and the bare codec on one clip, one straight after the other."""
    peer_video, limit_video = bench.new_path("peer.mp4"), bench.new_path("limit.mp4")
    ours = bench.track(clip) if video else bench.track(clip, "--no-video")
    peer_outputs = ["--mot", bench.new_path(), *(["--video", peer_video] if video else [])]
    peer = measure(in_peers("blobs.py", clip.path, *peer_outputs))
    limit = measure(
        [sys.executable, "-m", "benchmarks.speed.codec", clip.path, *([limit_video] if video else [])]
    )
    videos = [ours.folder / "annotated.mp4", peer_video] if video else []
    return [
        clip.name,
        clip.frames,
        "yes" if video else "no",
        *(f"{cost.seconds:.1f}" for cost in (ours.cost, peer, limit)),
        *(f"{peer.seconds / cost.seconds:.1f}×" for cost in (ours.cost, limit)),
        f"{ours.cost.megabytes:.0f} / {peer.megabytes:.0f}",
        " / ".join(f"{path.stat().st_size / 1e6:.1f}" for path in videos),
    ]
