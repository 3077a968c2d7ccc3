import base64
import json
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone
from itertools import combinations

import cv2
import numpy as np
import pytest

from pipelines.drawing.colours import colour_of
from pipelines.formats.corrections import Delete, Merge
from pipelines.formats.manifest import Manifest
from pipelines.formats.reader import open_run
from pipelines.formats.writer import RunWriter
from pipelines.report import gallery, gathering, thumbnails
from pipelines.report.findings import count_run
from pipelines.report.maps import name_places
from pipelines.report.wording import length
from tests.commands import table
from tests.pipelines.report.runs import COATS, SCENE, SIZE, make_run, report
from tracker.analytics.counter import Counter
from tracker.analytics.geometry import Line
from tracker.results import Moment, Track


@pytest.fixture
def folder(tmp_path):
    return make_run(tmp_path / "run", settings=SCENE)


def page_of(folder):
    return (folder / "report.html").read_text(encoding="utf-8")


def thumbnail_colours(folder):
    """The colour at the middle of each track's thumbnail."""
    colours = {}
    for data, id in re.findall(r'base64,([^"]+)" alt="Track (\d+)"', page_of(folder)):
        picture = cv2.imdecode(np.frombuffer(base64.b64decode(data), np.uint8), cv2.IMREAD_COLOR)
        colours[int(id)] = pytest.approx(picture[len(picture) // 2, picture.shape[1] // 2].tolist(), abs=25)
    return colours


def crossings_in(folder):
    """Without the labels."""
    return [tuple(row.values())[:-1] for row in table(folder / "crossings.csv")]


def test_the_tables_hold_each_crossing_and_visit(folder):
    assert "3 people, 2 crossings, 2 visits" in report(folder)
    assert table(folder / "crossings.csv") == [
        {"time": "3.6", "line": "door", "track": "1", "direction": "right", "label": "person"},
        {"time": "6.6", "line": "door", "track": "2", "direction": "left", "label": "person"},
    ]
    assert (folder / "visits.csv").read_text().split() == [
        "zone,track,entered,left,dwell,label,cut",
        "till,2,3.6,5.6,2.0,person,",
        "till,1,4.6,6.6,2.0,person,",
    ]


def test_a_new_line_needs_no_new_run_and_the_earlier_report_is_kept(folder, tmp_path):
    report(folder)
    earlier = page_of(folder)
    report(folder)
    assert not (folder / "earlier-reports").exists()
    (tmp_path / "more.yaml").write_text("lines: {gate: [[100, 150], [100, 240]]}")
    report(folder, "--config", str(tmp_path / "more.yaml"))
    assert [line for _, line, *_ in crossings_in(folder)] == ["door", "door", "gate"]
    assert page_of(folder / "earlier-reports" / "1") == earlier
    (folder / "report.yaml").unlink()
    report(folder, "--overwrite")
    assert page_of(folder) == earlier
    assert not (folder / "earlier-reports" / "2").exists()


def test_the_scene_drawn_in_review_replaces_the_saved_one(folder):
    (folder / "scene.yaml").write_text("lines: {gate: [[100, 150], [100, 240]]}")
    assert "scene.yaml" in report(folder)
    assert crossings_in(folder) == [("8.1", "gate", "2", "left")]


def test_corrections_are_applied(tmp_path):
    walks = {
        1: ((0, 20, 120), (3, 140, 120)),
        2: ((4, 180, 120), (7, 300, 120)),
        3: ((0, 9, 99), (9, 300, 99)),
    }
    run = open_run(make_run(tmp_path / "run", walks, settings=SCENE))
    run.correct(Merge(2, into=1))
    run.correct(Delete(3))
    assert "1 person" in report(run.folder)
    assert crossings_in(run.folder) == [("4.0", "door", "1", "right")]


@pytest.mark.parametrize(
    "how", [{}, {"speed": "veryfast"}, {"video": "source"}, {"frames": range(15, 120)}], ids=str
)
def test_each_thumbnail_shows_its_own_person(tmp_path, how):
    report(folder := make_run(tmp_path / "run", **how))
    assert thumbnail_colours(folder) == {id: list(coat) for id, coat in COATS.items()}


@pytest.mark.parametrize("why", ["asked", "no video", "broken video", "over budget"])
def test_silhouettes_stand_in_for_photographs(folder, why, monkeypatch):
    if why == "no video":
        (folder / "annotated.mp4").unlink()
    elif why == "broken video":
        (folder / "annotated.mp4").write_bytes(b"")
    elif why == "over budget":
        monkeypatch.setattr(thumbnails, "PIXELS_AN_HOUR", 0)
    report(folder, *["--no-photos"] * (why == "asked"))
    assert thumbnail_colours(folder) == {id: list(colour_of(id)[::-1]) for id in COATS}
    assert ("annotated.mp4#t=" in page_of(folder)) == ("video" not in why)


def test_of_a_throng_the_page_shows_a_sample_and_counts_everyone(folder, monkeypatch):
    monkeypatch.setattr(gallery, "MOST_SHOWN", 2)
    monkeypatch.setattr(gallery, "SAMPLE", 2)
    assert "3 people" in report(folder)
    assert set(thumbnail_colours(folder)) == {1, 3}
    assert "An even sample of 2" in page_of(folder)


@pytest.mark.parametrize("seed", range(3))
def test_a_report_finds_what_was_counted_frame_by_frame(tmp_path, seed, monkeypatch):
    monkeypatch.setattr(gathering, "BATCH", 100)
    random = np.random.default_rng(seed)
    corners = (140 + 130 * np.sin(random.normal(0, 0.15, (600, 4, 2)).cumsum(axis=0))).round() + 0.25
    present = np.repeat(random.random((60, 4)) < 0.6, 10, axis=0)
    scene = SCENE | {"lines": SCENE["lines"] | {"short": [[60, 100], [200, 180]]}}
    counter, events = Counter(scene["lines"], scene["zones"], SIZE), []
    with RunWriter(tmp_path, Manifest(sources=(), size=SIZE, settings=scene)) as run:
        for frame in range(600):
            here = np.flatnonzero(present[frame]).tolist()
            tracks = (Track(id + 1, (*corners[frame, id].tolist(), 20, 50), (), 1) for id in here)
            run.write(moment := counter.update(Moment(frame / 2, tuple(tracks))))
            events += moment.events
    events += counter.finish()
    findings = count_run(open_run(tmp_path))
    crossed = [
        (e.time, e.details["track"], e.details["direction"]) for e in events if e.kind == "line_crossed"
    ]
    left = [(e.details["track"], e.details["dwell"]) for e in events if e.kind == "zone_left"]
    assert min(len(crossed), len(left)) > 10
    assert sorted(findings.crossings[["time", "track", "direction"]].tolist()) == sorted(crossed)
    assert sorted(findings.visits[["track", "dwell"]].tolist()) == sorted(left)


def test_links_count_from_the_start_of_the_video(tmp_path):
    report(folder := make_run(tmp_path / "run", frames=range(20, 120)))
    assert re.search(r'id="track-2"[^>]*href="annotated.mp4#t=1.001"', page_of(folder))


def test_the_page_gives_away_no_path(folder):
    report(folder)
    assert "hall.mp4" in page_of(folder)
    assert "/private" not in page_of(folder)
    assert str(folder) not in page_of(folder)


def test_a_given_start_puts_clock_times_everywhere(folder):
    report(folder, "--start-clock", "2026-03-14 23:59:55+02:00")
    assert table(folder / "crossings.csv")[1]["clock"] == "2026-03-15T00:00:01.600+02:00"
    assert table(folder / "visits.csv")[0]["clock"] == "2026-03-14T23:59:58.600+02:00"
    assert "Saturday 14 March 2026, 23:59:55 to 15 March 2026, 00:00:06" in page_of(folder)
    assert "15 Mar 00:00:03" in page_of(folder)


def test_a_start_stored_in_utc_is_shown_in_local_time(tmp_path, monkeypatch):
    start = datetime(2026, 3, 14, 8, tzinfo=UTC)
    folder = make_run(tmp_path / "run", video=None, settings=SCENE, start_clock=start)
    monkeypatch.setenv("TZ", "EET-2")
    command = [sys.executable, "-X", "importtime", "-m", "pipelines", "report", folder]
    assert "numba" not in subprocess.run(command, check=True, capture_output=True, text=True).stderr
    assert table(folder / "crossings.csv")[0]["clock"] == "2026-03-14T10:00:03.600+02:00"


def test_a_live_folder_is_one_timeline_with_its_gaps_marked(tmp_path):
    start = datetime(2026, 3, 14, 9, tzinfo=timezone(timedelta(hours=1)))
    camera, live = tmp_path / "camera", {"live": True, "settings": SCENE}
    make_run(camera / "a", {1: ((0, 20, 120), (3, 140, 120))}, range(31), start_clock=start, **live)
    second, third = start + timedelta(seconds=3.1), start + timedelta(minutes=10)
    make_run(camera / "b", {1: ((0, 144, 120), (1, 184, 120))}, range(20), start_clock=second, **live)
    make_run(camera / "c", {2: ((1, 190, 99), (2, 130, 99))}, range(30), start_clock=third, **live)
    assert "2 people" in report(camera)
    assert [row[2:] for row in crossings_in(camera)] == [
        ("1", "right", "2026-03-14T09:00:03.600+01:00"),
        ("2", "left", "2026-03-14T09:10:01.600+01:00"),
    ]
    assert "Nothing was recorded for 9 min 55 s" in page_of(camera)
    assert "8.1 s of footage" in page_of(camera)
    assert re.search(r'id="track-2"[^>]*href="c/annotated.mp4#t=1.001"', page_of(camera))
    assert thumbnail_colours(camera) == {id: list(COATS[id]) for id in (1, 2)}


@pytest.mark.parametrize("frames", [1, 50])
def test_an_empty_scene_gets_a_report(tmp_path, frames):
    report(folder := make_run(tmp_path / "run", {}, range(frames), settings=SCENE))
    assert 0 < page_of(folder).index("Nobody was seen") < page_of(folder).index('id="totals"')
    assert (folder / "crossings.csv").read_text(encoding="utf-8-sig") == "time,line,track,direction,label\n"


def test_an_unfinished_run_says_so(folder):
    manifest = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(manifest | {"finished": False}))
    report(folder)
    assert "had not finished" in page_of(folder)


@pytest.mark.parametrize(
    ("setting", "status", "name"),
    [("lines.far=[[900, 0], [900, 99]]", 1, "line 'far'"), ("zones.thin=[[0, 0], [9, 9]]", 2, "thin")],
)
def test_a_faulty_scene_is_named_and_nothing_is_written(folder, setting, status, name):
    assert name in report(folder, "--set", setting, status=status)
    assert not (folder / "report.html").exists()


def test_a_run_without_frames_is_refused(tmp_path):
    assert "no frames" in report(make_run(tmp_path / "run", frames=(), video=None), status=1)


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(0, "0 s"), (4.46, "4.5 s"), (59.7, "1 min"), (200, "3 min 20 s"), (7205, "2 h"), (90_000, "1 d 1 h")],
)
def test_lengths_of_time_read_well(seconds, words):
    assert length(seconds) == words


def test_names_on_the_map_keep_clear_of_each_other_and_of_the_edges():
    places = name_places(
        [Line("entrance", ((x, -50), (x, 900))) for x in range(0, 501, 25)], (500, 400), 0.022
    )
    assert all(25 <= x <= 475 and 15 <= y <= 120 for x, y in places)
    assert all(abs(a[0] - b[0]) > 55 or abs(a[1] - b[1]) > 15 for a, b in combinations(places, 2))
