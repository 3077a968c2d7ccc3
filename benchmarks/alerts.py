"""Alerts: how many a zone over the whole picture raises on real footage, and how soon they are delivered.

    python -m benchmarks.alerts [footage] [delivery]

Footage is tracked as a camera's is, and as `track` does it. Delivery needs mediamtx, ffmpeg and mosquitto.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import numpy as np

from benchmarks.cameras import RtspServer, as_camera_clip
from benchmarks.clips import cached, transcode
from benchmarks.data import data_folder, required
from benchmarks.receivers import Broker, Message, webhook
from benchmarks.scenes import Scene, Walker
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK, run
from pipelines.config.loading import load_settings
from pipelines.footage.timeline import Footage
from pipelines.formats.reader import open_run
from pipelines.stream.track_files import TrackOptions, track_files

_WHOLE = 0, 0, 1, 1
_NIGHT = "eq=brightness=-0.15:contrast=0.6:saturation=0,noise=alls=4:allf=t"
_THREAD = "140*exp(-pow((X-0.4*Y-170-25*sin(2.1*T)*sin(Y/92)-8*sin(5.3*T))/4,2))"
_COBWEB = f"{_NIGHT},geq=lum='min(255,lum(X,Y)+{_THREAD})':cb=128:cr=128"


def clips() -> Iterator[tuple[str, Path, int, tuple[float, ...]]]:
    """Each with the number of its arrivals, and the zone's left, top, right and bottom as shares."""
    data = required(data_folder())
    yield "stand-and-leave", data / "footage/stand-and-leave.mp4", 6, _WHOLE
    yield "the same, with a zone round the spot", data / "footage/stand-and-leave.mp4", 6, (0.25, 0.7, 0.8, 1)
    yield "brightness-change", data / "footage/brightness-change.avi", 0, _WHOLE
    for video in sorted(data.glob("cameras/nobody-*/video.*")):
        yield video.parent.name, video, 0, _WHOLE
    empty = cached("empty scene", lambda path: as_camera_clip(Scene(fps=10, seconds=20), path))
    yield "a cobweb on an empty scene (rendered)", transcode(empty, _COBWEB), 0, _WHOLE


def footage(scratch: Path) -> str:
    rows = []
    for name, clip, arrivals, shares in clips():
        left, top, right, bottom = np.multiply(shares, 2 * Footage([clip]).size).tolist()
        zone = f"zones.all={[[left, top], [right, top], [right, bottom], [left, bottom]]}"
        settings, found = load_settings(overrides=[zone, "alerts.arrival.zone=all"]), []
        for online in (True, False):
            track_files(
                [clip], scratch / "run", settings, TrackOptions(video=False, online=online, overwrite=True)
            )
            times = [
                f"{event.time:.1f}" for event in open_run(scratch / "run").events() if event.kind == "alert"
            ]
            found.append(f"{len(times)} (at {', '.join(times)} s)" if times else "0")
        rows.append([name, arrivals, *found])
    return table(["A zone over the whole picture", "arrivals", "alerts, as a camera", "with hindsight"], rows)


def delivery(scratch: Path) -> str:
    walks = [Walker((start, -0.05, y), (start + 4, 1.05, y)) for start, y in ((1, 0.6), (3, 0.75), (5, 0.9))]
    scene = Scene(walks, size=(1280, 720), fps=15, seconds=10)
    clip = cached("three walks at 720p", lambda path: as_camera_clip(scene, path))
    with RtspServer(clip, scratch) as camera, Broker(scratch, "secret") as broker, webhook() as (hook, posts):
        camera.start()
        broker.start()
        settings = {
            "lines": {"gate": [[640, 0], [640, 720]]},
            "alerts": {"crossed": {"line": "gate"}},
            "notify": {"mqtt": broker.url(), "webhook": hook},
        }
        (config := scratch / "delivery.yaml").write_text(json.dumps(settings))
        with broker.listening() as heard:
            options = "--config", config, "--no-preview", "--duration", 40
            run([*SNAKETRACK, "live", camera.url(), "-o", scratch / "door", *options])
    published = [message for message in heard if message.topic == "snaketrack/door/alert"]
    rows = [_delays("MQTT", published), _delays("webhook", posts)]
    return table(["From the picture to the receiver, 720p", "alerts", "median ms", "longest ms"], rows)


def _delays(name: str, messages: list[Message]) -> list[object]:
    delays = [one.arrived - datetime.fromisoformat(one.json["clock"]).timestamp() for one in messages]
    return [name, len(delays), *(f"{1000 * delay:.0f}" for delay in np.percentile(delays, [50, 100]))]


def main() -> None:
    parts = {"footage": footage, "delivery": delivery}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="footage or delivery; both by default")
    given = parser.parse_args().parts
    if unknown := set(given) - set(parts):
        parser.error(f"there is no part called {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        for name in given or parts:
            print(parts[name](Path(scratch)), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
