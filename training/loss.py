"""The loss for answering otherwise than the targets."""

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from tracker.proposals.encoding import HEAT, REACH, SPREAD
from training.targets import BOX_WEIGHT, COUNTS


def loss(answers: Tensor, targets: Tensor) -> Tensor:
    """CenterNet's focal loss on the heat, and a Laplace likelihood on the sides, whose spread is learned."""
    logits, heat = answers[:, HEAT], targets[:, HEAT]
    is_peak, chance = heat == 1, logits.sigmoid()
    misses = (1 - chance) ** 2 * logsigmoid(logits)
    false_alarms = (1 - heat) ** 4 * chance**2 * logsigmoid(-logits) * targets[:, COUNTS, None]
    focal = -torch.where(is_peak, misses, false_alarms).sum()

    errors, spread = (answers[:, REACH] - targets[:, REACH]).abs(), answers[:, SPREAD]
    sides = errors + 0.1 * (errors.detach() * (-spread).exp() + spread)
    return (focal + (sides * targets[:, BOX_WEIGHT, None]).sum()) / is_peak.sum().clamp(min=1)
