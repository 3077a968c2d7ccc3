"""Counts by interval, journeys, metres, spans and trust."""

import os
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pandas
import pytest

from pipelines import open_run
from pipelines.formats.corrections import Label, Merge
from pipelines.formats.manifest import Manifest, Source
from pipelines.formats.ownership import Claim
from pipelines.formats.writer import RunWriter
from tests.commands import local_zone, snaketrack, table
from tests.runs import GROUND, NOON, SIZE, block, write_run, write_segment
from tracker.results import Event, Moment

BERLIN = "CET-1CEST,M3.5.0,M10.5.0/3"
DOOR = {"lines": {"entrée": [[32, 0], [32, 48]]}, "counting": {"directions": {"entrée": {"right": "in"}}}}
MAT = {"zones": {"mat": [[40, 10], [60, 10], [60, 40], [40, 40]]}}


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def walk(track, lefts=(0, 10, 40, 50), **looks):
    return [[block(track, left, **looks)] for left in lefts]


def record(folder, start, minutes, first_id=1, live=True, events=(), **manifest):
    """A frame every 5 s. In each minute someone crosses and stays on the mat; every third is a vehicle."""
    manifest = {"settings": DOOR | MAT, "live": live, "start_clock": start, **manifest}
    with RunWriter(Path(folder), Manifest(sources=(Source("camera"),), size=SIZE, **manifest)) as run:
        for frame in range(12 * minutes):
            track, step = first_id + frame // 12, frame % 12
            lefts = (0, 10, 45, 44, 46, 45, 10) if track % 2 else (0, 10, 45, 45)
            label = "person" if track % 3 else "vehicle"
            run.write(Moment(5 * frame, tuple(block(track, x, label=label) for x in lefts[step : step + 1])))
        for event in events:
            run.write_event(event)
        run.finish()


def frame(name, folder="camera"):
    rows = pandas.read_csv(Path(folder, f"{name}.csv"))
    for column in {"start", "end", "clock"}.intersection(rows):
        rows[column] = pandas.to_datetime(rows[column], utc=True)
    return rows


def page(folder="camera"):
    return Path(folder, "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("eve", "interval", "starts"),
    [
        ("2026-03-28", "1h", "23:00+01 00:00+01 01:00+01 03:00+02"),
        ("2026-03-28", "2h", "22:00+01 00:00+01 03:00+02"),
        ("2026-10-24", "1h", "23:00+02 00:00+02 01:00+02 02:00+02 02:00+01"),
        ("2026-10-24", "2h", "22:00+02 00:00+02 02:00+02"),
        ("2026-10-24", "1d", "00:00+02 00:00+02"),
        ("2026-10-24", "15m", None),
    ],
)
def test_the_tables_agree_across_midnight_a_gap_and_summer_time(eve, interval, starts):
    with local_zone(BERLIN):
        start = datetime.fromisoformat(f"{eve} 23:40").astimezone()
        later = start + timedelta(hours=2 if "03-" in eve else 3)
        record("camera/a", start, 30)
        record("camera/b", later.astimezone(), 40, first_id=100)
        snaketrack("report", "camera", "--interval", interval, "--no-photos")
    written = dict.fromkeys(
        row["start"][11:16] + row["start"][19:22] for row in table(Path("camera/counts.csv"))
    )
    counts, crossings, visits, occupancy = map(frame, ("counts", "crossings", "visits", "occupancy"))
    assert starts is None or list(written) == list(dict.fromkeys(starts.split()))
    assert counts["count"].sum() == len(crossings) > 100
    for row in counts.itertuples():
        own = crossings[(crossings.direction == row.direction) & (crossings.label == row.label)]
        found = own.clock.between(row.start, row.end, inclusive="left").sum()
        assert row.count == found if row.coverage else pandas.isna(row.count) and not found
    intervals = counts.drop_duplicates("start")
    assert intervals.start[1:].tolist() == intervals.end[:-1].tolist()
    seconds = (intervals.end - intervals.start).dt.total_seconds()
    assert (seconds * intervals.coverage).sum() == pytest.approx(70 * 60, abs=0.001 * seconds.sum())
    recorded = (occupancy.end - occupancy.start).dt.total_seconds() * occupancy.coverage
    assert (occupancy["mean"] * recorded).sum() == pytest.approx(visits.dwell.sum(), rel=0.05)
    assert (occupancy.entries.sum(), occupancy.most.max()) == (len(visits), 1)
    assert set(frame("journeys").track) == set(crossings.track)
    assert (set(counts.line), set(counts.direction)) == ({"entrée"}, {"in", "left"})


def test_only_a_table_with_accents_is_marked_as_utf_8_for_spreadsheets():
    record("camera/a", NOON, 1)
    snaketrack("report", "camera")
    assert (
        Path("camera/counts.csv").read_bytes().startswith(b"\xef\xbb\xbfstart,end,line,direction,label,count")
    )
    assert Path("camera/visits.csv").read_bytes().startswith(b"zone,")


