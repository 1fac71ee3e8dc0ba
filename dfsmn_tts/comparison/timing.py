"""Times the models of a comparison side by side."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch

from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.training.config import Config
from dfsmn_tts.training.data.examples import Examples
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.stages.evaluate import speeds_of
from dfsmn_tts.training.stages.export import voice_of
from dfsmn_tts.training.trained import initial_networks

Speeds = dict[str, float]

_ROUNDS = 3
_BEST = {"xrt": max, "text_xrt": max, "first_audio_ms": min}


def speeds_by_model(
    models: Iterable[Config], trained: Sequence[Experiment], shared: Experiment
) -> dict[str, Speeds]:
    """Each one's best. They take turns, so that a computer's slow minute is not one model's."""
    examples, files = Examples(shared), {run.config.label: run.voice_file for run in trained}
    voices = {
        label: VoiceFile.read(files[label]) if label in files else _untrained(config, examples)
        for label, config in {config.label: config for config in models}.items()
    }
    rounds = [
        {label: speeds_of(voice, examples, passes=1) for label, voice in voices.items()}
        for _ in range(_ROUNDS)
    ]
    return {
        label: {name: best(each[label][name] for each in rounds) for name, best in _BEST.items()}
        for label in voices
    }


def _untrained(config: Config, examples: Examples) -> VoiceFile:
    """For a row that was trained elsewhere: a model's speed does not depend on its weights."""
    networks = initial_networks(config, examples)
    for network in filter(None, networks):
        network.eval()
    # It does depend on the length of the speech, so each state is given its mean duration.
    durations = np.concatenate([examples[n].durations for n in examples.numbers("valid")])
    output = networks.acoustic.duration.output
    with torch.no_grad():
        output.weight.zero_()
        output.bias.copy_(torch.from_numpy(durations.mean(axis=0).clip(1)).log())
    return voice_of(networks, config, examples)
