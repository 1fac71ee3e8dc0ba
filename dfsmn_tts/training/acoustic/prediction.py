"""The torch model on one example, with its natural durations."""

import torch
from numpy.typing import NDArray
from torch import Tensor

from dfsmn_tts.audio.parameters import Frames
from dfsmn_tts.models import AcousticModel
from dfsmn_tts.text.positions import PositionLayout
from dfsmn_tts.training.data.examples import Example


@torch.no_grad()
def decoder_inputs(model: AcousticModel, example: Example) -> tuple[dict[str, Tensor], NDArray]:
    """Also returns the predicted durations."""
    encoding, durations = model.encode(torch.from_numpy(example.features)[None])
    layout = PositionLayout(states=example.durations.shape[1])
    places = layout.encode(example.durations, model.frames_per_step)
    phones, positions = map(torch.from_numpy, places)
    inputs = {"encoding": encoding, "phones": phones[None], "positions": positions[None]}
    return inputs, durations[0].numpy()


@torch.no_grad()
def predict(model: AcousticModel, example: Example) -> tuple[Frames, NDArray]:
    inputs, durations = decoder_inputs(model, example)
    return model.decode(**inputs)[0, : len(example.frames)].numpy(), durations
