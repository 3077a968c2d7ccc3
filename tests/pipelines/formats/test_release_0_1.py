"""Folders that release 0.1 really wrote, which have no record of what is ours. make.py says how."""

import json
import shutil
from pathlib import Path

import pytest

from pipelines.config.live import LiveSettings
from pipelines.formats.corrections import Label
from pipelines.formats.reader import open_run
from pipelines.live.folder import LiveFolder
from pipelines.web.review.desk import Desk
from pipelines.web.review.pictures import Pictures
from tests.commands import json_lines, local_zone, snaketrack, table


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("release-0.1"), tmp_path / "site"))
    with local_zone("UTC0"):
        yield


def names_in(folder):
    return {path.relative_to(folder).as_posix() for path in Path(folder).rglob("[!.]*") if path.is_file()}


@pytest.mark.parametrize("folder", ["door", "camera"])
def test_a_folder_opens_whole_and_gives_the_tables_that_it_gave(folder):
    run = open_run(folder)
    lines = [line for segment in run.segments for line in json_lines(segment.folder / "tracks.jsonl")]
    outlines = [[[ring.tolist() for ring in track.outline] for track in row.tracks] for row in run.rows()]
    assert outlines == [[track["outline"] for track in line["tracks"]] for line in lines]
    assert (run.frame_count, run.labels, run.misfits, len(list(run.events()))) == (40, {1: "staff"}, [], 3)

    tables = {name: table(Path(folder, name)) for name in ("crossings.csv", "visits.csv")}
    snaketrack("report", folder, "--overwrite")
    for name, rows in tables.items():
        now = [[cell for cell in row.items() if cell[0] != "cut"] for row in table(Path(folder, name))]
        assert now == [[*row.items(), ("label", "staff")] for row in rows]
    snaketrack("export", folder, "--format", "csv", "-o", "now.csv")
    for now, then in zip(table(Path("now.csv")), table(Path(f"{folder}.csv")), strict=True):
        assert now.items() >= then.items()


@pytest.mark.parametrize("folder", ["door", "camera"])
def test_a_review_goes_on(folder):
    run = open_run(folder)
    Desk(run).correct(Label(1, "guest"))
    assert Pictures(run).jpeg(20).startswith(b"\xff\xd8")
    assert (open_run(folder).labels, len(open_run(folder).corrections)) == ({1: "guest"}, 3)


def test_rows_without_labels_are_people():
    assert {track.label for row in open_run("joined").rows() for track in row.tracks} == {"person"}


def test_a_run_is_rendered_again_and_replaced_on_the_evidence_of_its_manifest():
    render = "render", "door", "--source", "footage/door.mp4"
    assert "--overwrite" in snaketrack(*render, status=1)
    snaketrack(*render, "--overwrite")
    Path("door/visits.csv").write_text("my own table")
    assert "--overwrite" in snaketrack("track", "footage/a.mp4", "-o", "door", status=1)
    snaketrack("track", "footage/a.mp4", "-o", "door", "--overwrite", "--no-video")
    core = {"run.json", "tracks.jsonl", "events.jsonl", "scene.jpg"}
    aside = {f"earlier-runs/1/{name}" for name in (*core, "corrections.json", "scene.yaml")}
    assert names_in("door") == {*core, *aside, "visits.csv"}
    assert open_run("door/earlier-runs/1").labels == {1: "staff"}


def test_the_users_own_video_in_an_old_run_folder_is_not_taken_for_ours():
    shutil.copy("footage/a.mp4", "joined/rendered.mp4")
    snaketrack("track", "footage/a.mp4", "-o", "joined", "--overwrite")
    assert Path("joined/rendered.mp4").read_bytes() == Path("footage/a.mp4").read_bytes()


def test_files_that_were_joined_over_a_gap_get_their_own_clocks_and_no_crossing_spans_it():
    snaketrack("report", "joined", "--set", "lines.early=[[45, 0], [45, 96]]")
    event = json_lines(Path("joined/events.jsonl"))[1]
    assert [row["clock"] for row in table(Path("joined/crossings.csv"))] == [event["clock"]]


def test_a_batch_goes_on_and_its_summary_keeps_its_figures():
    then = table(Path("batch/summary.csv"))
    options = "--no-video", "--set", "video.quality=40", "--set", "lines.gate=[[64,0],[64,96]]"
    snaketrack("batch", "footage", "-o", "batch", *options)
    assert [(row["file"], row["frames"]) for row in table(Path("batch/summary.csv"))] == [
        (row["file"], row["frames"]) for row in then
    ]
    assert "3 tracked" in snaketrack("batch", "footage", "-o", "batch", "--overwrite")


def test_a_pictures_results_are_replaced_on_the_evidence_of_their_document():
    snaketrack("segment", "walker.png", "-o", "stills", "--overwrite", "--set", "seed=5")
    assert json.loads(Path("stills/walker.json").read_text())["settings"]["seed"] == 5


def test_an_export_has_no_evidence_and_is_left():
    before = Path("door.csv").read_bytes()
    said = snaketrack("export", "door", "--format", "csv", "-o", "door.csv", "--overwrite", status=1)
    assert "door.csv is not Snaketrack's" in said
    assert Path("door.csv").read_bytes() == before


def test_a_renamed_segment_keeps_its_place_and_is_kept_while_the_others_and_their_photographs_expire():
    ids = open_run("camera").boxes().id.tolist()
    oldest, _, newest = (segment.folder for segment in open_run("camera").segments)
    newest.rename("camera/0-kept")
    assert open_run("camera").boxes().id.tolist() == ids
    # What an earlier expiry left behind.
    shutil.copytree("camera/earlier-reports", "camera/20200101T000000Z/earlier-reports")

    with (
        LiveFolder(Path("camera"), LiveSettings(keep_days=1e-6)) as folder,
        pytest.MonkeyPatch.context() as patch,
    ):
        assert folder.next_id == 2
        patch.setattr("pipelines.live.steady.uptime", lambda: 1e12)
        folder.prune()
    assert {path.name for path in Path("camera").iterdir() if path.is_dir()} == {"0-kept", "earlier-reports"}
    assert not oldest.exists()
    assert ["image/jpeg" in page.read_text() for page in Path("camera").rglob("report.html")] == [False] * 2
