"""The envelope network as a voice's `envelopes` graph."""

from collections.abc import Sequence

import numpy as np
import torch

from dfsmn_tts.models import AcousticModel
from dfsmn_tts.models.vocoder.envelopes import EnvelopeNetwork
from dfsmn_tts.runtime.graphs import Graph, StreamingGraph
from dfsmn_tts.runtime.manifest import PulseNoiseSettings
from dfsmn_tts.training.acoustic.prediction import predict
from dfsmn_tts.training.data.examples import Example
from dfsmn_tts.training.voice_graphs import (
    CHECKED_CHUNK,
    describe_streaming,
    require_close,
    streaming_graph,
)


@torch.no_grad()
def export_envelopes(
    model: AcousticModel, network: EnvelopeNetwork, calibration: Sequence[Example], int8: bool
) -> tuple[bytes, PulseNoiseSettings]:
    step, state = network.frames_per_step, network.initial_state()
    utterances = [torch.from_numpy(predict(model, example)[0]) for example in calibration]
    inputs = [{"frames": each[None, : len(each) // step * step]} for each in utterances]
    graph = streaming_graph(network, network.stream, state, inputs, "envelopes", int8)
    streaming = describe_streaming(network.network, state, step)

    exported = StreamingGraph(Graph({"envelopes": graph}, "envelopes", "the voice"), streaming)
    frames = inputs[0]["frames"]
    pieces = [piece.numpy() for piece in frames[0].split(CHECKED_CHUNK)]
    streamed = np.concatenate([piece for _, piece in exported.follow(pieces, frames.shape[1])])
    require_close("envelopes", streamed - network(frames)[0].numpy(), int8)
    return graph, PulseNoiseSettings(network.layout, streaming)
