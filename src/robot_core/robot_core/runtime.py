"""Trained networks in ONNX Runtime, which starts and steps several times faster than torch.

The networks are defined only in torch. Each set of weights is exported once, and cached.
"""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime

from robot_core.errors import Code, InputError, RobotError
from robot_core.poses import Array
from robot_core.process import end_with_parent
from robot_core.storage import cache_folder, read_arrays

KIND, VERSION = "pickplay exported networks", 1


class StoredWeights(Protocol):
    arrays: dict[str, Array]

    @property
    def sizes(self) -> object: ...

    def save(self, path: Path) -> None: ...


class Network:
    def __init__(self, model: bytes, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]

    def __call__(self, *inputs: Array) -> list[Array]:
        outputs = list(self._session.run(None, dict(zip(self._inputs, inputs, strict=True))))
        if not all(np.isfinite(output).all() for output in outputs):
            raise RobotError(Code.BAD_ACTION, "a network gave numbers that are not finite")
        return outputs


def load_networks(weights: StoredWeights, package: str, threads: int) -> dict[str, Network]:
    """Those that the package's `networks` folder defines, and exports when it is run."""
    if threads < 1:
        raise InputError(f"threads must be at least 1, not {threads}")
    cached = cache_folder("networks") / f"{_digest(weights, package)}.safetensors"
    if not cached.exists():
        _export(weights, package, cached)
    models = read_arrays(cached, KIND, VERSION)[0]
    return {name: Network(model.tobytes(), threads) for name, model in models.items()}


def _digest(weights: StoredWeights, package: str) -> str:
    digest = hashlib.sha256(repr(weights.sizes).encode())
    for name, array in sorted(weights.arrays.items()):
        digest.update(name.encode() + array.tobytes())
    definitions = Path(str(sys.modules[package].__file__)).with_name("networks").glob("*.py")
    for source in (*sorted(definitions), Path(__file__).with_name("exporting.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:24]


def _export(weights: StoredWeights, package: str, target: Path) -> None:
    """In a process of its own, since torch would stay in memory."""
    print("Preparing these weights to run; that takes some seconds, once.", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        weights.save(source := Path(folder) / "weights.safetensors")
        command = [sys.executable, "-P", "-m", f"{package}.networks", str(source), str(target)]
        run = subprocess.run(command, capture_output=True, text=True, preexec_fn=end_with_parent)
    if run.returncode:
        raise InputError(f"the weights cannot be prepared to run: {run.stderr.strip()[-2000:]}")
