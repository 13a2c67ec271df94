"""Image encoders: a small one for two cores, and the reference ResNet-18."""

import torch
from torch import Tensor, nn

from mimicplay_control.sizes import EncoderSize

_KEYPOINTS = 32


class Encoder(nn.Module):
    """From uint8 images (N, height, width, 3) to features, through a spatial softmax."""

    def __init__(self, size: EncoderSize) -> None:
        super().__init__()
        trunk, channels = _small(size.channels) if size.channels else _resnet18()
        self.trunk = nn.Sequential(*trunk, nn.Conv2d(channels, _KEYPOINTS, 1))
        self.trunk.to(memory_format=torch.channels_last)
        self.out = nn.Linear(3 * _KEYPOINTS, size.features)

    def forward(self, images: Tensor) -> Tensor:
        count, _, width, _ = images.shape
        gain = torch.full((count, 1, 3), 1 / 64, device=images.device)
        if self.training:  # Other lights, and other white balances.
            gain *= (0.06 * torch.randn_like(gain) + 0.12 * torch.randn_like(gain[..., :1])).exp()
        # Row by row, since broadcasting over only three channels is many times slower.
        pixels = images.flatten(2).float().mul_(gain.repeat(1, 1, width)).sub_(2)
        heat = self.trunk(pixels.view(images.shape).permute(0, 3, 1, 2))
        with torch.autocast(heat.device.type, enabled=False):  # Positions need float32.
            rows, columns = (torch.linspace(-2, 2, n, device=heat.device) for n in heat.shape[2:])
            logits = heat.permute(0, 2, 3, 1).flatten(1, 2).float()
            weights = logits.softmax(1)
            points = torch.cartesian_prod(rows, columns).T.expand(count, -1, -1).bmm(weights)
            strength = 0.2 * (weights * logits).sum(1)
            features: Tensor = self.out(torch.cat([points.mT.flatten(1), strength], 1))
        return features


def _convolution(
    inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: int = 1
) -> list[nn.Module]:
    padding = dilation * (kernel - 1) // 2
    layer = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return [layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]


def _small(channels: int) -> tuple[list[nn.Module], int]:
    layers = _convolution(3, channels, 6, 4) + _convolution(channels, channels)
    return layers + _convolution(channels, channels, dilation=2), channels


class _Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        body = _convolution(inputs, outputs, 3, stride) + _convolution(outputs, outputs)[:-1]
        self.body = nn.Sequential(*body)
        self.skip = nn.Sequential(*_convolution(inputs, outputs, 1, stride)[: 2 * (stride > 1)])

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(self.body(x) + self.skip(x))


def _resnet18() -> tuple[list[nn.Module], int]:
    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    stem = [*_convolution(3, 64, 7, 2), nn.MaxPool2d(3, 2, 1)]
    return [*stem, *map(_Residual, widths, widths[1:])], widths[-1]
