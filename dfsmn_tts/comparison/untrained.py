"""Times the rows that were trained elsewhere: a model's speed does not depend on its weights."""

from collections.abc import Mapping

import numpy as np
import torch

from dfsmn_tts.training.config import Config
from dfsmn_tts.training.data.examples import Examples
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.stages.evaluate import speeds_of
from dfsmn_tts.training.stages.export import voice_of
from dfsmn_tts.training.trained import initial_networks

Speeds = dict[str, float]


def untrained_speeds(rows: Mapping[str, Config], shared: Experiment) -> dict[str, Speeds]:
    """The seeds of a model share one measurement."""
    examples, models = Examples(shared), {config.label: config for config in rows.values()}
    speeds = {label: _speeds(config, examples) for label, config in models.items()}
    return {key: speeds[config.label] for key, config in rows.items()}


def _speeds(config: Config, examples: Examples) -> Speeds:
    networks = initial_networks(config, examples)
    for network in filter(None, networks):
        network.eval()
    # It does depend on the length of the speech, so each state is given its mean duration.
    durations = np.concatenate([examples[n].durations for n in examples.numbers("valid")])
    output = networks.acoustic.duration.output
    with torch.no_grad():
        output.weight.zero_()
        output.bias.copy_(torch.from_numpy(durations.mean(axis=0).clip(1)).log())
    return speeds_of(voice_of(networks, config, examples), examples)
