"""Predictions vary less than speech. This measures by how much, so that a voice can undo it."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.audio.cepstrum import mean_power, post_filter
from dfsmn_tts.audio.parameters import LOG_F0, is_voiced
from dfsmn_tts.errors import TrainingError
from dfsmn_tts.models import AcousticModel
from dfsmn_tts.runtime.manifest import SpeakerStats, WorldVocoderSettings
from dfsmn_tts.training.acoustic.prediction import predict
from dfsmn_tts.training.data.examples import Example, Examples

_MAX_SCALE, _MAX_CEPSTRA_SCALE = 1.25, 2.5  # more would magnify a weak model's errors


class Variation:
    """On the validation sentences, which the model was not trained on."""

    def __init__(self, model: AcousticModel, examples: Examples) -> None:
        self._model, self._spec = model, examples.spec
        natural, predicted, lengths = [], [], []
        self._fades: list[int] = []
        for number in examples.numbers("valid"):
            example = examples[number]
            frames, durations = predict(model, example)
            voiced = is_voiced(example.frames) & example.is_speech
            self._fades.append(int(is_voiced(frames)[example.is_speech][::-1].argmax()))
            natural.append(example.frames[voiced])
            predicted.append(frames[voiced])
            phones = np.array([example.durations.sum(axis=1), durations.sum(axis=1)])
            lengths.append(np.log(phones[:, ~example.is_pause].clip(1)))
        self._natural, self._predicted = np.concatenate(natural), np.concatenate(predicted)
        self._natural_lengths, self._predicted_lengths = np.concatenate(lengths, axis=1)
        if not len(self._natural):
            raise TrainingError("the validation sentences hold no voiced speech")

    def speaker(self, widen_durations: bool) -> SpeakerStats:
        duration_scale = _scale(self._natural_lengths, self._predicted_lengths)
        return SpeakerStats(
            log_f0=float(self._predicted[:, LOG_F0].mean()),
            f0_scale=_scale(self._natural[:, LOG_F0], self._predicted[:, LOG_F0]),
            duration_scale=duration_scale if widen_durations else 1.0,
            fade_frames=float(np.median(self._fades)),
        )

    def world_vocoder(self, examples: Sequence[Example], strength: float) -> WorldVocoderSettings:
        """Sharper formants are louder, so the gain brings `examples` back to their own level."""
        spec = self._spec
        natural, predicted = self._natural[:, spec.spectrum], self._predicted[:, spec.spectrum]
        ratios = natural.std(axis=0) / (predicted.std(axis=0) + 1e-6)
        mean, scales = predicted.mean(axis=0), ratios[1:].clip(1, _MAX_CEPSTRA_SCALE)
        made = np.concatenate([predict(self._model, example)[0] for example in examples])
        recorded = np.concatenate([example.frames for example in examples])
        sharpened = post_filter(made, mean, scales * strength)
        return WorldVocoderSettings(
            mean_cepstra=mean.tolist(),
            cepstra_scales=scales.tolist(),
            post_filter=strength,
            log_gain=math.log(mean_power(recorded, spec) / mean_power(sharpened, spec)) / 2,
            refiner=None,
        )


def _scale(natural: NDArray, predicted: NDArray) -> float:
    """In absolute deviations: a tracker's slips swamp squares."""
    wanted, found = (np.abs(values - values.mean()).mean() for values in (natural, predicted))
    return float(np.clip(wanted / max(found, 1e-6), 1, _MAX_SCALE))
