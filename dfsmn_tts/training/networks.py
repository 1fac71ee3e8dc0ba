"""Builds the model that a configuration describes."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import torch

from dfsmn_tts.errors import ConfigError
from dfsmn_tts.models import (
    BLSTM,
    DFSMN,
    DNN,
    FSMN,
    AcousticModel,
    LatencyControlledBLSTM,
    Network,
    Recurrent,
)
from dfsmn_tts.models.acoustic import NetworkFactory
from dfsmn_tts.models.recurrent import CELLS
from dfsmn_tts.text.positions import PositionLayout
from dfsmn_tts.training.config import Config

KINDS: dict[str, Callable[..., Network]] = {
    "dnn": DNN,
    "fsmn": FSMN,
    "dfsmn": DFSMN,
    "blstm": BLSTM,
    "lc_blstm": LatencyControlledBLSTM,
    **{cell: partial(Recurrent, cell) for cell in CELLS},
}
_SIZES = ("hidden", "projection", "cells")
_FRAME_MS = 5


def build_model(config: Config, feature_size: int, states: int, frame_size: int) -> AcousticModel:
    model, decoder = config.model, config.model.decoder
    if config.lookahead_ms is not None:
        decoder = decoder | _lookahead_settings(
            config, config.lookahead_ms // (_FRAME_MS * model.frames_per_step)
        )
    return AcousticModel(
        feature_size,
        states,
        PositionLayout(states).size,
        frame_size,
        duration=_factory(model.duration, 1.0),
        decoder=_factory(decoder, model.width),
        encoder=_factory(model.encoder, model.width) if model.encoder else None,
        frames_per_step=model.frames_per_step,
    )


def check_model(config: Config) -> None:
    """Builds the model without memory for its weights, to refuse bad settings early."""
    try:
        with torch.device("meta"):
            build_model(config, 8, 1, 8)
    except (TypeError, ValueError, RuntimeError, ArithmeticError) as error:
        raise ConfigError(f"bad setting in model: {str(error).splitlines()[0]}") from None


def _lookahead_settings(config: Config, steps: int) -> dict[str, Any]:
    """The most lookahead that the decoder can have within `steps`."""
    decoder = config.model.decoder
    if decoder["kind"] in ("fsmn", "dfsmn"):
        each, extra = divmod(steps // decoder.get("lookahead_stride", 1), decoder["blocks"])
        return {"lookahead_order": [each + (n < extra) for n in range(decoder["blocks"])]}
    if decoder["kind"] == "lc_blstm":
        return {"chunk": steps - steps // 2 + 1, "right_context": steps // 2}
    if steps or decoder["kind"] == "blstm":
        advice = (
            "waits for the whole sentence; use lc_blstm"
            if decoder["kind"] == "blstm"
            else "has none"
        )
        raise ConfigError(f"lookahead_ms cannot be set: {config.model.name} {advice}")
    return {}


def _factory(settings: Mapping[str, Any], width: float) -> NetworkFactory:
    arguments = dict(settings)
    if (kind := arguments.pop("kind", None)) not in KINDS:
        raise ConfigError(f"kind={kind}; it takes {', '.join(KINDS)}")
    known = inspect.signature(KINDS[kind]).parameters
    for name, value in arguments.items():
        if name not in known:
            raise ConfigError(f"a {kind} has no setting {name!r}")
        values = value if isinstance(value, list) else [value]
        if not all(isinstance(v, int | float) and v >= 0 for v in values) or (
            name == "dropout" and value >= 0.99
        ):
            raise ConfigError(f"{name}={value} is out of range")
        if name in _SIZES:
            arguments[name] = max(1, round(value * width))
    return partial(KINDS[kind], **arguments)
