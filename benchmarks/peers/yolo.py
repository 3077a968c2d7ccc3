"""The YOLO peer: what most would pick. An end-to-end TFLite model on every frame, and ByteTrack."""

import argparse
import json
import os
from pathlib import Path

import cv2
import numpy as np
import supervision
from ai_edge_litert.interpreter import Interpreter
from trackers import ByteTrackTracker

TRACKED_FROM, SURE_FROM = 0.1, 0.25
"""The scores from which a person goes to ByteTrack, and from which one counts without it."""


class People:
    def __init__(self, model, threads):
        self.network = Interpreter(str(model), num_threads=threads)
        self.network.allocate_tensors()
        self.input, self.output = self.network.get_input_details()[0], self.network.get_output_details()[0]

    def find(self, image, least):
        side, (height, width) = int(self.input["shape"][1]), image.shape[:2]
        gain = side / max(height, width)
        scaled = cv2.resize(image, (round(width * gain), round(height * gain)))
        top, left = (side - scaled.shape[0]) // 2, (side - scaled.shape[1]) // 2
        square = np.full((side, side, 3), 114, np.uint8)
        square[top : top + scaled.shape[0], left : left + scaled.shape[1]] = scaled
        pixels = cv2.cvtColor(square, cv2.COLOR_BGR2RGB)[None].astype(np.float32) / 255
        self.network.set_tensor(self.input["index"], pixels)
        self.network.invoke()
        rows = self.network.get_tensor(self.output["index"])[0]
        rows = rows[(rows[:, 4] > least) & (rows[:, 5].round() == 0)]
        corners = (rows[:, :4] * side - (left, top, left, top)) / gain
        return supervision.Detections(corners, confidence=rows[:, 4], class_id=np.zeros(len(rows), int))


def track(capture, people):
    """Lines of a MOTChallenge file."""
    tracker = ByteTrackTracker(
        frame_rate=capture.get(cv2.CAP_PROP_FPS), track_activation_threshold=0.5, high_conf_det_threshold=0.5
    )
    frame = 0
    while (image := capture.read()[1]) is not None:
        frame += 1
        found = tracker.update(people.find(image, TRACKED_FROM))
        for number, (left, top, right, bottom) in zip(found.tracker_id, found.xyxy, strict=True):
            if number >= 0:
                yield f"{frame},{number},{left + 1},{top + 1},{right - left},{bottom - top},1,-1,-1,-1\n"


def detect(capture, people, frames):
    """The corners of the people in each of these frames, counted from 1."""
    found = {}
    for frame in range(1, max(frames) + 1):
        if capture.grab() and frame in frames:
            found[frame] = people.find(capture.retrieve()[1], SURE_FROM).xyxy.tolist()
    return found


def main(source, model, output, threads, frames):
    capture, people = cv2.VideoCapture(source), People(model, threads)
    output.write_text(
        json.dumps(detect(capture, people, frames)) if frames else "".join(track(capture, people))
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("model", type=Path)
    parser.add_argument("output", type=Path, help="write the tracks to this MOTChallenge file")
    parser.add_argument(
        "--threads", type=int, default=os.cpu_count(), help="LiteRT's; by default, one a core"
    )
    parser.add_argument("--frames", type=int, nargs="+", help="only detect, in these frames, and write JSON")
    main(**vars(parser.parse_args()))
