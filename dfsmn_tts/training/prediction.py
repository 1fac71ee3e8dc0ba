"""The torch model on one example, and what its predictions lack beside the speaker."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dfsmn_tts.audio.cepstrum import post_filter
from dfsmn_tts.audio.parameters import LOG_F0, Frames, is_voiced
from dfsmn_tts.errors import TrainingError
from dfsmn_tts.models import AcousticModel
from dfsmn_tts.runtime.prosody import Speech
from dfsmn_tts.text.positions import frame_positions
from dfsmn_tts.training.examples import Example, Examples

_MAX_SPREAD, _MAX_CEPSTRA_SPREAD = 1.25, 2.5  # more would magnify a weak model's errors


@torch.no_grad()
def decoder_inputs(model: AcousticModel, example: Example) -> tuple[dict[str, Tensor], NDArray]:
    """With natural durations; and the predicted durations."""
    encoding, durations = model.encode(torch.from_numpy(example.features)[None])
    phones, positions = map(
        torch.from_numpy, frame_positions(example.durations, model.frames_per_step)
    )
    inputs = {"encoding": encoding, "phones": phones[None], "positions": positions[None]}
    return inputs, durations[0].numpy()


@torch.no_grad()
def predict(model: AcousticModel, example: Example) -> tuple[Frames, NDArray]:
    inputs, durations = decoder_inputs(model, example)
    return model.decode(**inputs)[0, : len(example.frames)].numpy(), durations


def measure_speech(model: AcousticModel, examples: Examples) -> Speech:
    """Compares spreads on sentences that the model was not trained on."""
    natural, predicted, lengths, spec = [], [], [], examples.spec
    for number in examples.numbers("valid"):
        example = examples[number]
        frames, durations = predict(model, example)
        voiced = is_voiced(example.frames) & example.is_speech
        natural.append(example.frames[voiced])
        predicted.append(frames[voiced])
        phones = np.array([example.durations.sum(axis=1), durations.sum(axis=1)])
        lengths.append(np.log(phones[:, ~example.is_pause].clip(1)))
    both = np.array([np.concatenate(natural), np.concatenate(predicted)])
    if not both.size:
        raise TrainingError("the validation sentences hold no voiced speech")
    mean, length = both[1].mean(axis=0).tolist(), np.concatenate(lengths, axis=1)
    deviations = both[..., 1 : spec.cepstra].std(axis=1)
    cepstra_spread = np.clip(deviations[0] / (deviations[1] + 1e-6), 1, _MAX_CEPSTRA_SPREAD)
    spreads = _spread(both[..., LOG_F0]), _spread(length), cepstra_spread.tolist()
    return Speech(mean[LOG_F0], mean[spec.spectrum], *spreads)


def refiner_input(model: AcousticModel, example: Example, speech: Speech) -> Frames:
    """The predicted frames, with the speaker's spread restored."""
    return post_filter(predict(model, example)[0], speech.cepstra, speech.cepstra_spread)


def _spread(values: NDArray) -> float:
    """Natural over predicted. In absolute deviations: a tracker's slips swamp squares."""
    natural, predicted = np.abs(values - values.mean(axis=1, keepdims=True)).mean(axis=1)
    return float(np.clip(natural / max(predicted, 1e-6), 1, _MAX_SPREAD))
