"""Gives a float16 LiteRT model 8-bit weights, which a CPU multiplies faster.

The runtime scales each layer's input by its actual range, so no sample data is needed.
"""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

_MIN_WEIGHTS = 5000  # In a smaller layer, converting the input costs more than is saved.


def quantised(content: bytes) -> bytes:
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    (graph,) = model.subgraphs
    kinds = [max(code.builtinCode, code.deprecatedBuiltinCode) for code in model.operatorCodes]
    widenings, convolutions = (
        [step for step in graph.operators if kinds[step.opcodeIndex] == kind]
        for kind in (schema.BuiltinOperator.DEQUANTIZE, schema.BuiltinOperator.CONV_2D)
    )
    # Each stored tensor reaches its layer through a step that widens it to float32.
    widening_of = {step.outputs[0]: step for step in widenings}
    for layer in convolutions:
        steps = [widening_of[index] for index in layer.inputs[1:]]
        weights, bias = (graph.tensors[step.inputs[0]] for step in steps)
        if np.prod(weights.shape) < _MIN_WEIGHTS:
            continue
        buffers = model.buffers[weights.buffer], model.buffers[bias.buffer]
        filters, offsets = (buffer.data.view(np.float16).astype(np.float32) for buffer in buffers)
        filters = filters.reshape(len(offsets), -1)
        scales = np.maximum(abs(filters).max(1), 1e-12) / 127
        buffers[0].data = np.rint(filters / scales[:, None]).astype(np.int8).ravel().view(np.uint8)
        buffers[1].data = offsets.view(np.uint8)
        weights.type, bias.type = schema.TensorType.INT8, schema.TensorType.FLOAT32
        weights.quantization = schema.QuantizationParametersT()
        weights.quantization.scale = scales
        weights.quantization.zeroPoint = np.zeros(len(scales), np.int64)
        layer.inputs = [layer.inputs[0], *(step.inputs[0] for step in steps)]
        graph.operators = [step for step in graph.operators if step not in steps]
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())
