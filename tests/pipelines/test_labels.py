"""Each track has one label, and everything that counts or exports it agrees on which."""

import json
import threading
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
import yaml

from pipelines.config.counting import make_counter
from pipelines.config.settings import Settings
from pipelines.formats.corrections import Delete, Label, Merge, Split
from pipelines.formats.layout import BOX_INDEX
from pipelines.formats.reader import open_run
from pipelines.live.cameras import load_cameras
from pipelines.live.feeds import feed_for
from pipelines.live.monitor import Latest
from pipelines.live.watcher import Outputs, Watcher
from pipelines.report.findings import count_run
from pipelines.report.maps import with_heat, with_paths
from pipelines.stream.tracking import Result
from pipelines.web.preview import preview_routes
from pipelines.web.review.desk import Desk
from pipelines.web.server import Server
from tests.browser import open_page
from tests.clips import numbered, write_clip
from tests.commands import json_lines, snaketrack, table
from tests.pipelines.scripted import script
from tests.runs import SIZE, block, write_run, write_segment
from tracker.analytics.counts import Counts
from tracker.analytics.labels import LabelVotes
from tracker.results import LABELS, Event, Moment

SCENE = "--set", "lines.gate=[[32,0],[32,48]]", "--set", "zones.far=[[36,0],[64,0],[64,48],[36,48]]"
ODD = '=<b>"é"&\x1b'
STILL = [block(id, left=15 * id - 15, label=label) for id, label in enumerate([*LABELS, ODD], 1)]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def street(time):
    """A person who is doubted while crossing, and two vehicles, of which one ends as a person."""
    frame = round(time * 10)
    if frame < 20:
        yield block(1, left=2 * frame + 5, label="other" if 10 < frame < 17 else "person")
        yield block(2, left=50 - 2 * frame, top=26, label="vehicle")
    elif frame < 40:
        yield block(3, left=2 * frame - 35, label="vehicle" if frame < 36 else "person")


def export(kind, *options, status=0):
    return snaketrack("export", "run", "--format", kind, "-o", "out", "--no-images", *options, status=status)


@pytest.mark.parametrize("options", [(), ("--online",)], ids=["hindsight", "online"])
def test_events_summary_and_report_agree_on_labels_that_change(monkeypatch, options):
    script(monkeypatch, street)
    said = snaketrack("track", write_clip(Path("a.mp4"), numbered(40, SIZE)), "-o", "run", *SCENE, *options)
    assert "Seen: 1 person, 2 vehicles." in said
    assert "Line gate: 1 right, 0 left\nZone far: 1 visit\n" in said
    assert "Line gate (vehicles): 1 right, 1 left\nZone far (vehicles): 2 visits\n" in said
    assert "others" not in said
    assert json_lines(Path("run/tracks.jsonl"))[12]["tracks"][0]["label"] == "other"
    events = json_lines(Path("run/events.jsonl"))
    ends = {event["track"]: event["label"] for event in events if event["kind"] == "track_ended"}
    assert ends == {1: "person", 2: "vehicle", 3: "vehicle"}
    assert all("label" in event for event in events)

    assert "1 person, 1 crossing, 1 visit. 2 vehicles, 2 crossings, 2 visits." in snaketrack("report", "run")
    export("csv")
    for name in "run/crossings.csv", "run/visits.csv", "out":
        assert {(int(row["track"]), row["label"]) for row in table(Path(name))} == set(ends.items())
    people, others = Path("run/report.html").read_text(encoding="utf-8").split('id="others"')
    assert "<dt>People</dt><dd><b>1</b>" in people
    assert "<dt>Most at once</dt><dd><b>1</b>" in people
    assert "<dt>Crossings</dt><dd><b>1</b>" in people
    assert "<dt>Tracks</dt><dd>2</dd>" in others
    assert "Left ←</dt><dd>0</dd>" in people
    assert "Left ←</dt><dd>1</dd>" in others
    assert "#3 vehicle" in others


