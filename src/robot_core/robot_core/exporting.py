"""From torch modules to the ONNX models that `robot_core.runtime` runs."""

import logging
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from robot_core.errors import PickplayError
from robot_core.runtime import KIND, VERSION
from robot_core.storage import write_arrays

_MIN_QUANTISED_SIDE = 64  # Narrower layers are quick, and carry the exact numbers in and out.


class _Call(nn.Module):
    def __init__(self, owner: nn.Module, function: Callable[..., Any]) -> None:
        super().__init__()
        self.owner, self._function = owner, function

    def forward(self, inputs: Sequence[Tensor]) -> Any:
        return self._function(*inputs)


def to_onnx(
    owner: nn.Module, function: Callable[..., Any], examples: Sequence[Tensor], free_axes: int = 0
) -> onnx.ModelProto:
    """A function of `owner`'s weights. The inputs' first `free_axes` axes may have any length."""
    lengths = [[dict.fromkeys(range(free_axes), torch.export.Dim.AUTO) for _ in examples]]
    call = _Call(owner, function).eval()
    program = torch.onnx.export(call, (list(examples),), dynamic_shapes=lengths, verbose=False)
    assert program is not None
    return program.model_proto


def in_eight_bits(model: onnx.ModelProto) -> onnx.ModelProto:
    """The wide linear layers take whole numbers, scaled by each input's actual range."""
    sides = {tensor.name: min(tensor.dims, default=0) for tensor in model.graph.initializer}
    wide = [
        node.name
        for node in model.graph.node
        if node.op_type == "MatMul" and sides.get(node.input[1], 0) >= _MIN_QUANTISED_SIDE
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.onnx"
        # With the full range, sums overflow on processors that lack VNNI instructions.
        quantize_dynamic(model, path, nodes_to_quantize=wide, per_channel=True, reduce_range=True)
        return onnx.load(path)


def run_export(export: Callable[[Path], dict[str, onnx.ModelProto]]) -> None:
    """The `main` of a package's `networks`: from a weights file to the cache's file."""
    logging.disable(logging.WARNING)
    source, target = map(Path, sys.argv[1:])
    try:
        models = {name: model.SerializeToString() for name, model in export(source).items()}
        arrays = {name: np.frombuffer(data, np.uint8) for name, data in models.items()}
        write_arrays(target, KIND, VERSION, arrays, {})
    except (PickplayError, OSError) as error:
        sys.exit(str(error))