@pytest.mark.parametrize("earlier", [{}, {"lines": DOOR["lines"]}])
def test_a_line_or_a_direction_that_was_not_there_yet_has_no_zeros(earlier):
    record("camera/a", NOON, 15, settings=earlier)
    record("camera/b", NOON + timedelta(minutes=15), 5, first_id=100)
    snaketrack("report", "camera", "--interval", "15m")
    people_in = frame("counts").query("label == 'person' and direction == 'in'")
    assert people_in["count"].fillna(-1).tolist() == [-1, 4]
    assert people_in.coverage.tolist() == [0, 0.333]


def test_a_track_is_one_across_segments_with_its_majoritys_label_or_that_of_the_review():
    write_segment(Path("camera"), 0, walk(1, range(10)), settings=DOOR)
    write_segment(Path("camera"), 1, walk(1, (40, 45), label="other"), settings=DOOR)
    write_segment(Path("camera"), 60, walk(2), settings=DOOR)
    write_segment(Path("camera"), 120, walk(3), settings=DOOR)
    assert "3 people, 3 crossings" in snaketrack("report", "camera")
    open_run("camera").correct(Label(1, "car"))
    open_run("camera").correct(Merge(3, into=2))
    assert "1 person, 2 crossings. 1 labelled 'car', 1 crossing" in snaketrack("report", "camera")
    assert frame("counts").groupby("label")["count"].sum().to_dict() == {"car": 1, "person": 2}


def test_dates_are_chosen_whole_and_neighbouring_spans_add_up():
    with local_zone("UTC"):
        for day in range(4):
            record(
                f"camera/{day}", datetime(2026, 6, 1 + day, 23, 50, tzinfo=UTC), 20, first_id=100 * day + 1
            )
        snaketrack("report", "camera")
        whole, parts = table(Path("camera/crossings.csv")), []
        assert all(words in page() for words in ("The busiest day was", "The busiest hour was", "Day by day"))
        for span in ("--to", "2026-06-02"), ("--from", "2026-06-03", "--to", "2026-06-04 00:00:10"):
            snaketrack("report", "camera", *span)
            parts += table(Path("camera/crossings.csv"))
        assert table(Path("camera/counts.csv"))[0]["start"] == "2026-06-03T00:00:00+00:00"
        snaketrack("report", "camera", "--from", "2026-06-04 00:00:10", "--to", "2100-01-01")
        assert table(Path("camera/counts.csv"))[-1]["end"] == "2026-06-05T00:15:00+00:00"
        assert parts + table(Path("camera/crossings.csv")) == whole


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--interval", "15"], 2, "number and its unit"),
        (["--interval", "7m"], 2, "divide a day"),
        (["--interval", "1s"], 2, "more than 50,000 intervals"),
        (["--from", "14/03/2026"], 2, "year first"),
        (["--from", "2026-06-02", "--to", "2026-06-01"], 2, "must come after"),
        (["--from", "2027-01-01"], 1, "no footage between"),
        (["--set", "ground=[[0,0,0,0],[9,0,1,0],[18,0,2,0],[0,9,0,1]]"], 1, "in a row"),
    ],
)
def test_wrong_options_are_named(options, status, message):
    record("camera/a", NOON, 1)
    record("camera/b", NOON + timedelta(days=2), 1, first_id=9)
    assert message in snaketrack("report", "camera", *options, status=status)
    assert not Path("camera/report.html").exists()


def batch(*starts):
    with Claim(Path("out"), "batch", ["summary.csv"], overwrite=True) as claim:
        (claim.drafts / "summary.csv").write_text("file,status,problem\n")
        claim.publish()
    for name, minutes in starts:
        record(f"out/{name}", None if minutes is None else NOON + timedelta(minutes=minutes), 10, live=False)


def test_a_batch_of_one_camera_is_one_report_and_what_two_files_share_counts_once():
    batch(("east/b.mp4", 0), ("east/a.mp4", 8), ("east/c.mp4", 60), ("east/undated.mp4", None))
    said = snaketrack("report", "out")
    assert "19 people" in said
    assert "Left out for want of a clock time: 1 recording, such as east/undated.mp4" in said
    crossings = frame("crossings", "out")
    assert list(crossings.recording.unique()) == ["east/b.mp4", "east/a.mp4", "east/c.mp4"]
    assert not crossings.clock.duplicated().any()
    assert "Nothing was recorded for 42 min" in page("out")
    batch(("west/b.mp4", 1))
    assert "were recorded at the same time" in snaketrack("report", "out", status=1)
    assert "7 people" in snaketrack("report", "out/west")


def test_recordings_without_clocks_are_laid_end_to_end():
    batch(("1.mp4", None), ("2.mp4", None))
    assert "end to end" in snaketrack("report", "out", "--interval", "10m")
    assert frame("occupancy", "out").entries.sum() == 20
    assert {(row["start"], row["coverage"]) for row in table(Path("out/counts.csv"))} == {
        ("0", "1.0"),
        ("600", "1.0"),
    }
    assert "--start-clock" in snaketrack("report", "out", "--from", "2026-06-01", status=1)


