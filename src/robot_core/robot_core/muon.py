"""The Muon optimiser (Jordan et al., 2024), in whichever precision the hardware is fast at.

Torch's own always uses bfloat16, which makes a step ten times slower on a CPU that lacks it.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from robot_core.compute import fast_dtype

_MOMENTUM = 0.95
_QUINTIC, _ITERATIONS = (3.4445, -4.775, 2.0315), 4
_ADAM_RMS = 0.2  # Steps of this size let it share Adam's learning rate.


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        for matrix in (p for p in group["params"] if p.grad is not None):
            average = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
            direction = matrix.grad.lerp(average.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
            stride = group["lr"] * _ADAM_RMS * max(matrix.shape) ** 0.5
            matrix.mul_(1 - group["lr"] * group["weight_decay"])
            matrix.sub_(orthogonalised(direction), alpha=stride)


def orthogonalised(matrix: Tensor) -> Tensor:
    """The same singular vectors, with singular values drawn towards 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    x: Tensor = (matrix / (matrix.norm() + 1e-7)).to(fast_dtype(matrix.device))
    linear, cubic, quintic = _QUINTIC
    for _ in range(_ITERATIONS):
        square = x @ x.T
        x = x.addmm(square.addmm(square, square, beta=cubic, alpha=quintic), x, beta=linear)
    return x
