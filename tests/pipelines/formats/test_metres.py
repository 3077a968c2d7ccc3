"""Metres in the exports, and the csv export's rows in pandas."""

import sys
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas
import pytest

from pipelines import open_run
from pipelines.errors import Failure
from pipelines.formats.corrections import Label
from tests.commands import local_zone, snaketrack, table
from tests.runs import GROUND, NOON, block, write_run, write_segment

WALK = [[block(1, left=frame), block(2, left=8, label="vehicle")] for frame in range(20)]


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def exported(*options, folder="run"):
    snaketrack("export", folder, "--format", "csv", "-o", "out.csv", "--overwrite", *options)
    return [(row["ground_x"], row["ground_y"], row["speed"]) for row in table(Path("out.csv"))]


def test_csv_has_metres_once_the_ground_is_given_or_drawn():
    write_run(Path("run"), WALK)
    assert set(exported()) == {("", "", "")}
    given = exported("--set", f"ground={GROUND['ground']}", "--stride", "15", "--only", "person")
    assert given == [("0.5", "2.4", "1.0"), ("2.0", "2.4", "1.0")]
    Path("run/scene.yaml").write_text(str(GROUND))
    assert exported()[:2] == [("0.5", "2.4", "1.0"), ("1.3", "2.4", "0.0")]


def test_a_cameras_ground_is_scaled_to_its_segments_of_another_size():
    write_segment(Path("camera"), 0, [[block(1)]], size=(128, 96))
    write_segment(Path("camera"), 60, [[block(2)]])
    Path("camera/scene.yaml").write_text(str(GROUND))
    assert exported(folder="camera") == [("0.25", "1.2", ""), ("0.5", "2.4", "")]


def test_pedpy_gets_people_at_an_even_rate_and_needs_a_ground():
    write_run(Path("run"), WALK)
    assert "`ground`" in snaketrack("export", "run", "--format", "pedpy", "-o", "out.txt", status=1)
    write_segment(Path("camera"), 0, WALK[:10], settings=GROUND)
    write_segment(Path("camera"), 1.5, WALK[15:], settings=GROUND)
    assert "resampled to 10" in snaketrack("export", "camera", "--format", "pedpy", "-o", "out.txt")
    assert "# framerate: 10\n" in Path("out.txt").read_text()
    assert np.loadtxt("out.txt") == pytest.approx(np.array([[1, n, 0.5 + n / 10, 2.4, 0] for n in range(20)]))


@pytest.mark.parametrize(("frames", "clock"), [(WALK, NOON), (WALK, None), ([[]], NOON)])
def test_to_pandas_has_the_rows_of_the_csv_export(frames, clock):
    run = open_run(write_run(Path("run"), frames, start_clock=clock, settings=GROUND))
    if frames[0]:
        run.correct(Label(1, "invité"))
    exported()
    stored = pandas.read_csv("out.csv")
    stored["clock"] = pandas.to_datetime(stored["clock"], utc=True)
    pandas.testing.assert_frame_equal(run.to_pandas(), stored, check_dtype=False, check_index_type=False)


def test_to_pandas_keeps_local_time_unless_its_offset_changes():
    with local_zone("CET-1CEST,M3.5.0,M10.5.0/3"):
        for second, offset in (50, "+01:00"), (59, "+00:00"):
            start = datetime(2026, 3, 29, 1, 59, second).astimezone()
            clocks = open_run(write_run(Path(str(second)), WALK, start_clock=start)).to_pandas().clock
            assert (clocks[0], clocks[0].isoformat()[-6:]) == (start, offset)


def test_to_pandas_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(Failure, match="extra `pandas`"):
        open_run(write_run(Path("run"), WALK)).to_pandas()
