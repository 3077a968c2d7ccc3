"""Every format, read back by the library that its users have."""

import json
from statistics import mean

import av
import cv2
import numpy as np
import pytest
from pycocotools import mask as rle

from benchmarks.exports import NAMES, READERS, judge_keyframes
from benchmarks.peers import in_peers
from benchmarks.scenes import Scene, Walker
from benchmarks.timing import run
from pipelines.commands.export import export
from pipelines.formats.corrections import Label, Split
from pipelines.formats.exports import DEFAULT_MEAN_IOU
from pipelines.formats.exports.mots import compress, run_lengths
from pipelines.formats.manifest import Source
from pipelines.formats.reader import open_run
from tests.runs import rectangle, write_run
from tracker.raster import Patch, trace
from tracker.results import Track

SCENE = Scene([Walker((0, 0.3, 0.8), (3, 0.7, 0.8)), Walker((0, 0.7, 0.7), (3, 0.3, 0.7))], seconds=3)
RING_AND_SPECK = Track(
    9, (0, 0, 50, 30), (rectangle(0, 0, 30, 30), rectangle(8, 8, 12, 12), rectangle(35, 3, 8, 8)), 1
)


def export_to(folder, kind, output, *options):
    export([str(folder), "--format", kind, "-o", str(output), *options], standalone_mode=False)
    return output


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two people who cross and an awkward shape, corrected, with all its exports beside it."""
    place = tmp_path_factory.mktemp("exports")
    frames = [
        [*(Track(id_, box, trace(shot.labels == id_), 1) for id_, box in shot.boxes.items()), RING_AND_SPECK]
        for shot in SCENE
    ]
    write_run(place / "run", frames, size=SCENE.size, sources=(Source.of(SCENE.write(place / "walk.mp4")),))
    open_run(place / "run").correct(Split(1, frame=20))
    open_run(place / "run").correct(Label(9, "car"))
    open_run(place / "run").correct(Label(2, "other"))
    for kind, name in NAMES.items():
        export_to(place / "run", kind, place / name)
    return place / "run"


@pytest.fixture(scope="module")
def read_back(folder, peers):
    return json.loads(run(in_peers("read_exports.py", folder.parent, len(SCENE))))


@pytest.mark.parametrize("kind", READERS)
def test_masks_ids_and_labels_come_back(folder, read_back, kind):
    labels, person = ({9: 1, 2: 10}, 2) if kind == "mots" else ({9: "car", 2: "other"}, "person")
    seen = [(row.frame, track.id) for row in open_run(folder).rows() for track in row.tracks if track.outline]
    found = sorted((entry["frame"], entry["id"], entry["label"]) for entry in read_back[kind])
    assert found == sorted((frame, track, labels.get(track, person)) for frame, track in seen)
    assert mean(entry["iou"] for entry in read_back[kind]) >= (0.95 if kind == "cvat" else 0.98)


def test_boxes_come_back(folder, read_back):
    boxes = open_run(folder).boxes()
    assert [(entry["frame"], entry["id"]) for entry in read_back["mot"]] == list(
        zip(boxes.frame, boxes.id, strict=True)
    )
    assert np.allclose(
        [entry["box"] for entry in read_back["mot"]], boxes.box + np.array([1, 1, 0, 0]), atol=0.01
    )


def test_cvats_interpolation_stays_within_the_tolerance(folder):
    ious = judge_keyframes(folder, folder.parent / "cvat" / "annotations.xml").ious
    assert mean(ious) >= DEFAULT_MEAN_IOU
    assert min(ious) >= 0.59  # 0.6, but for vertices that rounding decides to keep or thin out


@pytest.mark.parametrize(
    ("kind", "names"),
    [("yolo", ["000006.jpg", "000021.jpg"]), ("cvat", ["frame_000000.jpg", "frame_000001.jpg"])],
)
def test_the_images_are_the_selected_frames_of_the_source(folder, tmp_path, kind, names):
    export_to(folder, kind, tmp_path, "--first", "5", "--stride", "15", "--images")
    assert sorted(path.name for path in (tmp_path / "images").iterdir()) == names
    for name, frame in zip(names, (5, 20), strict=True):
        image = cv2.imread(str(tmp_path / "images" / name))
        errors = {near: cv2.norm(image, SCENE.at(near / 10).image) for near in (frame - 1, frame, frame + 1)}
        assert min(errors, key=errors.get) == frame


@pytest.mark.parametrize("space", ["ITU601", "ITU709"])
def test_the_images_keep_the_sources_colours(tmp_path, space):
    colour = (40, 200, 90)
    pixels = av.VideoFrame.from_ndarray(np.full((48, 64, 3), colour, np.uint8), "bgr24")
    pixels = pixels.reformat(format="yuv420p", dst_colorspace=space, dst_color_range="MPEG")
    with av.open(source := tmp_path / "plain.mp4", "w") as container:
        stream = container.add_stream("libx264", 10, {"qp": "0"}, width=64, height=48)
        stream.codec_context.colorspace = pixels.colorspace
        container.mux([*stream.encode(pixels), *stream.encode()])
    write_run(tmp_path / "run", [[]], size=(64, 48), sources=(Source.of(source),))
    image = cv2.imread(str(export_to(tmp_path / "run", "coco", tmp_path / "out") / "images" / "000001.jpg"))
    assert np.allclose(image, colour, atol=2)


@pytest.mark.parametrize("density", [0.02, 0.5, 0.98, 1])
def test_run_lengths_are_coded_as_pycocotools_does(density):
    mask = np.random.default_rng(0).random((300, 40)) < density
    expected = rle.encode(np.asfortranarray(mask, np.uint8))["counts"].decode()
    assert compress(run_lengths(Patch(0, 0, mask), (40, 300))) == expected


def test_cvat_gets_images_when_the_run_is_only_part_of_its_video(folder, tmp_path):
    write_run(
        tmp_path / "run",
        [[RING_AND_SPECK]] * 3,
        size=SCENE.size,
        sources=open_run(folder).manifest.sources,
        end=0.3,
    )
    assert len(list(export_to(tmp_path / "run", "cvat", tmp_path / "cut").glob("images/*"))) == 3
    assert not (folder.parent / "cvat" / "images").exists()