def test_journeys_go_from_the_first_place_to_the_last():
    record("run", None, 2, live=False)
    snaketrack("report", "run")
    journeys = [
        (row["from"], row["via"], row["to"], row["seconds"]) for row in table(Path("run/journeys.csv"))
    ]
    assert journeys == [("entrée", "mat", "entrée", "20.0"), ("entrée", "", "mat", "0.0")]


def test_a_ground_in_the_scene_file_gives_speeds_areas_and_a_plan():
    write_run(Path("run"), walk(1, range(54)), settings=DOOR | MAT)
    Path("run/scene.yaml").write_text(f"ground: {[*GROUND['ground'], [30, 20, 3, 2]]}")
    assert "fit to within 0.00 m" in snaketrack("report", "run")
    assert frame("crossings", "run").speed.tolist() == [1.0]
    assert frame("journeys", "run").eval("metres / seconds").tolist() == pytest.approx([1])
    occupancy = frame("occupancy", "run")
    assert occupancy.density.tolist() == pytest.approx((occupancy["mean"] / 6).tolist(), abs=1e-3)
    assert all(words in page("run") for words in ("1.00 m/s", "6.0 m²", 'class="walk"'))


def test_visits_cut_short_are_marked():
    frames = [*walk(1, [45] * 5 + [10]), *[[]] * 20, *walk(2, [45] * 250), *[[]] * 20, *walk(3, (10, 45, 45))]
    write_run(Path("run"), frames, settings=MAT)
    snaketrack("report", "run")
    assert [row["cut"] for row in table(Path("run/visits.csv"))] == ["start", "still", "end"]
    assert "3 visits were cut short" in page("run")


def test_doubts_are_given_with_their_stretches():
    moved = Event("camera_moving", 60), Event("camera_steady", 120)
    with local_zone("UTC"):
        record("camera/a", NOON, 15, events=moved)
        record("camera/b", NOON + timedelta(minutes=15), 15, 100)
        record("camera/c", NOON + timedelta(minutes=30), 15, 200, health={"doubts": {"dark": "It was dark."}})
        snaketrack("report", "camera", "--interval", "15m")
    assert frame("counts").drop_duplicates("start").doubts.fillna("").tolist() == [
        "camera_moving",
        "",
        "dark",
    ]
    assert "doubted itself for 16 min" in page()
    assert "It was dark. <span>12:30 to 12:45" in page()
    assert "nobody was tracked. <span>12:01 to 12:02" in page()


def test_of_a_long_run_only_the_doubted_stretches_are_marked():
    health = {"doubts": {"dark": "It was dark."}, "doubted": {"dark": [[960, 1080], [2400, 2460]]}}
    with local_zone("UTC"):
        record("camera/a", NOON, 15)
        record("camera/b", NOON + timedelta(minutes=15), 45, 100, health=health)
        snaketrack("report", "camera", "--interval", "15m")
    assert frame("counts").drop_duplicates("start").doubts.fillna("").tolist() == ["", "", "dark", "dark"]
    assert "It was dark. <span>12:31 to 12:33; 12:55 to 12:56" in page()


def test_an_area_excluded_after_tracking_is_left_out_and_said_to_be():
    frames = [[block(1, left), block(2, left, top=26)] for left in (0, 10, 40, 50)]
    write_run(Path("run"), frames, settings=DOOR)
    Path("run/scene.yaml").write_text("exclude: [[[0, 25], [64, 25], [64, 48], [0, 48]]]")
    said = snaketrack("report", "run")
    assert "1 person, 1 crossing" in said
    assert "1 area excluded since tracking" in said
    assert "1 area excluded since tracking" in page("run")


def test_settings_are_remembered_until_another_config_or_a_later_drawing():
    def crossed(*options):
        snaketrack("report", "run", *options)
        return Counter(row["line"] for row in table(Path("run/crossings.csv")))

    write_run(Path("run"), walk(1))
    Path("one.yaml").write_text(str(DOOR | GROUND), encoding="utf-8")
    Path("two.yaml").write_text("lines: {'no': [[20, 0], [20, 48]]}")
    assert crossed("--config", "one.yaml") == crossed("--title", "Again") == {"entrée": 1}
    assert table(Path("run/crossings.csv"))[0]["direction"] == "in"
    snaketrack("export", "run", "--format", "pedpy", "-o", "paths.txt")
    assert crossed("--set", "lines.b=[[40, 0], [40, 48]]") == crossed() == {"entrée": 1, "b": 1}
    assert crossed("--config", "two.yaml") == crossed() == {"no": 1}
    Path("run/scene.yaml").write_text("lines: {'no': [[0, 2], [64, 2]]}")
    os.utime("run/report.yaml", (0, 0))
    assert crossed() == {}
