"""Reading YOLO models, and refusing what isn't one."""

import json
import sys
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from benchmarks.data import CHECKOUT
from benchmarks.peers import in_peers
from benchmarks.sequences import sequence
from benchmarks.timing import run
from pipelines.detector import load_model
from pipelines.detector.runtimes import _quantised, _real
from pipelines.detector.yolo import NotYoloError, Yolo
from pipelines.errors import Failure


class Scripted:
    """A network that gives what it is told to."""

    def __init__(self, *outputs, shape=(1, 3, 64, 64), **metadata):
        self.outputs, self.shape, self.metadata = outputs, shape, metadata

    def __call__(self, batch):
        self.batch = batch
        return [np.array(output, np.float32) for output in self.outputs]


@pytest.mark.usefixtures("peers")
def test_we_read_each_kind_of_model_as_ultralytics_does(data, tmp_path, capfd):
    with av.open(sequence("tud-stadtmitte").video) as container:
        image = next(container.decode(video=0)).to_ndarray(format="bgr24")[:411, :623]
    cv2.imwrite(str(tmp_path / "street.png"), image)
    run(in_peers("read_models.py", tmp_path / "street.png", tmp_path, *(data / "detectors").glob("*.tflite")))
    theirs = json.loads((tmp_path / "found.json").read_text())
    assert len(theirs) == 5
    for path, (boxes, scores, labels) in theirs.items():
        ours = load_model(path)(image)
        rows = np.column_stack([boxes, np.multiply(scores, 100)])
        seen = (rows[:, 2:4] > rows[:, :2]).all(axis=1)  # we drop those that lie in the margins
        assert len(ours.boxes) == seen.sum() >= 5, Path(path).name
        for row, label in zip(rows[seen], np.array(labels)[seen], strict=True):
            errors = np.abs(np.column_stack([ours.boxes, ours.scores * 100]) - row).max(axis=1)
            assert errors[np.array(ours.labels) == label].min() < 0.05, Path(path).name
    assert capfd.readouterr().err == ""


def test_a_real_supervision_detections_is_taken(peers):
    script = """
import numpy as np, supervision
from tracker.detections import Detections
boxes, scores, classes = np.array([[1., 2, 3, 4], [5, 6, 7, 8]]), np.array([.5, .75]), np.array([0, 2])
named = supervision.Detections(boxes, None, scores, classes, data={"class_name": np.array(["person", "car"])})
for given in named, supervision.Detections(boxes, class_id=classes), supervision.Detections.empty():
    found = Detections.of(given)
    print(found.boxes.sum(), found.scores.tolist(), *found.labels)
"""
    said = run([peers, "-c", script], {"PYTHONPATH": str(CHECKOUT)})
    assert said.splitlines() == ["36.0 [0.5, 0.75] person car", "36.0 [1.0, 1.0] person 2", "0.0 []"]


def test_without_names_class_0_is_a_person_and_boxes_come_back_in_the_pictures_pixels():
    network = Scripted([[[8, 20, 16, 40, 0.9, 0], [0, 0, 70, 30, 0.5, 3], [1, 20, 2, 30, 0.05, 0]]])
    found = Yolo(network)(np.full((64, 128, 3), (255, 0, 0), np.uint8))
    assert found.boxes.tolist() == [[16, 8, 32, 48], [0, 0, 128, 28]]
    assert found.labels == ("person", "3")
    assert network.batch[0, :, 32, 32].tolist() == [0, 0, 1]
    assert network.batch[0, :, 0, 0] == pytest.approx(114 / 255)


def test_the_boxes_of_a_segmentation_model_are_read_without_its_mask_weights():
    table = np.zeros((1, 4 + 1 + 32, 84))
    table[0, :, 7] = 32, 32, 10, 20, 0.8, *[5] * 32
    model = Yolo(Scripted(table, np.zeros((1, 32, 16, 16)), task="segment", names={0: "cow"}))
    found = model(np.zeros((64, 64, 3), np.uint8))
    assert (found.boxes.tolist(), found.labels) == ([[27, 22, 37, 42]], ("cow",))


def test_quantised_tensors_are_rounded_and_kept_in_range():
    details = {"dtype": np.int8, "quantization": (1 / 255, -128)}
    stored = _quantised(np.array([0, 114 / 255, 1, 1.1], np.float32), details)
    assert (stored.dtype, stored.tolist()) == (np.int8, [-128, -14, 127, 127])
    assert _real(stored, details) == pytest.approx([0, 114 / 255, 1, 1])


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        (Scripted(np.zeros((1, 1000)), task="classify"), "classify"),
        (Scripted(np.zeros((1, 20, 84)), task="obb"), "obb"),
        (Scripted(np.zeros((1, 1000))), r"gives \(1, 1000\)"),
        (Scripted(np.zeros((1, 252, 85))), r"gives \(1, 252, 85\)"),
        (Scripted(np.zeros((1, 252, 6)) + 0.5), "whole"),
        (Scripted(np.full((1, 56, 84), 30)), "scores"),
        (Scripted(np.zeros((1, 300, 6)), head="RTDETRDecoder"), "RT-DETR"),
        (Scripted(shape=(1, 128)), "no picture"),
        (Scripted(shape=(8, 3, 64, 64)), "batch=1"),
    ],
)
def test_other_networks_are_refused(network, cause):
    with pytest.raises(NotYoloError, match=cause):
        Yolo(network)(np.zeros((8, 8, 3), np.uint8))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.onnx", None, "No such file"),
        ("a.pt", b"PK", "yolo export"),
        ("a.onnx", b"<html>", "damaged"),
        ("a.ONNX", b"", "damaged"),
        ("a.tflite", b"<html>" * 9, "damaged"),
        ("a.tflite", b"", "damaged"),
    ],
)
def test_a_file_that_is_no_model_gets_one_line(tmp_path, capfd, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(Failure, match=f"{name}.*{cause}") as caught:
        load_model(tmp_path / name)
    assert "\n" not in caught.value.message
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [("a.onnx", "onnxruntime", "onnx"), ("a.tflite", "ai_edge_litert.interpreter", "litert")],
)
def test_a_missing_runtime_is_named_by_its_extra(tmp_path, monkeypatch, name, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / name).touch()
    with pytest.raises(Failure, match=rf"pip install '.\[{extra}\]'"):
        load_model(tmp_path / name)