def test_a_batch_has_columns_for_each_label_and_counts_those_of_a_review(monkeypatch):
    script(monkeypatch, street)
    Path("in").mkdir()
    for name, frames in ("a", 40), ("b", 20):
        write_clip(Path(f"in/{name}.mp4"), numbered(frames, SIZE))
    snaketrack("batch", "in", "-o", "out", "--no-video", *SCENE)
    open_run("out/b.mp4").correct(Label(2, "person"))
    snaketrack("batch", "in", "-o", "out", "--no-video", *SCENE)
    columns = "people", "most at once", "line gate left", "tracks (vehicle)", "line gate left (vehicle)"
    rows = [[int(row[column]) for column in columns] for row in table(Path("out/summary.csv"))]
    assert rows == [[1, 1, 0, 2, 1], [2, 2, 1, 0, 0]]


def test_a_stored_track_has_the_label_of_its_ending_even_in_a_tie():
    labels = np.random.default_rng(0).choice([*LABELS, ODD], (6, 200)).tolist()
    frames = [[block(id, label=label) for id, label in enumerate(row, 1)] for row in labels]
    votes = LabelVotes()
    for tracks in frames:
        votes.update(Moment(0, tuple(tracks)))
    ends = votes.close(Event("track_ended", 0, {"track": id}) for id in range(1, 201))
    expected = [event.details["label"] for event in ends]
    for label, history in zip(expected, zip(*labels, strict=True), strict=True):
        assert history.count(label) == max(Counter(history).values())
    assert votes.totals == Counter(expected)
    write_run(Path("run"), frames)
    assert [track.label for track in next(open_run("run").rows()).tracks] == expected
    Path("run", BOX_INDEX).unlink()
    assert list(map(open_run("run").label_of, range(1, 201))) == expected


def test_labels_follow_corrections_and_one_given_in_review_wins():
    run = open_run(write_run(Path("run"), [[block(1, label=x)] for x in ["person"] * 2 + ["vehicle"] * 3]))
    steps = [
        (Split(1, frame=2), {1: "person", 2: "vehicle"}),
        (Label(2, "person"), {1: "person", 2: "person"}),
        (Label(2, ""), {1: "person", 2: "vehicle"}),
        (Merge(2, into=1), {1: "vehicle"}),
        (Delete(1), {}),
    ]
    desk = Desk(run)
    for correction, labels in steps:
        desk.correct(correction)
        assert {bar["id"]: bar["label"] for bar in desk.tracks()["tracks"]} == labels
    assert run.labels == {}
    desk.undo()
    assert (run.labels, desk.frame(0)["tracks"][0].label) == ({1: "vehicle"}, "vehicle")


def test_a_label_is_decided_over_all_the_segments_of_a_camera():
    write_segment(Path("live"), 0, [[block(1)]] * 2)
    write_segment(Path("live"), 1, [[block(2), block(1, label="bus")]] * 3)
    assert open_run("live").labels == {1: "bus"}


def test_every_export_holds_every_label_as_text():
    write_run(Path("run"), [STILL])
    for kind in "csv", "coco", "cvat", "yolo":
        snaketrack("export", "run", "--format", kind, "-o", kind, "--no-images", "--label", "shopper")
    names = ["shopper", "vehicle", "other", ODD]
    assert [row["label"] for row in table(Path("csv"))] == [*names[:3], f"'{ODD}"]
    coco = json.loads(Path("coco/annotations.json").read_bytes())
    categories = {category["id"]: category["name"] for category in coco["categories"]}
    assert [categories[entry["category_id"]] for entry in coco["annotations"]] == names
    classes = yaml.safe_load(Path("yolo/data.yaml").read_bytes())["names"]
    lines = Path("yolo/labels/000001.txt").read_text().splitlines()
    assert [classes[int(line.split()[0])] for line in lines] == names
    cvat = ElementTree.parse("cvat/annotations.xml")
    in_xml = [name.replace("\x1b", "\ufffd") for name in names]
    assert [track.get("label") for track in cvat.iter("track")] == in_xml
    assert {name.text for name in cvat.findall("meta/task/labels/label/name")} == set(in_xml)
    snaketrack("report", "run")
    assert '<b>"é"' not in Path("run/report.html").read_text(encoding="utf-8")


