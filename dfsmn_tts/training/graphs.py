"""Torch modules as ONNX graphs, in float32 or int8."""

import contextlib
import io
import logging
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx.reference import ReferenceEvaluator
from torch import Tensor, nn

from dfsmn_tts.training.quantisation import Feed, quantise

_OPSET = 17


class _Call(nn.Module):
    def __init__(self, model: nn.Module, function: Callable[..., Any]) -> None:
        super().__init__()
        self.model, self.function = model, function

    def forward(self, *inputs: Tensor) -> Any:
        return self.function(self.model, *inputs)


def to_onnx(
    model: nn.Module,
    function: Callable[..., Any],
    inputs: Mapping[str, tuple[Tensor, Sequence[int]]],
    outputs: Sequence[str],
) -> onnx.ModelProto:
    """The graph of `function(model, *inputs)`. Each input is an example and its free axes.

    Weights keep their torch names. Those of linear layers are stored transposed.
    """
    free = {name: {axis: f"{name}_{axis}" for axis in axes} for name, (_, axes) in inputs.items()}
    buffer: Any = io.BytesIO()
    with _quiet(), torch.no_grad():
        torch.onnx.export(
            _Call(model, function).eval(),
            tuple(example for example, _ in inputs.values()),
            buffer,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=free,
            opset_version=_OPSET,
            do_constant_folding=False,  # it would rename the weights
            dynamo=False,  # torch.export cannot solve for the lengths of the streaming state
        )
    exported = onnx.load_from_string(buffer.getvalue())
    _store_weights(exported.graph)
    _fold_constants(exported.graph)
    _shorten_names(exported.graph)
    return exported


def _store_weights(graph: onnx.GraphProto) -> None:
    """Transposes the weights of linear layers once, here, since the quantiser needs constants."""
    weights = {weight.name: weight for weight in graph.initializer}
    names: dict[str, str] = {}
    for node in list(graph.node):
        if node.op_type == "Transpose" and (weight := weights.get(node.input[0])):
            if weight.name not in names.values():
                transposed = onnx.numpy_helper.to_array(weight).T
                weight.CopyFrom(onnx.numpy_helper.from_array(transposed, weight.name))
            names[node.output[0]] = weight.name
            graph.node.remove(node)
    _rename(graph, names)
    used = {name for node in graph.node for name in node.input}
    _rename(graph, {name: name.removeprefix("model.") for name in used})


def _fold_constants(graph: onnx.GraphProto) -> None:
    """Half of the exporter's nodes only build shapes, which every load would do again."""
    values: dict[str, Any] = {}
    for node in list(graph.node):
        if set(node.input) <= values.keys():
            feed = {name: values[name] for name in node.input}
            values.update(zip(node.output, ReferenceEvaluator(node).run(None, feed), strict=True))
            graph.node.remove(node)
    alike: dict[bytes, str] = {}
    names = {}
    for name in dict.fromkeys(n for node in graph.node for n in node.input if n in values):
        tensor = onnx.numpy_helper.from_array(np.asarray(values[name]))
        if (key := tensor.SerializeToString()) not in alike:
            tensor.name = alike[key] = f"c{len(alike)}"
            graph.initializer.append(tensor)
        names[name] = alike[key]
    _rename(graph, names)


def _shorten_names(graph: onnx.GraphProto) -> None:
    """The names of nodes and of their results would otherwise take a tenth of a small voice."""
    outputs = {output.name for output in graph.output}
    nodes = [node for node in graph.node if node.op_type != "Identity"]  # those name weights
    inner = [name for node in nodes for name in node.output if name and name not in outputs]
    _rename(graph, {name: f"t{number}" for number, name in enumerate(inner)})
    for number, node in enumerate(graph.node):
        node.name = f"n{number}"
    del graph.value_info[:]


def _rename(graph: onnx.GraphProto, names: Mapping[str, str]) -> None:
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
        node.output[:] = [names.get(name, name) for name in node.output]
    for weight in graph.initializer:
        weight.name = names.get(weight.name, weight.name)


def halve_tables(model: onnx.ModelProto) -> None:
    """Stores look-up tables in float16, and widens only the rows that are read."""
    graph, nodes = model.graph, []
    readers = Counter(name for node in graph.node for name in node.input)
    gathered = Counter(node.input[0] for node in graph.node if node.op_type == "Gather")
    tables = set()
    for weight in graph.initializer:
        if (
            weight.data_type == onnx.TensorProto.FLOAT
            and gathered[weight.name] == readers[weight.name]
        ):
            halved = onnx.numpy_helper.to_array(weight).astype("float16")
            weight.CopyFrom(onnx.numpy_helper.from_array(halved, weight.name))
            tables.add(weight.name)
    for node in graph.node:
        nodes.append(node)
        if node.op_type == "Gather" and node.input[0] in tables:
            rows, node.output[0] = node.output[0], f"{node.output[0]}_half"
            nodes.append(
                onnx.helper.make_node("Cast", node.output, [rows], to=onnx.TensorProto.FLOAT)
            )
    graph.ClearField("node")
    graph.node.extend(nodes)


def to_int8(graph: onnx.ModelProto, feeds: Iterable[Feed]) -> None:
    quantise(graph, feeds)
    _shorten_names(graph.graph)


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """The exporter prints advice that is of no use to our users."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            yield
    finally:
        logging.disable(logging.NOTSET)
