"""The networks to and from a checkpoint."""

import torch
from torch import nn

from mimicplay_control.checkpoint import Checkpoint
from mimicplay_control.networks.planner import LatentPlanner
from mimicplay_control.networks.policy import Policy
from robot_core.errors import InputError
from robot_core.poses import Array


class Networks(nn.Module):
    def __init__(self, planner: LatentPlanner, policy: Policy | None = None) -> None:
        super().__init__()
        self.planner, self.policy = planner, policy

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> "Networks":
        policy = Policy(checkpoint.policy, checkpoint.planner.width) if checkpoint.policy else None
        networks = cls(LatentPlanner(checkpoint.planner), policy)
        tensors = {name: torch.from_numpy(array) for name, array in checkpoint.arrays.items()}
        try:
            networks.load_state_dict(tensors)
        except RuntimeError as error:
            raise InputError(f"the weights do not match their own sizes: {error}") from None
        return networks.eval()

    def arrays(self) -> dict[str, Array]:
        return {
            name: (tensor.half() if tensor.ndim > 1 else tensor).cpu().numpy()
            for name, tensor in self.state_dict().items()
        }
