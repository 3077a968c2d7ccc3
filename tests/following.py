"""Running the library over a rendered scene, and comparing what it says with the truth."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from tracker import Hindsight, Tracker
from tracker.raster import fill


def box_iou(a, b):
    overlap = np.prod(
        np.maximum(np.minimum(np.add(a[:2], a[2:]), np.add(b[:2], b[2:])) - np.maximum(a[:2], b[:2]), 0)
    )
    return overlap / (a[2] * a[3] + b[2] * b[3] - overlap)


@dataclass
class Followed:
    shots: list
    moments: list
    tracker: Tracker

    @property
    def ids(self):
        return {track.id for moment in self.moments for track in moment.tracks}

    @property
    def labels(self):
        """The last label of each track, sorted."""
        return sorted({track.id: track.label for moment in self.moments for track in moment.tracks}.values())

    @property
    def events(self):
        """All but the beginnings and ends of tracks."""
        return [event.kind for moment in self.moments for event in moment.events if "track" not in event.kind]

    def tracks_of(self, person, start=0.0, end=np.inf):
        """For each frame with the person in it: the shot, and the track that is on them or None."""
        found = []
        for shot, moment in zip(self.shots, self.moments, strict=True):
            if person in shot.boxes and start <= shot.time < end:
                scored = [(box_iou(track.box, shot.boxes[person]), track) for track in moment.tracks]
                best, track = max(scored, key=lambda pair: pair[0], default=(0, None))
                found.append((shot, track if best > 0.4 else None))
        return found

    def id_of(self, person, start=0.0, end=np.inf):
        return Counter(track.id for _, track in self.tracks_of(person, start, end) if track).most_common(1)[
            0
        ][0]

    def kept(self, person, start=0.0, end=np.inf, overlap=0.4):
        """The share of the person's frames in which their usual id is on them."""
        id = self.id_of(person, start, end)
        return np.mean(
            [
                any(
                    track.id == id and box_iou(track.box, shot.boxes[person]) > overlap
                    for track in moment.tracks
                )
                for shot, moment in zip(self.shots, self.moments, strict=True)
                if person in shot.boxes and start <= shot.time < end
            ]
        )

    def outline_iou(self, person):
        """The mean IoU of their track's outline with their visible mask, wherever any of them shows."""
        id, scores = self.id_of(person), []
        for shot, moment in zip(self.shots, self.moments, strict=True):
            if (truth := shot.labels == person).any():
                rings = [ring for track in moment.tracks if track.id == id for ring in track.outline]
                ours = fill(rings, truth.shape[::-1])
                scores.append((ours & truth).sum() / (ours | truth).sum())
        return np.mean(scores)


def follow(scene, settings=None, online=False, detector=None):
    """The `detector` is given each shot and the window that the tracker asks for, or None."""
    shots = list(scene)
    tracker = Tracker(settings)
    if not online:
        tracker.look_ahead((shot.time, shot.image) for shot in shots)
    hindsight = Hindsight(tracker, lag=0 if online else None)
    moments = []
    for shot in shots:
        detections = detector and detector(shot, tracker.plan_look(shot.time))
        moments += hindsight.update(shot.image, shot.time, detections)
    return Followed(shots, moments + hindsight.finish(), tracker)
