"""The silhouette finder: a small encoder and decoder with a CenterNet head (Zhou et al., 2019)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from tracker.proposals.encoding import HEAT, SPREAD


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - stride + 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.layer = _layer(channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.layer(features)


class Network(nn.Module):
    """The sides of its input are multiples of 16."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = _layer(4, 32, 6, 4)
        self.middle = nn.Sequential(_layer(32, 48, stride=2), _Residual(48), _Residual(48))
        self.coarse = nn.Sequential(_layer(48, 64, stride=2), _Residual(64), _Residual(64), _layer(64, 48, 1))
        self.merge = nn.Sequential(_Residual(48), _layer(48, 32, 1))
        self.head = nn.Sequential(_layer(32, 32), nn.Conv2d(32, SPREAD.stop, 1))
        with torch.no_grad():
            self.head[-1].bias[HEAT] = -4

    def forward(self, inputs: Tensor) -> Tensor:
        fine = self.fine(inputs)
        middle = self.middle(fine)
        middle = self.merge(middle + interpolate(self.coarse(middle), scale_factor=2))
        return self.head(fine + interpolate(middle, scale_factor=2))
