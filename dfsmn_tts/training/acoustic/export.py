"""The acoustic model as a voice's `encoder` and `decoder` graphs."""

from collections.abc import Mapping, Sequence
from itertools import repeat

import numpy as np
import torch

from dfsmn_tts.models import AcousticModel
from dfsmn_tts.runtime.acoustics import Acoustics
from dfsmn_tts.runtime.manifest import Streaming
from dfsmn_tts.text.positions import PositionLayout
from dfsmn_tts.training.acoustic.prediction import decoder_inputs, predict
from dfsmn_tts.training.data.examples import Example
from dfsmn_tts.training.voice_graphs import (
    CHECKED_CHUNK,
    describe_streaming,
    require_close,
    streaming_graph,
    whole_graph,
)


def export_acoustics(
    model: AcousticModel, calibration: Sequence[Example], int8: bool
) -> tuple[dict[str, bytes], Streaming]:
    features = [{"features": torch.from_numpy(example.features)[None]} for example in calibration]
    inputs = [decoder_inputs(model, example)[0] for example in calibration]
    state = model.decoder.initial_state()
    graphs = {
        "encoder": whole_graph(
            model, AcousticModel.encode, features, ["encoding", "durations"], int8
        ),
        "decoder": streaming_graph(model, model.decode_stream, state, inputs, "frames", int8),
    }
    return graphs, describe_streaming(model.decoder, state, model.frames_per_step)


def check_acoustics(
    model: AcousticModel,
    graphs: Mapping[str, bytes],
    decoder: Streaming,
    examples: Sequence[Example],
    int8: bool,
) -> None:
    """The streamed graphs must give the frames and durations of the whole model."""
    acoustics = Acoustics(graphs, decoder, PositionLayout(examples[0].durations.shape[1]))
    for example in examples:
        encoding, durations = acoustics.encode(example.features)
        pieces = acoustics.decode(encoding, example.durations, repeat(CHECKED_CHUNK))
        frames, expected_durations = predict(model, example)
        gaps = np.concatenate(list(pieces)) - frames
        require_close("frames", gaps / model.frame_std.numpy(), int8)
        require_close("durations", np.log(durations / expected_durations), int8)
