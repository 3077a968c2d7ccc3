"""Wrote the folders beside this file. Run it in a checkout of commit 3498d4b, and name an empty folder."""

import os
import subprocess
import sys
from pathlib import Path

import cv2

from benchmarks.scenes import Scene, Walker
from pipelines.formats.corrections import Label, Split
from pipelines.formats.reader import open_run
from pipelines.formats.scene_file import save_scene
from tests.clips import write_clip

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path.cwd()), "TZ": "UTC"}
OPTIONS = "--set video.quality=40 --set lines.gate=[[64,0],[64,96]]"


def snaketrack(command):
    subprocess.run([sys.executable, "-m", "pipelines", *command.split()], env=ENVIRONMENT, check=True)


def split_first_track(folder):
    run = open_run(folder)
    boxes = run.boxes()
    frames = boxes.frame[boxes.id == boxes.id[0]]
    run.correct(Split(int(boxes.id[0]), int(frames[-3])))
    run.correct(Label(int(boxes.id[0]), "staff"))


os.chdir(sys.argv[1])
Path("footage").mkdir()
scene = Scene([Walker((0.5, -0.1, 0.85), (3.9, 1.1, 0.85))], size=(128, 96), fps=10, seconds=4)
images = [shot.image for shot in scene]
for name, hour, part, sound in (
    ("door", 9, images, "aac"),
    ("a", 10, images[:18], None),
    ("b", 14, images[18:], None),
):
    tags = {"creation_time": f"2026-03-14T{hour:02}:00:00Z"}
    write_clip(Path(f"footage/{name}.mp4"), part, tags=tags, sound=sound, options={"crf": "24"})
cv2.imwrite("walker.png", images[20])

snaketrack(f"track footage/door.mp4 -o door {OPTIONS}")
split_first_track("door")
save_scene(Path("door"), {"zones": {"mat": ((20.0, 40.0), (60.0, 40.0), (60.0, 96.0), (20.0, 96.0))}})
snaketrack("render door")
snaketrack(f"track footage/a.mp4 footage/b.mp4 -o joined --no-video {OPTIONS}")
snaketrack(f"live footage/door.mp4 -o camera --no-preview --set live.segment_seconds=1.5 {OPTIONS}")
split_first_track("camera")
snaketrack("report camera --title Earlier")
for folder in "door", "camera":
    snaketrack(f"report {folder}")
    snaketrack(f"export {folder} --format csv -o {folder}.csv")
snaketrack(f"batch footage -o batch --workers 1 --no-video {OPTIONS}")
snaketrack("segment walker.png -o stills")
