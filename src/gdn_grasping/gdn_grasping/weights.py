"""The weights file: a denoiser, a scorer once one is trained, and how they were made."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from robot_core.poses import Array
from robot_core.storage import read_weights, write_arrays

KIND, VERSION = "pickplay gdn weights", 1
SHIPPED_WEIGHTS = Path(__file__).with_name("shipped") / "gdn.safetensors"


@dataclass(frozen=True)
class NetworkSize:
    width: int = 256
    blocks: int = 3


@dataclass
class Weights:
    arrays: dict[str, Array]
    sizes: dict[str, NetworkSize]  # Of the "denoiser", and of the "scorer" if there is one.
    history: list[dict[str, Any]] = field(default_factory=list)  # One entry a training run.

    @property
    def has_scorer(self) -> bool:
        return "scorer" in self.sizes

    def save(self, path: Path) -> None:
        sizes = {part: asdict(size) for part, size in self.sizes.items()}
        write_arrays(path, KIND, VERSION, self.arrays, {"sizes": sizes, "history": self.history})

    @classmethod
    def load(cls, path: Path = SHIPPED_WEIGHTS) -> "Weights":
        arrays, info = read_weights(path, KIND, VERSION)
        sizes = {part: NetworkSize(**size) for part, size in info["sizes"].items()}
        return cls(arrays, sizes, info["history"])
