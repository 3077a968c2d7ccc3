"""A detector beside the tracker: what it is shown, when, and what comes back."""

import os
import threading
import time

import av
import numpy as np
import pytest

from pipelines.config.detector import DetectorSettings
from pipelines.detector.search import Crop, Detector
from pipelines.detector.threads import MOST_FRAMES, CameraDetector, detect_ahead
from pipelines.errors import Failure, Misuse
from pipelines.footage.picture import Picture, planes

WINDOW = (11, 7, 50, 40)


class Planner:
    """Stands for a tracker that wants a look at every `nth` frame."""

    def __init__(self, nth=1):
        self.nth, self.asked = nth, []

    def plan_look(self, time):
        self.asked.append(time)
        return None if (len(self.asked) - 1) % self.nth else WINDOW


def picture(time=0.0):
    image = np.zeros((48, 64, 3), np.uint8)
    image[20:30, 24:40] = 0, 0, 255
    return Picture(av.VideoFrame.from_ndarray(image, "bgr24").reformat(format="yuv420p"), time)


def red(image):
    rows, columns = np.nonzero(image[..., 2] > 160)
    return np.array([[columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]])


def polled(camera, planner):
    for _ in range(1000):
        if (found := camera.poll(picture(9), planner)) is not None:
            return found
        time.sleep(0.005)
    pytest.fail("the look never ended")


@pytest.mark.parametrize(("rate", "lead"), [(1, 1), (8, 5), (1000, MOST_FRAMES)])
def test_a_file_is_planned_a_fixed_way_ahead_and_each_frame_gets_its_own_boxes(rate, lead):
    planner, times = Planner(nth=2), [number / rate for number in range(40)]
    searched = detect_ahead(Detector(red), planner, ((picture(time), None) for time in times))
    for number, (shown, _, found) in enumerate(searched):
        assert shown.time == times[number]
        assert planner.asked == times[: number + lead]
        if number % 2:
            assert found is None
        else:
            assert (found.boxes.tolist(), found.window, found.time) == ([[24, 20, 40, 30]], WINDOW, None)
    assert number == 39


def test_a_camera_never_waits_and_its_picture_may_be_drawn_on_meanwhile():
    go, planner = threading.Event(), Planner()
    camera = CameraDetector(Detector(lambda image: go.wait(10) and red(image)))
    first = picture(1.0)
    assert camera.poll(first, planner) is None
    planes(first.pixels)[0][:] = 255
    assert camera.poll(picture(2.0), planner) is None
    assert planner.asked == [1]
    go.set()
    found = polled(camera, planner)
    assert (found.boxes.tolist(), found.window, found.time) == ([[24, 20, 40, 30]], WINDOW, 1)


def test_cameras_take_turns():
    threads = set()

    def note(image):
        threads.add(threading.current_thread())
        time.sleep(0.002)
        return red(image)

    cameras = [CameraDetector(Detector(note)) for _ in range(2 * os.cpu_count())]
    assert all(camera.poll(picture(), Planner()) is None for camera in cameras)
    assert all(polled(camera, Planner()).time == 0 for camera in cameras)
    assert len(threads) <= max(os.cpu_count() // 2, 1)


def test_failures_surface_in_the_caller():
    with pytest.raises(ZeroDivisionError):
        polled(CameraDetector(Detector(lambda _: 1 / 0)), Planner())
    with pytest.raises(Failure, match=r"must give .* but gave a NoneType"):
        list(detect_ahead(Detector(lambda _: None), Planner(), [(picture(), None)]))


def test_only_some_classes_of_a_general_model_count(data):
    model = str(data / "detectors" / "yolov8n_int8.tflite")
    labels = ["Person", "chair", "bus", "dog"]

    def kept(function=None, **settings):
        classes = Detector.open(DetectorSettings(**settings), function).classes
        found = Detector(lambda _: (np.ones((4, 4)), None, labels), classes).search(Crop(picture(), WINDOW))
        return found.labels

    assert kept(model=model) == ("person", "bus", "dog")
    assert kept(model=model, classes=("Dog",)) == ("dog",)
    assert kept(red) == ("person", "chair", "bus", "dog")
    with pytest.raises(Misuse, match=r"no class 'dogs'\. Did you mean dog"):
        kept(model=model, classes=("dogs",))
