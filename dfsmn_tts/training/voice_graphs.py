"""Networks as a voice's graphs: whole or streaming, and checked against torch."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from dfsmn_tts.errors import TrainingError
from dfsmn_tts.models import Network
from dfsmn_tts.runtime.manifest import Streaming
from dfsmn_tts.training.graphs import to_int8, to_onnx

Inputs = dict[str, Tensor]

CHECKED_CHUNK = 50  # frames
# Root mean square differences from torch, in standard deviations.
_TOLERANCE, _INT8_TOLERANCE = 1e-3, 0.15


def whole_graph(
    model: nn.Module,
    function: Callable[..., Any],
    examples: Sequence[Inputs],
    outputs: Sequence[str],
    int8: bool,
) -> bytes:
    """Each input's time axis is free: its second, or its only one."""
    inputs = {name: (example, [min(1, example.ndim - 1)]) for name, example in examples[0].items()}
    graph = to_onnx(model, function, inputs, outputs)
    if int8:
        used = [graph_input.name for graph_input in graph.graph.input]
        to_int8(graph, ({name: feed[name].numpy() for name in used} for feed in examples))
    return graph.SerializeToString()


def streaming_graph(
    model: nn.Module,
    stream: Callable[..., tuple[Tensor, list[Tensor]]],
    initial_state: Sequence[Tensor],
    examples: Sequence[Inputs],
    output: str,
    int8: bool,
) -> bytes:
    """`stream` takes an example's inputs in order, then the state, and whether to flush."""
    count, state = len(examples[0]), _named(initial_state)

    def call(_: nn.Module, *inputs: Tensor) -> tuple[Tensor, ...]:
        flush, *old_state = inputs[count:]
        outputs, new_state = stream(*inputs[:count], old_state, flush.shape[0])
        return outputs, *new_state

    feeds = [{**inputs, "flush": torch.zeros(1), **state} for inputs in examples]
    return whole_graph(model, call, feeds, [output, *(f"next_{name}" for name in state)], int8)


def describe_streaming(network: Network, state: Sequence[Tensor], step: int) -> Streaming:
    lookahead = network.lookahead * step
    return Streaming(
        frames_per_step=step,
        lookahead_frames=int(lookahead) if math.isfinite(lookahead) else None,
        chunk_frames=network.chunk and network.chunk * step,
        state={name: (1, part.shape[1], part.shape[2]) for name, part in _named(state).items()},
    )


def require_close(name: str, gaps: NDArray, int8: bool) -> None:
    if not (error := np.sqrt(np.mean(gaps**2))) <= (_INT8_TOLERANCE if int8 else _TOLERANCE):
        advice = "; set export.int8=false" if int8 else ""
        raise TrainingError(f"the exported {name} differ from torch's by {error:.3g}{advice}")


def _named(state: Sequence[Tensor]) -> Inputs:
    return {f"state_{number}": part for number, part in enumerate(state)}
