"""No command prints a password, and no picture of a person is left where nobody would look for it."""

import os
import re
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner

from benchmarks.data import CHECKOUT
from pipelines.cli import COMMANDS, main
from pipelines.config.live import LiveSettings
from pipelines.formats import layout
from pipelines.formats.exports import images
from pipelines.formats.manifest import Source
from pipelines.live.folder import LiveFolder
from tests.clips import numbered, write_clip
from tests.commands import contents, snaketrack
from tests.pipelines.report.runs import WALKS, make_run
from tests.runs import SIZE, block, write_run

ADDRESSES = [
    "rtsp://admin:hunter2@127.0.0.1/stream",
    "rtsp://admin:2024/hunter2@127.0.0.1/stream",
    "rtsp://admin:my hunter2/&x='\\@127.0.0.1/stream",
    "http://127.0.0.1/video?user=admin&pwd=hunter2",
    "rtsp:/admin:hunter2@127.0.0.1/stream",
    "admin:hunter2@127.0.0.1/stream",
]
MISTAKES = [
    "URL",
    *(f"{command} URL" for command in COMMANDS if command != "live"),
    "export URL --format mot -o out",
    "export run --format coco -o out --source URL",
    "report run URL",
    "report run --config URL",
    "report run --set URL",
    "report run --set source=URL",
    "track a.mp4 --start URL",
    "track a.mp4 --URL",
    "live a.mp4 --duration URL",
    "live a.mp4 --config cameras.yaml",
]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run():
    clip = write_clip(Path("a.mp4"), numbered(20, SIZE))
    return write_run(Path("run"), [[block(1)]] * 20, sources=(Source.of(clip),))


@pytest.mark.parametrize("address", ADDRESSES)
def test_an_address_in_the_wrong_place_is_refused_without_its_password(run, address):
    Path("cameras.yaml").write_text(f"cameras:\n  door:\n    source: {address}\n")
    for mistake in MISTAKES:
        result = CliRunner().invoke(main, [word.replace("URL", address) for word in mistake.split()])
        assert result.exit_code in (1, 2), mistake
        assert "Error" in result.output
        assert "hunter2" not in result.output, mistake


@pytest.mark.parametrize(
    "number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP], ids=lambda number: number.name
)
@pytest.mark.parametrize("output", ["new/set", "earlier"])
def test_a_stopped_export_leaves_nothing_behind(run, monkeypatch, number, output):
    snaketrack("export", run, "--format", "yolo", "-o", "earlier", "--last", 1)
    before, save = contents(Path()), images._save

    def save_and_stop(picture, path):
        save(picture, path)
        if path.stem in ("000003", "000004"):  # `timeout` delivers a signal twice
            os.kill(os.getpid(), number)

    monkeypatch.setattr(images, "_save", save_and_stop)
    hang_up = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may be run under nohup
    try:
        snaketrack("export", run, "--format", "yolo", "-o", output, "--overwrite", status=1)
    finally:
        signal.signal(signal.SIGHUP, hang_up)
    assert contents(Path()) == before


def test_the_drafts_of_a_killed_export_go_with_the_next_writer(run):
    script = """
import os, pathlib
from pipelines.formats.ownership import Claim
with Claim(pathlib.Path("set"), "export yolo/", [], overwrite=False) as claim:
    (claim.drafts / "face.jpg").touch()
    os._exit(0)
"""
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": str(CHECKOUT)}, check=True)
    assert list(Path("set").rglob("face.jpg"))
    snaketrack("export", run, "--format", "mot", "-o", "set/boxes.txt")
    assert not list(Path("set").rglob("face.jpg"))


def photographed(page):
    return re.findall(r'image/jpeg;base64,[^"]+" alt="Track (\d+)"', page.read_text())


def test_photographs_expire_with_their_segments_and_the_figures_stay():
    camera, segments = Path("camera"), []
    for track, days in (1, 9), (2, 5), (3, 1):
        start = datetime.now(UTC) - timedelta(days=days)
        place = camera / start.strftime(layout.SEGMENT_NAME)
        segments.append(make_run(place, {track: WALKS[track]}, live=True, start_clock=start))
    for title in "First", "Second":
        for folder in camera, segments[0]:
            snaketrack("report", folder, "--title", title)
    pages = camera / "report.html", camera / "earlier-reports/1/report.html"
    mine = camera / "for the police.html"
    mine.write_bytes(pages[0].read_bytes())
    segments[1].rename(camera / "burglary")
    assert [photographed(page) for page in pages] == [["1", "2", "3"]] * 2

    LiveFolder(camera, LiveSettings(keep_days=3)).prune()
    assert [photographed(page) for page in pages] == [["2", "3"]] * 2
    assert not segments[0].exists()
    assert all('id="track-1"' in page.read_text() for page in pages)

    (camera / "burglary").rename("elsewhere")
    LiveFolder(camera, LiveSettings(keep_days=0.5)).prune()
    assert not any("image/jpeg" in page.read_text() for page in pages)
    assert photographed(mine) == ["1", "2", "3"]
