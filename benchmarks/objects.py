"""Both level sets against scikit-image's geodesic contour, on the photographs of stills/objects.

python -m benchmarks.objects [--no-peer]
"""

import csv
import time
from collections.abc import Callable, Sequence

import click
import cv2
import numpy as np

from benchmarks.data import data_folder, required
from benchmarks.level_set_experiments import Experiment, overlap
from benchmarks.tables import table
from tracker.arrays import Bytes, Flags
from tracker.level_set.picture import segment_picture


def photographs() -> list[Experiment]:
    folder = required(data_folder() / "stills" / "objects")
    paths = [folder / row["file"] for row in csv.DictReader((folder / "counts.csv").read_text().splitlines())]
    return [
        Experiment(
            np.asarray(cv2.imread(str(path))),
            np.asarray(cv2.imread(str(path.with_suffix(".labels.png")), cv2.IMREAD_UNCHANGED)) > 0,
        )
        for path in paths
    ]


def geodesic_contour(image: Bytes) -> Flags:
    """The peer, set up as in scikit-image's own example, shrinking from the border."""
    from skimage import segmentation

    edges = segmentation.inverse_gaussian_gradient(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) / 255)
    start = np.zeros(edges.shape, np.int8)
    start[10:-10, 10:-10] = 1
    found = segmentation.morphological_geodesic_active_contour(edges, 230, start, balloon=-1, threshold=0.69)
    return np.asarray(found > 0)


def score(segment: Callable[[Bytes], Flags], pictures: Sequence[Experiment]) -> tuple[float, float]:
    """The mean IoU, and the mean processor time for a picture in seconds."""
    segment(pictures[0].image[::4, ::4])  # Imports and compilation are not what is compared.
    began = time.process_time()
    masks = [segment(picture.image) for picture in pictures]
    seconds = (time.process_time() - began) / len(pictures)
    return float(np.mean(list(map(overlap, masks, (picture.truth for picture in pictures))))), seconds


@click.command(help=__doc__)
@click.option("--peer/--no-peer", default=True, help="The peer takes about a minute.")
def main(peer: bool) -> None:
    cv2.setNumThreads(1)
    pictures = photographs()
    scores = {
        "particles": score(lambda image: segment_picture(image, "particles").mask, pictures),
        "geometric": score(lambda image: segment_picture(image, "geometric").mask, pictures),
    }
    if peer:
        scores["scikit-image"] = score(geodesic_contour, pictures)
    rows = [(name, f"{iou:.3f}", f"{1000 * seconds:.0f}") for name, (iou, seconds) in scores.items()]
    print(table(("Method", "Mean IoU", "Processor ms a picture"), rows))


if __name__ == "__main__":
    main()
