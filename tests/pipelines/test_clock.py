"""One clock: decided when a frame is read, and the same wherever it is shown."""

import json
import shutil
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from pipelines.drawing.stretches import steady_stretches
from pipelines.footage.timeline import Footage, up_to_gap
from pipelines.formats.corrections import Merge, Split
from pipelines.formats.reader import open_run
from pipelines.web.review.desk import Desk
from tests.clips import numbered, write_clip
from tests.commands import GATE, json_lines, local_zone, snaketrack, table, walk
from tests.pipelines.report.runs import make_run
from tests.runs import NOON, block, write_segment
from tracker.results import Event

BERLIN = "CET-1CEST,M3.5.0,M10.5.0/3"
EVERYWHERE = "--set", "zones.all=[[0, 0], [128, 0], [128, 99], [0, 99]]"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with local_zone("UTC0"):
        yield


def dated(name, images, clock, **how):
    return write_clip(Path(name), images, tags=clock and {"creation_time": f"2026-03-14T{clock}Z"}, **how)


def events_in(folder, kind):
    return [event for event in json_lines(Path(folder, "events.jsonl")) if event["kind"] == kind]


@pytest.mark.parametrize("options", [(), ("--online",)], ids=["hindsight", "online"])
def test_files_with_gaps_give_what_they_give_apart_at_the_same_clock_times(options):
    """Someone vanishes just before the gate, and hours later someone is just past it."""
    parts = {"10:00:00": walk()[:20], "12:00:00": walk()[22:], "14:00:00": walk()}
    files = [dated(f"{number}.mp4", images, clock) for number, (clock, images) in enumerate(parts.items())]
    options = *options, *GATE, *EVERYWHERE, "--no-video"
    said = snaketrack("track", *files, "-o", "all", *options)
    for file in files:
        snaketrack("track", file, "-o", file.stem, *options)
    assert "jump 1:59:58.0 ahead, the first of 2 gaps" in said
    for kind in "track_began", "track_ended", "line_crossed", "zone_entered", "zone_left":
        apart = [event["clock"] for file in files for event in events_in(file.stem, kind)]
        assert [event["clock"] for event in events_in("all", kind)] == apart != []
    assert f"Line gate: {len(events_in('all', 'line_crossed'))} right" in said

    snaketrack("report", "all")
    snaketrack("export", "all", "--format", "csv", "-o", "all.csv")
    for name, kind in ("crossings", "line_crossed"), ("visits", "zone_entered"):
        clocks = [row["clock"] for row in table(Path(f"all/{name}.csv"))]
        assert clocks == [event["clock"] for event in events_in("all", kind)]
    rows, hours = json_lines(Path("all/tracks.jsonl")), {}
    for row in table(Path("all.csv")):
        clock = datetime.fromisoformat(row["clock"])
        assert clock == datetime.fromisoformat(rows[int(row["frame"])]["clock"])
        assert hours.setdefault(row["track"], clock.hour) == clock.hour
    page = Path("all/report.html").read_text()
    assert "10:00:00 to 14:00:03" in page
    assert "Nothing was recorded for 3 h 59 min" in page


def test_no_crossing_spans_a_gap_even_if_a_review_joins_the_tracks(monkeypatch):
    clocks = iter(NOON + timedelta(seconds=frame / 10, hours=frame >= 30) for frame in range(60))
    with monkeypatch.context() as patch:
        patch.setattr("pipelines.formats.writer.later", lambda *_: next(clocks))
        walks = {1: ((0, 20, 120), (2.9, 150, 120)), 2: ((3, 170, 120), (5.9, 300, 120))}
        folder = make_run(Path("run"), walks, range(60), video=None, start_clock=NOON)
    assert not any(
        "again" in reason for doubt in Desk(open_run(folder)).doubt_search()() for reason in doubt.reasons
    )
    open_run(folder).correct(Merge(2, into=1))
    said = snaketrack("report", folder, "--set", "lines.door=[[160, 0], [160, 240]]")
    assert "1 person, 0 crossings" in said


