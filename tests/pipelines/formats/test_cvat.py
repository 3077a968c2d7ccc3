"""The rules of CVAT's importer, which datumaro doesn't check."""

import json
import struct
import subprocess
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest

from benchmarks.cvat_model import between, shown_polygons
from pipelines.commands.export import export
from pipelines.formats.exports.keyframes import iou, pair_up, polygon_at
from pipelines.formats.exports.shapes import signed_area
from pipelines.formats.manifest import Source
from tests.clips import number_of, numbered, write_clip
from tests.commands import snaketrack
from tests.runs import block, rectangle, write_run
from tracker.raster import fill, runs
from tracker.results import Track


def exported(tmp_path, frames, *options):
    path = tmp_path / "out.xml"
    arguments = [write_run(tmp_path / "run", frames), "--format", "cvat", "-o", path, *options]
    export(list(map(str, arguments)), standalone_mode=False)
    return path


def keyframes(path):
    keys = ElementTree.parse(path).iterfind("track/polygon[@keyframe='1']")
    return [(int(key.get("frame")), "out" if key.get("outside") == "1" else "in") for key in keys]


@pytest.mark.parametrize("seed", range(30))
def test_the_exporter_interpolates_as_the_literal_model_does(seed):
    random = np.random.default_rng(seed)
    first, last = (random.uniform(0, 50, (random.integers(3, 30), 2)) for _ in range(2))
    share = random.random()
    assert np.allclose(polygon_at(pair_up(first, last), share), between(first.tolist(), last.tolist(), share))


def test_repeated_vertices_are_paired_as_in_the_literal_model():
    random = np.random.default_rng(0)
    for _ in range(100):
        first, last = (random.uniform(0, 50, (8, 2)).repeat(random.integers(1, 3, 8), axis=0) for _ in "ab")
        assert np.allclose(polygon_at(pair_up(first, last), 0.4), between(first.tolist(), last.tolist(), 0.4))


@pytest.mark.parametrize("seed", range(10))
def test_the_iou_of_runs_is_that_of_the_masks(seed):
    polygon, *outline = np.random.default_rng(seed).uniform(-10, 50, (3, 9, 2))
    ours, theirs = fill([polygon], (40, 30)), fill(outline, (40, 30))
    assert iou(polygon, runs(outline, (40, 30)), (40, 30)) == (ours & theirs).sum() / (ours | theirs).sum()


def test_a_straight_walk_needs_keyframes_only_where_it_turns(tmp_path):
    lefts = [*range(0, 48, 6), *range(48, -1, -6)]
    assert keyframes(exported(tmp_path, [[block(1, left)] for left in lefts])) == [
        (0, "in"),
        (8, "in"),
        (16, "in"),
    ]


def test_a_track_is_closed_after_each_visible_run_but_never_past_the_end(tmp_path):
    seen, hidden = [block(7)], [block(7, state="occluded")]
    path = exported(tmp_path, [[], seen, seen, hidden, seen, [], [], seen])
    assert keyframes(path) == [(1, "in"), (2, "in"), (3, "out"), (4, "in"), (5, "out"), (7, "in")]
    assert set(shown_polygons(path)) == {(1, 7), (2, 7), (4, 7), (7, 7)}
    assert len(ElementTree.parse(path).findall("track")) == 1


@pytest.mark.parametrize(("last", "expected"), [(5, [(4, "in"), (7, "out")]), (8, [(7, "in"), (8, "out")])])
def test_a_range_keeps_the_videos_frame_numbers_and_is_closed(tmp_path, last, expected):
    path = exported(tmp_path, [[block(1)]] * 9, "--first", 1, "--last", last, "--stride", 3)
    assert keyframes(path) == [(1, "in"), *expected]


def test_someone_who_stands_for_long_has_every_frame_once(tmp_path):
    path = exported(tmp_path, [[block(1)]] * 250)
    assert [int(shape.get("frame")) for shape in ElementTree.parse(path).iter("polygon")] == list(range(250))
    assert len(keyframes(path)) == 4


def test_the_first_vertex_and_the_winding_are_steady(tmp_path):
    house = np.array([[10, 2], [16, 9], [16, 30], [4, 30], [4, 9]], float)
    rings = [np.roll(house, turn, axis=0)[:: (-1) ** turn] for turn in range(5)]
    path = exported(tmp_path, [[Track(1, (4, 2, 12, 28), (ring,), 1)] for ring in rings], "--mean-iou", 1)
    for polygon in shown_polygons(path).values():
        assert polygon[0] == (10, 2)
        assert signed_area(np.array(polygon)) > 0


def test_a_sliver_is_still_a_polygon(tmp_path):
    path = exported(tmp_path, [[Track(1, (0, 0, 1, 40), (rectangle(0.4, 0, 0.2, 40),), 1)]] * 3)
    assert all(len(polygon) >= 3 for polygon in shown_polygons(path).values())


def test_a_label_stays_text_and_is_defined_for_the_task(tmp_path):
    label = "<b> & \"é'"
    root = ElementTree.parse(exported(tmp_path, [[block(1)]], "--label", label))
    assert root.find("track").get("label") == root.findtext("meta/task/labels/label/name") == label
    (definition,) = json.loads((tmp_path / "out.labels.json").read_text())
    assert (definition["name"], definition["attributes"][0]["name"]) == (label, "snaketrack_id")


def cvat_images(source, frames):
    """The numbers on the pictures that an export of a whole run of `source` comes with."""
    rate = 10 if source.is_dir() else None
    run = write_run(
        source.with_name("run"), [[block(1)]] * frames, sources=(Source.of(source),), forced_frame_rate=rate
    )
    snaketrack("export", run, "--format", "cvat", "-o", source.with_name("out"))
    return [number_of(cv2.imread(str(path))) for path in sorted(source.with_name("out").glob("images/*"))]


def test_images_that_cvat_would_sort_by_name_are_exported_in_their_order(tmp_path):
    (tmp_path / "frames").mkdir()
    for number, image in enumerate(numbered(12), 1):
        cv2.imwrite(str(tmp_path / "frames" / f"{number}.jpg"), image)
    assert cvat_images(tmp_path / "frames", 12) == list(range(12))


@pytest.mark.parametrize(("order", "expected"), [("01", []), ("10", [0, 1, 2])])
def test_the_pictures_are_exported_when_cvat_would_take_another_stream(tmp_path, order, expected):
    large = write_clip(tmp_path / "large.mp4", numbered(3), rate=10)
    small = write_clip(tmp_path / "small.mp4", numbered(3, (48, 32), first=9), rate=10)
    streams = [word for number in order for word in ("-map", number)]
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        large,
        "-i",
        small,
        *streams,
        "-c",
        "copy",
        tmp_path / "two.mkv",
    ]
    subprocess.run(command, check=True)
    assert cvat_images(tmp_path / "two.mkv", 3) == expected


def test_the_pictures_are_exported_when_the_video_has_more_frames_than_the_run(tmp_path):
    assert cvat_images(write_clip(tmp_path / "a.mp4", numbered(5)), 3) == [0, 1, 2]


def test_the_pictures_are_exported_when_a_tag_mirrors_the_video(tmp_path):
    video = bytearray(
        write_clip(tmp_path / "a.mp4", (image[:, ::-1].copy() for image in numbered(3))).read_bytes()
    )
    struct.pack_into(">i", video, video.rfind(b"tkhd") + 44, -1 << 16)
    (tmp_path / "a.mp4").write_bytes(video)
    assert cvat_images(tmp_path / "a.mp4", 3) == [0, 1, 2]
