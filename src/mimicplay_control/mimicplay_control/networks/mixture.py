"""The Gaussian mixture that both the planner and the policy predict."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional


@dataclass(frozen=True)
class Mixture:
    log_weights: Tensor  # (..., modes)
    means: Tensor  # (..., modes, size)
    scales: Tensor
    switches: Tensor  # (..., modes, count): logits of the yes-or-no outputs.

    def log_likelihood(self, values: Tensor, switched: Tensor | None = None) -> Tensor:
        deviations = (values[..., None, :] - self.means) / self.scales
        each = -(deviations**2 / 2 + self.scales.log() + math.log(2 * math.pi) / 2).sum(-1)
        if switched is not None:
            signs = 2 * switched[..., None, :] - 1
            each = each + functional.logsigmoid(signs * self.switches).sum(-1)
        return (self.log_weights + each).logsumexp(-1)

    def likeliest(self) -> Tensor:
        """The mean of the heaviest mode."""
        best = self.log_weights.argmax(-1)[..., None, None]
        return self.means.take_along_dim(best, -2).squeeze(-2)

    def switch_chances(self) -> Tensor:
        return (self.log_weights.exp()[..., None] * self.switches.sigmoid()).sum(-2)


class MixtureHead(nn.Module):
    """With one mode its scales are fixed, which makes it plain least-squares regression."""

    def __init__(
        self, inputs: int, modes: int, size: int, min_scale: float, switches: int = 0
    ) -> None:
        super().__init__()
        self._parts, self._modes, self._min_scale = [1, size, size, switches], modes, min_scale
        self.out = nn.Linear(inputs, modes * sum(self._parts))

    def forward(self, hidden: Tensor) -> Mixture:
        with torch.autocast(hidden.device.type, enabled=False):
            outputs = self.out(hidden.float()).unflatten(-1, (self._modes, -1))
        weights, means, scales, switches = outputs.split(self._parts, -1)
        spread = functional.softplus(scales * (self._modes > 1) - 1.5)
        return Mixture(weights[..., 0].log_softmax(-1), means, self._min_scale + spread, switches)