def test_the_blur_learns_the_scene_anew_after_a_gap():
    stretches = steady_stretches(np.arange(100) / 10, [Event("camera_moving", 4.5)], gaps=[60])
    assert stretches == [range(35), range(60, 100)]


@pytest.mark.parametrize(
    ("stamps", "given", "starts", "joined"),
    [
        (["10:00:00", "10:00:05"], None, ["10:00:00", "10:00:05"], True),
        (["10:00:00", "10:00:00"], None, ["10:00:00", "10:00:04"], True),
        (["10:00:00", None], None, ["10:00:00", "10:00:04"], True),
        ([None, "10:00:00"], None, [None, "10:00:00"], True),
        (["10:00:00", "09:00:00"], None, ["10:00:00", "09:00:00"], False),
        (["10:00:00", "12:00:00"], "07:00:00", ["07:00:00", "09:00:00"], False),
        ([None, "10:00:00", "12:00:00"], "07:00:00", ["07:00:00", "07:00:04", "09:00:04"], False),
    ],
    ids=str,
)
def test_each_input_begins_by_its_own_clock_moved_by_the_option(stamps, given, starts, joined):
    files = [dated(f"{number}.mp4", numbered(4), stamp, rate=1) for number, stamp in enumerate(stamps)]
    footage = Footage(files, began=given and datetime.fromisoformat(f"2026-03-14T{given}Z"))
    clocks = [picture.clock for picture in footage.pictures()]
    assert [clock and f"{clock:%X}" for clock in clocks[::4]] == starts
    assert [picture.clock for picture in footage.pictures(5)] == clocks[5:]
    assert (len(list(up_to_gap(footage.pictures()))) == len(clocks)) == joined


def test_the_summary_and_the_batch_say_where_the_start_came_from():
    Path("archive").mkdir()
    named = write_clip(Path("archive/cam2_20260314_090000.mp4"), numbered(2))
    tagged = dated("archive/door_20260314_090000.mp4", numbered(2), "10:00:00")
    plain = write_clip(Path("archive/plain.mp4"), numbered(2))
    assert "09:00:00+00:00, by the file's name" in snaketrack("track", named)
    assert "10:00:00+00:00, by the recording's own date" in snaketrack("track", tagged)
    assert "11:00:00+00:00, by --start-clock" in snaketrack(
        "track", tagged, "--start-clock", "2026-03-14 11:00"
    )
    assert "doesn't say when it began" in snaketrack("track", plain)
    assert "plain.mp4 has no start of its own, so it is taken to go on" in snaketrack("track", named, plain)
    for _ in "tracked", "skipped":
        snaketrack("batch", "archive", "-o", "out")
        starts = [(row["start"][11:19], row["start from"]) for row in table(Path("out/summary.csv"))]
        assert starts == [("09:00:00", "name"), ("10:00:00", "recording"), ("", "")]


@pytest.mark.parametrize(
    ("command", "start", "expected"),
    [
        ("track", "2026-03-29 01:59:59", "2026-03-29T03:00:01+02:00"),
        ("track", "2026-10-25 02:59:59", "2026-10-25T02:00:01+01:00"),
        ("track", "2026-03-29 01:59:59-05:00", "2026-03-29T02:00:01-05:00"),
        ("report", "2026-03-29 01:59:59", "2026-03-29T03:00:01+02:00"),
    ],
)
def test_a_local_clock_follows_summer_time(command, start, expected):
    option = {command: ("--start-clock", start)}
    with local_zone(BERLIN):
        snaketrack("track", write_clip(Path("a.mp4"), walk()), "-o", "run", *GATE, *option.get("track", ()))
        snaketrack("report", "run", *option.get("report", ()))
    (crossing,) = table(Path("run/crossings.csv"))
    assert datetime.fromisoformat(crossing["clock"]).isoformat(timespec="seconds") == expected
    if command == "track":
        assert [event["clock"] for event in events_in("run", "line_crossed")] == [crossing["clock"]]


