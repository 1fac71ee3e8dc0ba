"""A graph's matrix products in int8, with ONNX's standard operators.

Hidden layers become 1×1 convolutions, since ONNX Runtime's adds the bias and rounds for the next
layer as it goes. After a matrix product, those are two more passes over floats.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx.numpy_helper import from_array, to_array

from dfsmn_tts.onnx_session import open_session

Feed = Mapping[str, NDArray]
_Range = tuple[float, float]

_LARGEST_WEIGHT = 64  # with more, processors without VNNI saturate
_LARGEST_BIAS = 2**30
_TO_IMAGE, _FROM_IMAGE = (0, 3, 1, 2), (0, 2, 3, 1)  # they cancel those that the runtime adds


class _Layer(NamedTuple):
    source: str
    weight: str
    bias: str | None
    """Only a hidden layer's. Outputs stay in floats: 8 bits are too few for F0."""
    target: str


def quantise(model: onnx.ModelProto, feeds: Iterable[Feed]) -> None:
    """The ranges are fixed from `feeds`.

    Ranges found while running would depend on the chunk, and a stream would drift from the whole.
    """
    graph, layers = model.graph, _layers(model.graph)
    rounded = [layer.source for layer in layers.values()]
    rounded += [layer.target for layer in layers.values() if layer.bias]
    writer = _Writer(graph, _ranges(model, list(dict.fromkeys(rounded)), feeds))
    for node in graph.node:
        if layer := layers.get(node.output[0]):
            writer.add(layer)
        else:
            writer.nodes.append(node)
    nodes = _needed(writer.nodes, {output.name for output in graph.output})
    graph.ClearField("node")
    graph.node.extend(nodes)
    graph.ClearField("initializer")
    graph.initializer.extend(from_array(array, name) for name, array in writer.arrays.items())


def _layers(graph: onnx.GraphProto) -> dict[str, _Layer]:
    """By their targets. A hidden layer is one before a ReLU or a memory."""
    stored = {weight.name for weight in graph.initializer}
    readers = {name: node for node in graph.node for name in node.input}
    layers = []
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in stored:
            continue
        layer = _Layer(node.input[0], node.input[1], None, node.output[0])
        add = readers.get(layer.target)
        if add and add.op_type == "Add" and (biases := stored.intersection(add.input)):
            relu = readers.get(add.output[0])
            if relu and relu.op_type == "Relu":  # rounding from zero up does its work
                layer = layer._replace(bias=biases.pop(), target=relu.output[0])
            elif layer.weight.endswith(".project.weight"):
                layer = layer._replace(bias=biases.pop(), target=add.output[0])
        layers.append(layer)
    return {layer.target: layer for layer in layers}


def _ranges(
    model: onnx.ModelProto, names: Sequence[str], feeds: Iterable[Feed]
) -> dict[str, _Range]:
    """Each takes in zero."""
    probed = onnx.ModelProto()
    probed.CopyFrom(model)
    probed.graph.ClearField("output")
    probed.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, names))
    session, ranges = open_session(probed.SerializeToString()), dict.fromkeys(names, (0.0, 0.0))
    for feed in feeds:
        for name, values in zip(names, session.run(None, feed), strict=False):
            low, high = ranges[name]
            ranges[name] = values.min(initial=low), values.max(initial=high)
    return ranges


def _needed(nodes: Sequence[onnx.NodeProto], wanted: set[str]) -> list[onnx.NodeProto]:
    kept = []
    for node in reversed(nodes):
        if node.op_type == "Identity" or wanted.intersection(node.output):  # those name weights
            kept.append(node)
            wanted.update(node.input)
    return kept[::-1]


class _Writer:
    """Writes every form of a layer's result. Those that nothing reads are dropped afterwards."""

    def __init__(self, graph: onnx.GraphProto, ranges: Mapping[str, _Range]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.arrays = {weight.name: to_array(weight) for weight in graph.initializer}
        self.arrays["image_axis"] = np.array([1])
        for name, (low, high) in ranges.items():
            scale = (high - low) / 255 or 1
            self.arrays[f"{name}_scale"] = np.array(scale, np.float32)
            self.arrays[f"{name}_zero"] = np.array(round(-low / scale), np.uint8)
        self._rounded: set[str] = set()

    def add(self, layer: _Layer) -> None:
        source, target = layer.source, layer.target
        if source not in self._rounded:
            self._node("QuantizeLinear", [source, *_grid(source)], f"{source}_bytes")
            self._node("Unsqueeze", [f"{source}_bytes", "image_axis"], f"{source}_row")
            self._node("Transpose", [f"{source}_row"], f"{source}_image", perm=_TO_IMAGE)
        self._rounded |= {source, target} if layer.bias else {source}
        weight, scale, zero = self._round_weight(layer)
        if not layer.bias:  # the runtime makes one operator of these three
            self._node("DequantizeLinear", [f"{source}_bytes", *_grid(source)], f"{target}_from")
            self._node("DequantizeLinear", [weight, scale, zero], f"{target}_by")
            self._node("MatMul", [f"{target}_from", f"{target}_by"], target)
            return
        steps = self.arrays[f"{source}_scale"] * self.arrays[scale]
        self.arrays[weight] = self.arrays[weight].T[..., None, None]
        self.arrays[f"{target}_bias"] = np.rint(self.arrays[layer.bias] / steps).astype(np.int32)
        inputs = [f"{source}_image", *_grid(source), weight, scale, zero, *_grid(target)]
        self._node("QLinearConv", [*inputs, f"{target}_bias"], f"{target}_image")
        self._node("Transpose", [f"{target}_image"], f"{target}_row", perm=_FROM_IMAGE)
        self._node("Squeeze", [f"{target}_row", "image_axis"], f"{target}_bytes")
        self._node("DequantizeLinear", [f"{target}_bytes", *_grid(target)], target)

    def _round_weight(self, layer: _Layer) -> list[str]:
        """Stores it in three parts, and returns their names."""
        weight, source_scale = self.arrays.pop(layer.weight), self.arrays[f"{layer.source}_scale"]
        scale = np.abs(weight).max(axis=0, initial=1e-9) / _LARGEST_WEIGHT
        if layer.bias:  # which is counted in the same steps, and must fit
            scale = np.maximum(scale, abs(self.arrays[layer.bias]) / (_LARGEST_BIAS * source_scale))
        names = [f"{layer.weight}_{part}" for part in ("quantized", "scale", "zero_point")]
        parts = np.rint(weight / scale).astype(np.int8), scale, np.zeros(len(scale), np.int8)
        self.arrays.update(zip(names, parts, strict=True))
        return names

    def _node(self, operator: str, inputs: list[str], output: str, **attributes: Any) -> None:
        self.nodes.append(onnx.helper.make_node(operator, inputs, [output], **attributes))


def _grid(name: str) -> tuple[str, str]:
    return f"{name}_scale", f"{name}_zero"
