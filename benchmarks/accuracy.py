"""How right the tracks and outlines are on real footage, beside the peers: python -m benchmarks.accuracy"""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import TypeAlias

import click

from benchmarks.data import MissingError
from benchmarks.peers import in_peers
from benchmarks.sequences import Scores, Sequence, sequence, sequences
from benchmarks.tables import table
from benchmarks.timing import SNAKETRACK, run
from benchmarks.yolo import yolo_model, yolo_tracks

Scorer: TypeAlias = Callable[[Sequence], Scores]

VARIANTS: dict[str, Callable[[Sequence], list[Sequence]]] = {
    "plain": lambda original: [original],
    "grey": lambda original: [replace(original, grey=True)],
    "half-size": lambda original: [replace(original, scale=0.5)],
    "double-size": lambda original: [replace(original, scale=2)],
    "half-rate": lambda original: [replace(original, step=2)],
    "cuts": lambda original: original.cuts(10),
}

_DIGITS = {"F": 3, "precision": 3, "recall": 3}


def score(clip: Sequence, *options: str) -> Scores:
    """Run `snaketrack track` with these options, export as a user would, and score the export.

    For example: `score(sequence("pets09-s2l1"), "--online", "--set", "seed=1")["HOTA"]`.
    """
    with tempfile.TemporaryDirectory() as scratch:
        folder, export = Path(scratch, "run"), Path(scratch, "export")
        run([*SNAKETRACK, "track", clip.video, "--no-video", "-o", folder, *options])
        only = ["--only", "person"] if clip.format == "mot" else []  # masks are of all that moves
        run([*SNAKETRACK, "export", folder, "--format", clip.format, *only, "-o", export])
        return clip.judge(export)


def score_peer(clip: Sequence, subtractor: str = "mog2") -> Scores:
    with tempfile.TemporaryDirectory() as scratch:
        export = Path(scratch, "export")
        run(in_peers("blobs.py", clip.video, "--subtractor", subtractor, f"--{clip.format}", export))
        return clip.judge(export)


def score_yolo(clip: Sequence) -> Scores:
    with tempfile.TemporaryDirectory() as scratch:
        export = Path(scratch, "export")
        export.write_text(yolo_tracks(clip.video))
        return clip.judge(export)


def contenders(kind: str, peers: tuple[str, ...], options: tuple[str, ...]) -> dict[str, Scorer]:
    """Ourselves and the peers. YOLO gives only boxes, and beside it we also run with its model."""
    ours = " ".join(["Snaketrack", *options])
    trackers: dict[str, Scorer] = {ours: lambda clip: score(clip, *options)}
    for peer in peers:
        if peer in ("mog2", "knn"):
            trackers[f"{peer.upper()} + ByteTrack"] = partial(score_peer, subtractor=peer)
        elif peer == "yolo" and kind == "mot":
            trackers["YOLO26n + ByteTrack"] = score_yolo
            trackers[f"{ours} --detector"] = lambda clip: score(
                clip, "--detector", str(yolo_model()), *options
            )
    return trackers


def compare(originals: list[Sequence], variant: str, trackers: dict[str, Scorer]) -> str:
    """A table of each tracker's scores on sequences of one kind, and their mean."""
    clips = [clip for original in originals for clip in VARIANTS[variant](original)]
    results = {name: [scorer(clip) for clip in clips] for name, scorer in trackers.items()}
    metrics = list(next(iter(results.values()))[0])

    def row(title: str, name: str, scores: list[Scores]) -> list[str]:
        means = {metric: fmean(one[metric] for one in scores) for metric in metrics}
        return [title, name, *(f"{means[metric]:.{_digits(metric, scores)}f}" for metric in metrics)]

    def rows() -> Iterator[list[str]]:
        for index, clip in enumerate(clips):
            title = f"{clip.name}, frames {clip.first}–{clip.stop - 1}" if clip.stop else clip.name
            yield from (row(title, name, [scores[index]]) for name, scores in results.items())
        if len(clips) > 1:
            yield from (row("mean", name, scores) for name, scores in results.items())

    return table([f"Sequence ({variant})", "Tracker", *metrics], rows())


def _digits(metric: str, scores: list[Scores]) -> int:
    return 0 if isinstance(scores[0][metric], int) else _DIGITS.get(metric, 1)


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--on", "names", multiple=True, help="A sequence, `tracking` or `masks`. Default: all of them.")
@click.option("--variant", "variants", multiple=True, type=click.Choice(list(VARIANTS)), default=["plain"])
@click.option(
    "--peer",
    "peers",
    multiple=True,
    type=click.Choice(["mog2", "knn", "yolo", "none"]),
    default=["mog2", "yolo"],
)
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def main(
    names: tuple[str, ...], variants: tuple[str, ...], peers: tuple[str, ...], options: tuple[str, ...]
) -> None:
    """Score Snaketrack and the peers. Options may be repeated; any others go to `snaketrack track`."""
    try:
        chosen = [
            original
            for name in names or ("tracking", "masks")
            for original in (sequences(name) if name in ("tracking", "masks") else [sequence(name)])
        ]
        for variant in variants:
            for kind in ("mot", "masks"):
                if originals := [original for original in chosen if original.format == kind]:
                    print(compare(originals, variant, contenders(kind, peers, options)), flush=True)
    except MissingError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