def camera_with_a_review(second_start):
    """Three segments with a crossing in each, and a split in the second."""
    scene = {"lines": {"gate": [[32, 0], [32, 48]]}}
    segments = [
        write_segment(
            Path("camera"),
            start,
            [[block(track, left)] for left in (0, 10, 40, 50)],
            settings=scene,
            steady_start=NOON.timestamp() + 10 * track,
        )
        for track, start in enumerate([0, second_start, second_start + 10], 1)
    ]
    open_run("camera").correct(Split(2, frame=6))
    return segments


def crossings_and_ids():
    snaketrack("report", "camera")
    run = open_run("camera")
    assert not run.misfits
    return table(Path("camera/crossings.csv")), run.boxes().id.tolist()


@pytest.mark.parametrize("name", ["burglary", "0-kept", "20300101T000000Z"])
@pytest.mark.parametrize("which", range(3))
def test_renaming_or_copying_a_segment_changes_no_time_and_no_correction(which, name):
    segment = camera_with_a_review(10)[which]
    before = crossings_and_ids()
    shutil.copytree(segment, segment.with_name(name))
    assert crossings_and_ids() == before
    shutil.rmtree(segment)
    assert crossings_and_ids() == before


def test_segments_keep_their_order_and_their_clocks_when_the_clock_is_put_back():
    oldest, *_ = camera_with_a_review(-3600)
    crossings, ids = crossings_and_ids()
    assert [(row["time"], row["clock"][11:21]) for row in crossings] == [
        ("0.2", "12:00:00.2"),
        ("20.2", "11:00:10.2"),
    ]
    shutil.rmtree(oldest)
    assert crossings_and_ids()[1] == ids[4:]


def test_a_camera_whose_clock_is_put_back_keeps_its_newest_segments(monkeypatch):
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() - 3600 * any(Path("camera").glob("*/run.json")))
    monkeypatch.setattr("pipelines.live.session.warm_up", lambda *_: None)
    clip = write_clip(Path("a.mp4"), numbered(15))
    options = "--set", "live={segment_seconds: 1, keep_gigabytes: 1e-9}", "--no-preview"
    snaketrack("track", clip, "--online")  # so that no picture waits for the tracker to load
    snaketrack("live", clip, "-o", "camera", *options)
    (kept,) = Path("camera").glob("*/run.json")
    manifest = json.loads(kept.read_text())
    start = datetime.fromisoformat(manifest["start_clock"])
    assert start < datetime.fromtimestamp(real() - 3000, UTC)
    assert manifest["steady_start"] - start.timestamp() == pytest.approx(3600, abs=1)


def test_each_segment_is_counted_by_its_own_scene():
    def record(second, scale, ends, track):
        frames = [[block(track, left * scale, top=20 * scale - 10)] for left in (0, 10, 40, 50)]
        size, scene = (64 * scale, 48 * scale), {"lines": {"gate": ends}}
        write_segment(Path("camera"), second, frames, size=size, settings=scene)

    for track in 1, 2:
        record(track, 1, [[32, 0], [32, 48]], track)
    record(3, 4, [[128, 0], [128, 192]], 3)
    assert "3 crossings" in snaketrack("report", "camera")
    assert "Each part is counted with its own" in Path("camera/report.html").read_text()
    assert "6 crossings" in snaketrack("report", "camera", "--set", "lines.new=[[120, 0], [120, 192]]")
    Path("camera/report.yaml").unlink()
    record(4, 4, [[0, 100], [256, 100]], 4)
    assert "3 crossings" in snaketrack("report", "camera")
    assert Desk(open_run("camera")).frame(0)["tracks"][0].box == [0, 40, 40, 80]
