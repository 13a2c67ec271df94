"""The networks to and from their weights."""

from dataclasses import dataclass
from typing import Any

import torch

from gdn_grasping.networks.models import Denoiser, Scorer
from gdn_grasping.weights import Weights
from robot_core.errors import InputError


@dataclass
class Networks:
    denoiser: Denoiser
    scorer: Scorer | None = None

    @classmethod
    def of(cls, weights: Weights) -> "Networks":
        def restore[N: (Denoiser, Scorer)](part: str, network_type: type[N]) -> N:
            network = network_type(weights.sizes[part])
            arrays = {name: weights.arrays[f"{part}/{name}"] for name in network.state_dict()}
            network.load_state_dict({n: torch.from_numpy(array) for n, array in arrays.items()})
            return network.eval()

        try:
            scorer = restore("scorer", Scorer) if weights.has_scorer else None
            return cls(restore("denoiser", Denoiser), scorer)
        except (KeyError, RuntimeError) as error:
            raise InputError(f"the weights do not match their own sizes: {error}") from None

    def to_weights(self, history: list[dict[str, Any]]) -> Weights:
        parts = {part: network for part, network in vars(self).items() if network is not None}
        arrays = {
            f"{part}/{name}": tensor.cpu().half().numpy()
            for part, network in parts.items()
            for name, tensor in network.state_dict().items()
        }
        return Weights(arrays, {part: network.size for part, network in parts.items()}, history)
