"""The peer: what a user would assemble from OpenCV's background subtraction and ByteTrack.

Prints, as JSON, the frames read and the seconds that went on subtraction and tracking alone.
"""

import argparse
import json
import time
from pathlib import Path

import cv2
import numpy as np
import supervision
from trackers import ByteTrackTracker

SUBTRACTORS = {"mog2": cv2.createBackgroundSubtractorMOG2, "knn": cv2.createBackgroundSubtractorKNN}
SMALLEST_SHARE = 1 / 1467


class BlobTracker:
    def __init__(self, subtractor):
        self.subtractor = SUBTRACTORS[subtractor]()
        self.tracker = ByteTrackTracker()

    def update(self, image):
        """The cleaned mask, the outline of every blob, and the id and corners of those that are tracked."""
        _, mask = cv2.threshold(self.subtractor.apply(image), 200, 255, cv2.THRESH_BINARY)  # shadows are 127
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((15, 3), np.uint8))
        contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        outlines = [contour for contour in contours if cv2.contourArea(contour) > SMALLEST_SHARE * mask.size]
        corners = np.array([cv2.boundingRect(outline) for outline in outlines], float).reshape(-1, 4)
        corners[:, 2:] += corners[:, :2]
        found = self.tracker.update(supervision.Detections(corners))
        tracks = [pair for pair in zip(found.tracker_id, found.xyxy, strict=True) if pair[0] >= 0]
        return mask, outlines, tracks


def draw(image, outlines, tracks):
    cv2.drawContours(image, outlines, -1, (0, 255, 0), 2)
    for track, (left, top, _, _) in tracks:
        cv2.putText(
            image, str(track), (int(left), int(top) - 4), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (0, 255, 255), 2
        )
    return image


def main(source, subtractor, threads, mot, masks, video):
    cv2.setNumThreads(threads)
    capture, tracker = cv2.VideoCapture(source), BlobTracker(subtractor)
    size = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
    if video:
        writer = cv2.VideoWriter(video, cv2.VideoWriter.fourcc(*"mp4v"), capture.get(cv2.CAP_PROP_FPS), size)
    if masks:
        masks.mkdir()
    frame, seconds, rows = 0, 0.0, []
    while (image := capture.read()[1]) is not None:
        frame += 1
        start = time.perf_counter()
        mask, outlines, tracks = tracker.update(image)
        seconds += time.perf_counter() - start
        for track, (left, top, right, bottom) in tracks:
            rows.append(f"{frame},{track},{left + 1},{top + 1},{right - left},{bottom - top},1,-1,-1,-1\n")
        if masks:
            cv2.imwrite(str(masks / f"{frame:06}.png"), mask)
        if video:
            writer.write(draw(image, outlines, tracks))
    if video:
        writer.release()
    if mot:
        mot.write_text("".join(rows))
    print(json.dumps({"frames": frame, "seconds": seconds}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("--subtractor", choices=SUBTRACTORS, default="mog2")
    parser.add_argument("--threads", type=int, default=-1, help="OpenCV's threads; by default, one a core")
    parser.add_argument("--mot", type=Path, help="write the tracks to this MOTChallenge file")
    parser.add_argument("--masks", type=Path, help="write the cleaned masks to this new folder")
    parser.add_argument("--video", help="write the annotated video to this file")
    main(**vars(parser.parse_args()))
