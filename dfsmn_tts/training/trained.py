"""A voice's networks together: as a run starts them, and as stage 4 leaves them."""

import copy
import logging
from typing import Any, NamedTuple

import numpy as np
import torch

from dfsmn_tts.audio.parameters import LOG_F0, with_latent
from dfsmn_tts.audio.pulse_noise import EnvelopeLayout
from dfsmn_tts.models import AcousticModel
from dfsmn_tts.models.vocoder.envelopes import EnvelopeNetwork
from dfsmn_tts.runtime.catalogue import name_of
from dfsmn_tts.training.acoustic import adaptation
from dfsmn_tts.training.checkpoints import read_tensors
from dfsmn_tts.training.config import Config
from dfsmn_tts.training.data.examples import Examples
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.networks import build_model
from dfsmn_tts.training.starting_point import starting_point

log = logging.getLogger(__name__)

_LATENT_SIZE = 32
_MIN_STD = 1e-3


class Networks(NamedTuple):
    acoustic: AcousticModel
    envelopes: EnvelopeNetwork | None
    """`None` in a voice that speaks WORLD's parameters."""

    def weights(self) -> dict[str, Any]:
        """As `model.pt` holds them."""
        stored = {"weights": self.acoustic.cpu().state_dict()}
        if self.envelopes:
            stored["envelopes"] = self.envelopes.cpu().state_dict()
        return stored


def initial_networks(config: Config, examples: Examples) -> Networks:
    torch.manual_seed(config.train.seed)
    model = _acoustic_model(config, examples)
    low, high, mean, std = _statistics(examples)
    latent = model.frame_size - examples.spec.size
    mean, std = with_latent(mean, np.zeros(latent)), with_latent(std, np.ones(latent))
    model.set_normalisation(*map(torch.from_numpy, (low, high, mean, std)))
    envelopes = _envelope_network(config, examples, model)
    if start := starting_point(config, log_f0 := float(mean[LOG_F0])):
        log.info("adapting %s to a speaker at %.0f Hz", name_of(start), np.exp(log_f0))
        adaptation.start_from(start, model, envelopes, examples)
    return Networks(model, envelopes)


def load(experiment: Experiment, examples: Examples) -> tuple[Networks, dict[str, Any]]:
    """The networks, and the record of their training."""
    stored: dict[str, Any] = read_tensors(experiment.model_file)
    model = _acoustic_model(experiment.config, examples).eval()
    model.load_state_dict(stored.pop("weights"))
    if envelopes := _envelope_network(experiment.config, examples, model):
        envelopes.eval().load_state_dict(stored.pop("envelopes"))
    return Networks(model, envelopes), stored


@torch.no_grad()
def blend_with_start(networks: Networks, config: Config, examples: Examples) -> None:
    """Fine-tuning learns a room's blur with its speaker. The first weights have neither."""
    share, log_f0 = config.export.start_share, float(networks.acoustic.frame_mean[LOG_F0])
    if share and (start := starting_point(config, log_f0)):
        first = copy.deepcopy(networks)  # so that what the start lacks stays as it was trained
        adaptation.start_from(start, *first, examples)
        for ours, theirs in zip(filter(None, networks), filter(None, first), strict=True):
            for weight, earlier in zip(ours.parameters(), theirs.parameters(), strict=True):
                weight.lerp_(earlier, share)


def _acoustic_model(config: Config, examples: Examples) -> AcousticModel:
    frame_size = examples.spec.size + (_LATENT_SIZE if config.vocoder.is_used else 0)
    return build_model(config, examples.feature_size, examples.positions.states, frame_size)


def _envelope_network(
    config: Config, examples: Examples, model: AcousticModel
) -> EnvelopeNetwork | None:
    if not config.vocoder.is_used:
        return None
    layout = EnvelopeLayout.standard(
        float(model.frame_mean[LOG_F0].exp()), config.vocoder.burst_share
    )
    normalisation = model.frame_mean, model.frame_std
    sizes = config.vocoder.hidden, config.vocoder.blocks
    return EnvelopeNetwork(examples.spec, layout, *normalisation, *sizes)


def _statistics(examples: Examples) -> tuple[np.ndarray, ...]:
    """The features' lowest and highest values, and the frames' mean and deviation."""
    low, high = np.full(examples.feature_size, np.inf), np.full(examples.feature_size, -np.inf)
    sums, count = np.zeros((2, examples.spec.size)), 0
    for number in examples.numbers("train"):
        example = examples[number]
        low = np.minimum(low, example.features.min(axis=0))
        high = np.maximum(high, example.features.max(axis=0))
        frames = example.frames.astype(np.float64)
        sums += frames.sum(axis=0), (frames**2).sum(axis=0)
        count += len(frames)
    mean, square = sums / count
    return low, high, mean, np.sqrt(np.maximum(square - mean**2, _MIN_STD**2))
