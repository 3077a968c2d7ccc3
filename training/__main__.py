"""Render examples, train the finder on them, and write it where the tracker loads it."""

from multiprocessing import Pool
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from tqdm import tqdm

from tracker.arrays import Bytes, Plane
from tracker.proposals.encoding import REACH, encode
from tracker.proposals.finder import WEIGHTS
from training.loss import loss
from training.network import Network
from training.renders import SEEN, render
from training.targets import CELLS, COUNTS, targets_for

BATCH = 32
LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.05
_MIRRORED = list(range(COUNTS + 1))
_MIRRORED[REACH.start], _MIRRORED[REACH.start + 2] = REACH.start + 2, REACH.start


def example(seed: int) -> tuple[Bytes, Plane]:
    planes, subjects = render(seed)
    return planes, targets_for(subjects).astype(np.float16)


def examples(count: int, cores: int) -> tuple[Bytes, Plane]:
    planes = np.empty((count, SEEN, SEEN, 4), np.uint8)
    targets = np.empty((count, COUNTS + 1, CELLS, CELLS), np.float16)
    with Pool(cores) as pool:
        for seed, made in enumerate(tqdm(pool.imap(example, range(count), 64), "Rendering", count)):
            planes[seed], targets[seed] = made
    return planes, targets


def train(planes: Bytes, targets: Plane, steps: int) -> Network:
    torch.manual_seed(0)
    random, network = np.random.default_rng(0), Network().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, steps, pct_start=0.05)
    has_bfloat16, recent = torch.cpu.get_capabilities().get("avx512_bf16", False), 0.0
    for step in (progress := tqdm(range(steps), "Training")):
        chosen = random.integers(len(planes), size=BATCH)
        stacked, wanted = planes[chosen].reshape(-1, SEEN, 4), torch.from_numpy(targets[chosen]).float()
        if step % 2:
            stacked, wanted = cv2.flip(stacked, 1), wanted[:, _MIRRORED].flip(3)
        inputs = (
            torch.from_numpy(cv2.merge(list(encode(stacked)))).view(BATCH, SEEN, SEEN, 4).permute(0, 3, 1, 2)
        )
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16):
            answers = network(inputs)
        error = loss(answers.float(), wanted)
        optimiser.zero_grad()
        error.backward()
        optimiser.step()
        schedule.step()
        recent += (error.item() - recent) / min(step + 1, 200)
        progress.set_postfix(loss=f"{recent:.3f}", refresh=False)
    return network.eval()


@click.command()
@click.option("--renders", default=100_000, show_default=True, help="Each takes 80 kB of memory.")
@click.option("--steps", default=48_000, show_default=True)
@click.option("--cores", default=2, show_default=True)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), default=WEIGHTS)
def main(renders: int, steps: int, cores: int, output: Path) -> None:
    """Train the silhouette finder, on nothing but its own renders."""
    cv2.setNumThreads(1)
    torch.set_num_threads(cores)
    network = train(*examples(renders, cores), steps)
    torch.onnx.export(
        network,
        (torch.zeros(1, 4, SEEN, SEEN),),
        output,
        input_names=["planes"],
        dynamic_axes={"planes": {2: "height", 3: "width"}},
        dynamo=False,  # the newer exporter writes this computer's paths into the file
    )


if __name__ == "__main__":
    main()
