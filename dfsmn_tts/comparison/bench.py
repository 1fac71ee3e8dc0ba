"""Size and speed of untrained models, on made-up input: the same runtime and precision for all."""

import math
import time
from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from dfsmn_tts.audio.parameters import FrameSpec
from dfsmn_tts.evaluation.speed import times_real_time
from dfsmn_tts.models import AcousticModel, MemoryBlock, Network
from dfsmn_tts.runtime.acoustics import Acoustics
from dfsmn_tts.text import load_front_end
from dfsmn_tts.text.features import FeatureLayout
from dfsmn_tts.text.positions import PositionLayout
from dfsmn_tts.training.acoustic.export import export_acoustics
from dfsmn_tts.training.config import Config
from dfsmn_tts.training.data.examples import Example
from dfsmn_tts.training.networks import build_model
from dfsmn_tts.training.optimisers import adamw

COLUMNS = (
    "model",
    "params",
    "float_mb",
    "mmac_per_s",
    "xrt",
    "train_xrt",
    "lookahead_ms",
    "size_vs_blstm",
    "speed_vs_blstm",
)

_SPEC = FrameSpec.at(16000)
_PHONES, _STATE_FRAMES = 40, (5, 6, 5)  # 3.2 seconds, at 12.5 phones a second
_SECONDS = _PHONES * sum(_STATE_FRAMES) * _SPEC.period_s
_POSITIONS = PositionLayout(states=len(_STATE_FRAMES))
_TIMED_S = 1.0


def bench(baseline: Config, configs: Sequence[Config]) -> list[dict[str, Any]]:
    """A row for the baseline, then one for each of the others."""
    torch.set_num_threads(1)
    with threadpool_limits(1):
        rows = [_measure(config) for config in (baseline, *configs)]
    for row in rows:
        row["size_vs_blstm"] = row["params"] / rows[0]["params"]
        row["speed_vs_blstm"] = row["xrt"] / rows[0]["xrt"]
    return rows


def multiply_adds(network: Network) -> float:
    """For each step: one for each weight of a matrix or filter, times the overlap of windows."""
    count = sum(weight.numel() for weight in network.parameters() if weight.ndim == 2)
    count += sum(
        b.channels * len(b.offsets) for b in network.modules() if isinstance(b, MemoryBlock)
    )
    return count * ((network.lookahead + 1) / network.chunk if network.chunk else 1)


def _measure(config: Config) -> dict[str, Any]:
    front_end = load_front_end(config.corpus.language)
    size = FeatureLayout.standard(front_end.phone_classes(ascii_lowercase), front_end.accents).size
    model = build_model(config, size, len(_STATE_FRAMES), _SPEC.size).eval()
    durations = np.tile(_STATE_FRAMES, (_PHONES, 1))
    features = np.random.default_rng(0).random((_PHONES, size), np.float32)
    frames = np.zeros((durations.sum(), _SPEC.size), np.float32)
    example = Example("", "", features, durations, np.zeros(_PHONES, bool), frames)
    acoustics = Acoustics(*export_acoustics(model, [example], int8=False), _POSITIONS)
    steps_per_s = 1 / (_SPEC.period_s * model.frames_per_step)
    encoder = multiply_adds(model.encoder) * _PHONES / _SECONDS if model.encoder else 0
    return {
        "model": config.label,
        "params": model.acoustic_size(),
        "float_mb": 4 * model.acoustic_size() / 1e6,
        "mmac_per_s": (multiply_adds(model.decoder) * steps_per_s + encoder) / 1e6,
        "xrt": _speed(lambda: acoustics.predict(features, durations)),
        "train_xrt": _training_speed(model.train(), example, config.train.batch_size),
        "lookahead_ms": 1000 * model.decoder.lookahead / steps_per_s,
    }


def _training_speed(model: AcousticModel, example: Example, batch: int) -> float:
    arrays = (example.features, *_POSITIONS.encode(example.durations, model.frames_per_step))
    features, phones, positions = (torch.from_numpy(np.stack([array] * batch)) for array in arrays)
    optimiser = adamw(model.parameters(), 1e-4, 0.1)

    def step() -> None:
        optimiser.zero_grad()
        model.decode(model.encode(features)[0], phones, positions).abs().mean().backward()
        optimiser.step()

    return batch * _speed(step)


def _speed(work: Any) -> float:
    """After one call to warm up, the best of as many as fit in about a second."""

    def timed(_: None) -> float:
        work()
        return _SECONDS

    started = time.perf_counter()
    work()
    return times_real_time(timed, [None], math.ceil(_TIMED_S / (time.perf_counter() - started)))
