"""The weights file: a denoiser, a scorer once one is trained, and how they were made."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gdn_grasping.networks import Denoiser, NetworkSize, Scorer
from robot_core.errors import InputError
from robot_core.storage import read_arrays, write_arrays

KIND, VERSION = "pickplay gdn weights", 1
SHIPPED_WEIGHTS = Path(__file__).with_name("shipped") / "gdn.safetensors"


@dataclass
class Weights:
    denoiser: Denoiser
    scorer: Scorer | None = None
    history: list[dict[str, Any]] = field(default_factory=list)  # One entry a training run.

    def save(self, path: Path) -> None:
        networks = {"denoiser": self.denoiser, "scorer": self.scorer}
        arrays, sizes = {}, {}
        for part, network in networks.items():
            if network is not None:
                sizes[part] = asdict(network.size)
                for name, tensor in network.state_dict().items():
                    arrays[f"{part}/{name}"] = tensor.cpu().half().numpy()
        write_arrays(path, KIND, VERSION, arrays, {"sizes": sizes, "history": self.history})

    @classmethod
    def load(cls, path: Path = SHIPPED_WEIGHTS) -> "Weights":
        arrays, info = read_arrays(path, KIND, VERSION)
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise InputError(f"{path} holds weights that are not finite")

        def restore[N: (Denoiser, Scorer)](part: str, network_type: type[N]) -> N:
            network = network_type(NetworkSize(**info["sizes"][part]))
            names = network.state_dict()
            network.load_state_dict({n: torch.from_numpy(arrays[f"{part}/{n}"]) for n in names})
            return network.eval()

        try:
            scorer = restore("scorer", Scorer) if "scorer" in info["sizes"] else None
            return cls(restore("denoiser", Denoiser), scorer, info["history"])
        except (KeyError, RuntimeError) as error:
            raise InputError(f"{path} does not match the networks it describes: {error}") from None
