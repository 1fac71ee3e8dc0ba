"""Stage 5: exports the model, checks it against torch, and packs the voice."""

import logging
import math
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import repeat
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor

from dfsmn_tts import __version__
from dfsmn_tts.errors import TrainingError
from dfsmn_tts.files import atomic_path
from dfsmn_tts.models import AcousticModel
from dfsmn_tts.runtime.acoustics import Acoustics
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.text.positions import frame_positions
from dfsmn_tts.training.examples import Example, Examples
from dfsmn_tts.training.experiment import Experiment, fingerprint
from dfsmn_tts.training.fit import trained_model
from dfsmn_tts.training.graphs import Feed, to_int8, to_onnx

log = logging.getLogger(__name__)

_CALIBRATION_SENTENCES, _CHECKED_SENTENCES = 64, 4
# Root mean square differences from torch, in standard deviations of the frames.
_FLOAT_TOLERANCE, _INT8_TOLERANCE = 1e-3, 0.15


def export_voice(experiment: Experiment) -> None:
    config, examples = experiment.config, Examples(experiment)
    model, _ = trained_model(experiment, examples)
    training = examples.numbers("train")
    calibration = [examples[n] for n in training[:: -(-len(training) // _CALIBRATION_SENTENCES)]]
    checked = [examples[n] for n in examples.numbers("valid")[:_CHECKED_SENTENCES]]
    graphs = export_graphs(model)
    _check(model, pack(model, graphs), checked, _FLOAT_TOLERANCE)
    if config.export.int8:
        graphs = quantise(model, graphs, calibration)
        _check(model, pack(model, graphs), checked, _INT8_TOLERANCE)
    voice = pack(model, graphs)
    voice.manifest.update(
        inputs=examples.inputs,
        frames=asdict(examples.spec),
        post_filter=config.export.post_filter,
        made_with=f"dfsmn-tts {__version__}",
    )
    voice.manifest["model"].update(config=asdict(config.model), int8=config.export.int8)
    _keep_earlier_voice(experiment)
    voice.write(experiment.voice_file)
    log.info("%s: %.2f MB", experiment.voice_file, experiment.voice_file.stat().st_size / 1e6)


def export_graphs(model: AcousticModel) -> dict[str, onnx.ModelProto]:
    lookahead = model.decoder.lookahead if math.isfinite(model.decoder.lookahead) else 0
    frames = (2 * int(lookahead) + 11) * model.frames_per_step
    features = torch.zeros(1, 7, len(model.feature_low))
    state = {name: (part, [1]) for name, part in _initial_state(model).items()}
    inputs = {
        "encoding": (torch.zeros(1, 7, model.encoding_size), [1]),
        "phones": (torch.zeros(1, frames, dtype=torch.int64), [1]),
        "positions": (torch.zeros(1, frames, model.position_size), [1]),
        "flush": (torch.zeros(1), [0]),
    }
    return {
        "encoder": to_onnx(
            model, AcousticModel.encode, {"features": (features, [1])}, ["encoding", "durations"]
        ),
        "decoder": to_onnx(
            model, _decode, inputs | state, ["frames", *(f"next_{name}" for name in state)]
        ),
    }


def _decode(
    model: AcousticModel, encoding: Tensor, phones: Tensor, positions: Tensor, flush: Tensor, *state: Tensor
) -> tuple[Tensor, ...]:
    frames, new_state = model.decode_stream(encoding, phones, positions, state, flush.shape[0])
    return frames, *new_state


def _initial_state(model: AcousticModel) -> dict[str, Tensor]:
    return {f"state_{n}": part for n, part in enumerate(model.decoder.initial_state())}


def pack(model: AcousticModel, graphs: dict[str, onnx.ModelProto]) -> VoiceFile:
    """The part of a voice that `Acoustics` reads."""
    lookahead = model.decoder.lookahead * model.frames_per_step
    description: dict[str, Any] = {
        "frames_per_step": model.frames_per_step,
        "lookahead_frames": lookahead if math.isfinite(lookahead) else None,
        "state": {name: list(part.shape) for name, part in _initial_state(model).items()},
    }
    return VoiceFile({"model": description}, {n: g.SerializeToString() for n, g in graphs.items()})


def quantise(
    model: AcousticModel, graphs: dict[str, onnx.ModelProto], examples: Sequence[Example]
) -> dict[str, onnx.ModelProto]:
    used = {graph_input.name for graph_input in graphs["decoder"].graph.input}

    def decoder_feeds() -> Iterator[Feed]:
        for example in examples:
            inputs = {**_decoder_inputs(model, example), "flush": torch.zeros(1)}
            yield {n: t.numpy() for n, t in (inputs | _initial_state(model)).items() if n in used}

    return {
        "encoder": to_int8(graphs["encoder"], ({"features": e.features[None]} for e in examples)),
        "decoder": to_int8(graphs["decoder"], decoder_feeds()),
    }


@torch.no_grad()
def _decoder_inputs(model: AcousticModel, example: Example) -> dict[str, Tensor]:
    phones, positions = frame_positions(example.durations, model.frames_per_step)
    return {
        "encoding": model.encode(torch.from_numpy(example.features)[None])[0],
        "phones": torch.from_numpy(phones)[None],
        "positions": torch.from_numpy(positions)[None],
    }


@torch.no_grad()
def _check(model: AcousticModel, voice: VoiceFile, examples: Sequence[Example], tolerance: float) -> None:
    """The streamed graphs must give the frames and durations of the whole model."""
    acoustics = Acoustics(voice)
    for example in examples:
        encoding, durations = acoustics.encode(example.features)
        frames = np.concatenate(list(acoustics.decode(encoding, example.durations, repeat(50))))
        expected = model.decode(**_decoder_inputs(model, example))[0, : len(frames)].numpy()
        expected_durations = model.encode(torch.from_numpy(example.features)[None])[1][0].numpy()
        gaps = (frames - expected) / model.frame_std.numpy(), np.log(durations / expected_durations)
        for name, gap in zip(("frames", "durations"), gaps, strict=True):
            if not (error := np.sqrt(np.mean(gap**2))) <= tolerance:
                advice = "; set export.int8=false" if tolerance == _INT8_TOLERANCE else ""
                raise TrainingError(
                    f"the exported {name} of {example.id} differ from torch's by {error:.3g}{advice}"
                )


def _keep_earlier_voice(experiment: Experiment) -> None:
    path = experiment.voice_file
    if path.exists():
        kept = experiment.out / "earlier" / f"voice-{fingerprint(path)}.dfsmn"
        kept.parent.mkdir(exist_ok=True)
        with atomic_path(kept) as scratch:
            shutil.copyfile(path, scratch)
        log.info("the earlier voice is kept as %s", kept)
