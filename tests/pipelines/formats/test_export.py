"""The command, its care for files, and the plain formats."""

import json
import subprocess
import sys

import cv2
import numpy as np
import pandas
import pytest
from click.testing import CliRunner

from pipelines.cli import main
from pipelines.formats.corrections import Delete, Label, Split
from pipelines.formats.exports import FORMATS
from pipelines.formats.manifest import Source
from pipelines.formats.reader import open_run
from tests.commands import contents
from tests.runs import GROUND, NOON, block, write_run, write_segment

WALK = [[block(1, left=frame), block(2, left=8)] for frame in range(6)]


def export(folder, kind, output, *options):
    return CliRunner().invoke(main, ["export", str(folder), "--format", kind, "-o", str(output), *options])


@pytest.fixture
def run(tmp_path):
    return write_run(tmp_path / "run", WALK, start_clock=NOON, settings=GROUND)


def test_mot_counts_from_1_and_keeps_frame_numbers_in_a_range(run, tmp_path):
    open_run(run).correct(Delete(2))
    export(run, "mot", tmp_path / "new" / "mot", "--first", "1", "--last", "4", "--stride", "3")
    assert (tmp_path / "new" / "mot").read_text().splitlines() == [
        "2,1,2.00,5.00,10.00,20.00,0.900,-1,-1,-1",
        "5,1,5.00,5.00,10.00,20.00,0.900,-1,-1,-1",
    ]


def test_masks_are_16_bit_ids_with_the_nearer_person_on_top(tmp_path):
    export(write_run(tmp_path / "run", [[], [block(300), block(2, left=8)]]), "masks", tmp_path / "masks")
    empty, two = (cv2.imread(str(tmp_path / "masks" / f"00000{n}.png"), cv2.IMREAD_UNCHANGED) for n in (1, 2))
    assert (empty.dtype, empty.shape, empty.max()) == (np.uint16, (48, 64), 0)
    assert ((two == 300).sum(), (two == 2).sum()) == (160, 200)


def test_csv_opens_in_pandas_and_labels_stay_text(run, tmp_path):
    open_run(run).correct(Label(2, '=SUM(A1), "é"'))
    export(run, "csv", tmp_path / "tracks.csv", "--label", "visitor")
    table = pandas.read_csv(tmp_path / "tracks.csv", parse_dates=["clock"])
    assert table.label.tolist() == ["visitor", '\'=SUM(A1), "é"'] * 6
    row = table.iloc[2]
    assert (row.frame, row.time, row.track, row.left, row.feet_x, row.feet_y) == (1, 0.1, 1, 1, 6, 24)
    assert (row.clock - NOON).total_seconds() == 0.1


def test_ids_that_dont_fit_are_renumbered_with_a_key(tmp_path):
    run = write_run(tmp_path / "run", [[block(5), block(1500, left=20)]])
    assert "people.ids.csv" in export(run, "mots", tmp_path / "people.txt").stderr
    assert [line.split()[1] for line in (tmp_path / "people.txt").read_text().splitlines()] == [
        "2001",
        "2002",
    ]
    assert (tmp_path / "people.ids.csv").read_text().split() == ["track,number", "5,1", "1500,2"]


def test_a_split_in_a_live_run_gets_a_small_id_in_mot(tmp_path):
    open_run(write_segment(tmp_path / "live", 0, WALK)).correct(Split(2, frame=3))
    export(tmp_path / "live", "mot", tmp_path / "people.txt")
    assert set(np.loadtxt(tmp_path / "people.txt", delimiter=",")[:, 1]) == {1, 2, 3}
    assert (tmp_path / "people.ids.csv").read_text().split()[-1] == "1000000001,3"


def test_more_tracks_than_a_format_holds_are_refused(tmp_path):
    run = write_run(tmp_path / "run", [[block(track) for track in range(1, 1001)]])
    assert "holds 999 tracks" in export(run, "mots", tmp_path / "mots.txt").stderr
    assert list(tmp_path.iterdir()) == [run]


@pytest.mark.parametrize("kind", FORMATS)
def test_nothing_is_replaced_without_overwrite_and_nothing_stale_stays_with_it(run, tmp_path, kind):
    export(run, kind, tmp_path / "out", "--no-images")
    before = contents(tmp_path)
    refused = export(run, kind, tmp_path / "out", "--no-images", "--last", "0")
    assert (refused.exit_code, contents(tmp_path)) == (1, before)
    assert export(run, kind, tmp_path / "out", "--no-images", "--last", "0", "--overwrite").exit_code == 0
    assert contents(tmp_path) != before
    assert not list(tmp_path.rglob("000002.*"))


def test_a_failed_export_and_a_good_one_both_spare_other_files(run, tmp_path):
    export(run, "yolo", tmp_path / "out", "--no-images")
    (tmp_path / "out" / "labels" / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    assert "moved or deleted" in export(run, "yolo", tmp_path / "out", "--overwrite").stderr
    assert contents(tmp_path) == before
    export(run, "yolo", tmp_path / "out", "--overwrite", "--no-images")
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("kind", "output"), [("masks", "frames"), ("mot", "run/tracks.jsonl"), ("mot", "run")]
)
def test_an_export_never_replaces_the_run_or_its_footage(tmp_path, kind, output):
    (tmp_path / "frames").mkdir()
    (tmp_path / "frames" / "000001.png").write_text("footage")
    run = write_run(tmp_path / "run", WALK, sources=(Source.of(tmp_path / "frames"),))
    before = contents(tmp_path)
    assert export(run, kind, tmp_path / output, "--overwrite").exit_code == 1
    assert contents(tmp_path) == before


@pytest.mark.parametrize("kind", FORMATS)
def test_a_run_without_people_exports(tmp_path, kind):
    run = write_run(tmp_path / "run", [[], []], settings=GROUND)
    assert export(run, kind, tmp_path / "out", "--no-images").exit_code == 0
    assert (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--first", "6"], 1, "no frame 6"),
        (["--first", "3", "--last", "2"], 2, "comes before"),
        (["--images"], 2, "mot has none"),
        (["--label", " "], 1, "one line"),
    ],
)
def test_wrong_options_are_named(run, tmp_path, options, status, message):
    result = export(run, "mot", tmp_path / "out", *options)
    assert (result.exit_code, message in result.stderr) == (status, True)


def test_a_live_folder_exports_and_says_that_it_has_no_pictures(tmp_path):
    for second in (0, 1):
        write_segment(tmp_path / "live", second, WALK)
    noted = export(tmp_path / "live", "coco", tmp_path / "people.json")
    refused = export(tmp_path / "live", "yolo", tmp_path / "yolo")
    assert (noted.exit_code, refused.exit_code) == (0, 1)
    assert all("weren't kept" in result.stderr for result in (noted, refused))
    assert len(json.loads((tmp_path / "people.json").read_text())["images"]) == 12


def test_masks_take_the_size_of_the_segments_that_they_come_from(tmp_path):
    write_segment(tmp_path / "live", 0, WALK)
    write_segment(tmp_path / "live", 1, WALK, size=(32, 24))
    assert "size changes at frame 6" in export(tmp_path / "live", "masks", tmp_path / "out").stderr
    export(tmp_path / "live", "masks", tmp_path / "out", "--first", "6")
    assert cv2.imread(str(tmp_path / "out" / "000007.png")).shape[:2] == (24, 32)


def test_drawing_outlines_for_an_export_loads_no_compiler(run, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "pipelines", "export", run, "--format", "mots"]
    done = subprocess.run([*command, "-o", tmp_path / "out.txt"], capture_output=True, text=True, check=True)
    assert "numba" not in done.stderr
