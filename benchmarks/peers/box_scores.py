"""Score boxes with TrackEval's own metrics: box_scores.py TRUTH.txt RESULT.txt. Prints JSON.

Both files are MOTChallenge text. Every labelled box counts, and nothing is preprocessed.
"""

import json
import sys
from pathlib import Path

import numpy as np
from trackeval.datasets import MotChallenge2DBox
from trackeval.metrics import CLEAR, HOTA, Identity


def read(path):
    """Rows of frame, id and box, with the ids renumbered from 0 as the metrics need."""
    rows = np.array([line.split(",")[:6] for line in Path(path).read_text().split()], float).reshape(-1, 6)
    rows[:, 1] = np.unique(rows[:, 1], return_inverse=True)[1]
    return rows


def scores(truth, result):
    frames = np.union1d(truth[:, 0], result[:, 0])
    pairs = [(truth[truth[:, 0] == frame], result[result[:, 0] == frame]) for frame in frames]
    data = {
        "num_timesteps": len(frames),
        "num_gt_dets": len(truth),
        "num_tracker_dets": len(result),
        "num_gt_ids": len(np.unique(truth[:, 1])),
        "num_tracker_ids": len(np.unique(result[:, 1])),
        "gt_ids": [labelled[:, 1].astype(int) for labelled, _ in pairs],
        "tracker_ids": [found[:, 1].astype(int) for _, found in pairs],
        "similarity_scores": [MotChallenge2DBox._calculate_box_ious(a[:, 2:], b[:, 2:]) for a, b in pairs],
    }
    results = {}
    for metric in (HOTA, CLEAR, Identity):
        results |= metric({"PRINT_CONFIG": False}).eval_sequence(data)
    shares = {name: 100 * float(np.mean(results[name])) for name in ("HOTA", "MOTA", "IDF1", "DetA", "AssA")}
    counts = {
        "switches": int(results["IDSW"]),
        "tracks": data["num_tracker_ids"],
        "people": data["num_gt_ids"],
    }
    return shares | counts


if __name__ == "__main__":
    print(json.dumps(scores(read(sys.argv[1]), read(sys.argv[2]))))