def test_mots_makes_pedestrians_only_of_people_and_of_the_users_own_names():
    open_run(write_run(Path("run"), [[*STILL, block(5, top=26)]])).correct(Label(5, "staff"))
    assert "class 10" in export("mots")
    rows = [" ".join(line.split()[1:3]) for line in Path("out").read_text().splitlines()]
    assert rows == ["2001 2", "1002 1", "10003 10", "10004 10", "2005 2"]


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ("", [1, 2, 3, 4]),
        ("--only person", [1, 3]),
        ("--only vehicle --only person", [1, 2, 3]),
        ("--only person --label shopper", [1, 3]),
        ("--only shopper --label shopper", [1]),
    ],
)
def test_only_picks_tracks_by_label(options, ids):
    open_run(write_run(Path("run"), [STILL])).correct(Label(3, "person"))
    for kind in "mot", "masks":
        snaketrack("export", "run", "--format", kind, "-o", kind, *options.split())
    assert np.loadtxt("mot", delimiter=",", ndmin=2)[:, 1].tolist() == ids
    assert np.unique(cv2.imread("masks/000001.png", cv2.IMREAD_UNCHANGED)).tolist() == [0, *ids]


def test_only_fixes_the_classes_and_names_a_label_that_no_track_has():
    write_run(Path("run"), [STILL[:2]])
    refusal = export("yolo", "--only", "cars", status=1)
    assert "is labelled 'cars': its labels are 'person', 'vehicle'" in refusal
    assert not Path("out").exists()
    assert "No track in run is labelled 'other'" in export("yolo", "--only", "other", "--only", "vehicle")
    assert yaml.safe_load(Path("out/data.yaml").read_bytes())["names"] == ["other", "vehicle"]
    assert [line[0] for line in Path("out/labels/000001.txt").read_text().splitlines()] == ["1"]


def test_the_maps_show_only_people():
    scene = np.full((48, 64, 3), 128, np.uint8)
    mixed, alone = (count_run(open_run(write_run(Path(f"{n}"), [STILL[:n]] * 2))) for n in (4, 1))
    for draw in with_heat, with_paths:
        assert np.array_equal(draw(scene, mixed.traces), draw(scene, alone.traces))


def test_a_video_of_only_people_leaves_out_the_vehicles(monkeypatch):
    script(monkeypatch, street)
    snaketrack("track", write_clip(Path("a.mp4"), numbered(60, SIZE)), "-o", "run", "--no-video")
    assert "Rendered 30 frames" in snaketrack("render", "run", "--only-people")
    open_run("run").correct(Label(1, "other"))
    assert "has no people" in snaketrack("render", "run", "--only-people", "--overwrite", status=1)


def test_a_cameras_preview_tells_people_from_the_rest_and_shows_its_doubts(tmp_path):
    counts = Counts({"gate": {"right": 0}}, {}, {}).added("<b>", crossings={("gate", "right"): 2})
    [camera] = load_cameras("rtsp://127.0.0.1:1/never-opened")
    watcher = Watcher(camera, feed_for(camera.source, camera.settings), Outputs(tmp_path), threading.Event())
    result = Result(Moment(0, tuple(STILL[:2])), counts, None, None)
    counter = make_counter(Settings(lines={"gate": ((5, 0), (5, 9))}), (10, 10))
    watcher.monitor.note_result(Latest(result, counter, datetime.now(UTC)), lag=0)
    watcher.monitor.doubts = {"unseen_ground": "No ground."}
    with Server(preview_routes([watcher]), port=0) as server, open_page(server.url) as page:
        assert page.locator(".doubts li").text_content() == "No ground."
        assert page.locator(".people").text_content() == "1"
        shown = page.locator(".counts li").all_text_contents()
    assert shown == ["gate: 0 right", "gate (<b>): 2 right", "vehicle: 1 in view"]
