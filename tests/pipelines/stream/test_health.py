"""What the tracker doubts of its own work reaches the user."""

from pathlib import Path

import pytest

from pipelines.formats.reader import open_run
from tests.clips import numbered, write_clip
from tests.commands import snaketrack, table
from tests.pipelines.scripted import WELL, script

ILL = {"unexplained_motion": 0.9, "frame_rate": 5.0, "doubts": {"unexplained_motion": "Much was missed."}}
ILL["doubted"] = {"unexplained_motion": [[0.0, 0.4]]}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_doubt_is_in_the_manifest_the_report_and_even_a_quiet_summary(monkeypatch):
    script(monkeypatch, healths=[ILL])
    said = snaketrack("track", write_clip(Path("a.mp4"), numbered(5)), "-o", "run", "--quiet")
    assert "Note: Much was missed." in said
    manifest = open_run("run").manifest
    assert (manifest.health, manifest.remarks) == (ILL, ["Much was missed."])
    snaketrack("report", "run")
    assert "Much was missed." in Path("run/report.html").read_text(encoding="utf-8")


def test_a_bad_stretch_between_gaps_is_not_forgotten(monkeypatch):
    script(monkeypatch, healths=[WELL, ILL | {"doubted": {"unexplained_motion": [[1.2, 1.6]]}}, WELL])
    files = [
        write_clip(Path(f"20260314_{h}0000.mp4"), numbered(n)) for h, n in [(10, 10), (11, 10), (12, 20)]
    ]
    said = snaketrack("track", *files, "-o", "run", "--no-video")
    assert "From 0:01.2 to 0:01.6: Much was missed." in said
    health = ILL | {"unexplained_motion": 0.3, "doubted": {"unexplained_motion": [[1.2, 1.6]]}}
    assert open_run("run").manifest.health == health


def test_a_batchs_table_has_each_files_health(monkeypatch):
    script(monkeypatch, healths=[ILL, WELL])
    Path("in").mkdir()
    for name, frames in ("a", 5), ("b", 4):
        write_clip(Path(f"in/{name}.mp4"), numbered(frames))
    assert "Note: a.mp4: Much was missed." in snaketrack("batch", "in", "-o", "out", "--no-video")
    columns = "doubts", "unexplained motion", "frame rate", "notes"
    assert [[row[column] for column in columns] for row in table(Path("out/summary.csv"))] == [
        ["unexplained_motion", "0.9", "5.0", "Much was missed."],
        ["", "0.1", "", ""],
    ]


def test_each_segment_of_a_camera_has_it(monkeypatch):
    script(monkeypatch)
    monkeypatch.setattr("pipelines.stream.health.RecentHealth.of_segment", lambda *_: ILL)
    monkeypatch.setattr("pipelines.live.session.warm_up", lambda *_: None)
    clip = write_clip(Path("a.mp4"), numbered(15))
    snaketrack("live", clip, "-o", "door", "--no-preview", "--no-video", "--set", "live.segment_seconds=1")
    manifests = [segment.manifest for segment in open_run("door").segments]
    assert [(one.health, one.remarks) for one in manifests] == [(ILL, ["Much was missed."])] * 2
