"""Builds the model that a configuration describes."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import torch

from dfsmn_tts.errors import ConfigError
from dfsmn_tts.models import BLSTM, DFSMN, AcousticModel, Network
from dfsmn_tts.models.acoustic import NetworkFactory
from dfsmn_tts.text.positions import position_size
from dfsmn_tts.training.config import ModelConfig

KINDS: dict[str, Callable[..., Network]] = {"dfsmn": DFSMN, "blstm": BLSTM}
_SIZES = ("hidden", "projection", "cells")


def build_model(
    config: ModelConfig, feature_size: int, states: int, frame_size: int
) -> AcousticModel:
    return AcousticModel(
        feature_size,
        states,
        position_size(states),
        frame_size,
        duration=_factory(config.duration, 1.0),
        decoder=_factory(config.decoder, config.width),
        encoder=_factory(config.encoder, config.width) if config.encoder else None,
        frames_per_step=config.frames_per_step,
    )


def check_model(config: ModelConfig) -> None:
    """Builds the model without memory for its weights, to refuse bad settings early."""
    try:
        with torch.device("meta"):
            build_model(config, 8, 1, 8)
    except (TypeError, ValueError, RuntimeError, ArithmeticError) as error:
        raise ConfigError(f"bad setting in model: {str(error).splitlines()[0]}") from None


def _factory(settings: Mapping[str, Any], width: float) -> NetworkFactory:
    arguments = dict(settings)
    if (kind := arguments.pop("kind", None)) not in KINDS:
        raise ConfigError(f"kind={kind}; it takes {', '.join(KINDS)}")
    known = inspect.signature(KINDS[kind]).parameters
    for name, value in arguments.items():
        if name not in known:
            raise ConfigError(f"a {kind} has no setting {name!r}")
        if not isinstance(value, int | float) or value < 0:
            raise ConfigError(f"{name}={value}; it takes a number that is not negative")
        if name in _SIZES:
            arguments[name] = max(1, round(value * width))
    return partial(KINDS[kind], **arguments)
