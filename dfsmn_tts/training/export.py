"""Stage 5: exports the networks, checks them against torch, and packs the voice."""

import logging
import math
from collections.abc import Sequence
from dataclasses import asdict
from itertools import repeat
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dfsmn_tts import __version__
from dfsmn_tts.audio.cepstrum import mean_power, post_filter
from dfsmn_tts.audio.parameters import Frames, FrameSpec
from dfsmn_tts.errors import TrainingError
from dfsmn_tts.files import write_bytes
from dfsmn_tts.models import AcousticModel, Network
from dfsmn_tts.models.refiner import Refiner
from dfsmn_tts.runtime.acoustics import Acoustics, StreamingGraph, refine
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.training.examples import Example, Examples
from dfsmn_tts.training.experiment import Experiment, fingerprint
from dfsmn_tts.training.fit import load_trained
from dfsmn_tts.training.graphs import to_int8, to_onnx
from dfsmn_tts.training.prediction import decoder_inputs, measure_speech, predict, refiner_input

log = logging.getLogger(__name__)

_CALIBRATION_MINUTES, _CHECKED_SENTENCES, _CHECKED_CHUNK = 3, 4, 50
# Root mean square differences from torch, in standard deviations of the frames.
_TOLERANCES = {False: 1e-3, True: 0.15}


def export_voice(experiment: Experiment) -> None:
    config, examples = experiment.config, Examples(experiment)
    model, refiner, _ = load_trained(experiment, examples)
    calibration = [examples[n] for n in examples.sample("train", _CALIBRATION_MINUTES)]
    checked = [examples[n] for n in examples.numbers("valid")[:_CHECKED_SENTENCES]]
    int8 = config.export.int8
    voice = export_acoustics(model, calibration, int8)
    check_acoustics(model, voice, checked, int8)
    speech = measure_speech(model, examples)
    if not config.export.widen_durations:
        speech = speech._replace(duration_spread=1.0)
    restored = [refiner_input(model, example, speech) for example in calibration]
    sharpened = post_filter(np.concatenate(restored), speech.cepstra, config.export.post_filter)
    recorded = np.concatenate([example.frames for example in calibration])
    voice.manifest.update(
        inputs=examples.inputs,
        frames=asdict(examples.spec),
        speech=speech._asdict(),
        post_filter=config.export.post_filter,
        log_gain=_log_gain(sharpened, recorded, examples.spec),
        refiner=None,
        training={
            "release": __version__,
            "model": asdict(config.model),
            "lookahead_ms": config.lookahead_ms,
            "states": examples.states,
            "weights": model.acoustic_size(),
            "int8": int8,
            "minutes": round(examples.minutes(examples.numbers("train")), 1),
            "adapted": experiment.starting_voice is not None,
        },
    )
    if refiner:
        _add_refiner(voice, refiner, restored, int8)
    _replace_voice(experiment, voice.to_bytes())


def _log_gain(made: Frames, recorded: Frames, spec: FrameSpec) -> float:
    """Sharper formants are louder. This brings the voice back to the level of its recordings."""
    return math.log(mean_power(recorded, spec) / mean_power(made, spec)) / 2


def export_acoustics(model: AcousticModel, calibration: Sequence[Example], int8: bool) -> VoiceFile:
    """The part of a voice that `Acoustics` reads."""

    def decode(_: Any, encoding: Tensor, phones: Tensor, positions: Tensor, *rest: Tensor) -> Any:
        frames, state = model.decode_stream(encoding, phones, positions, rest[1:], rest[0].shape[0])
        return frames, *state

    features = [{"features": torch.from_numpy(example.features)[None]} for example in calibration]
    inputs = [decoder_inputs(model, example)[0] for example in calibration]
    graphs = {
        "encoder": _graph(model, AcousticModel.encode, features, ["encoding", "durations"], int8),
        "decoder": _streaming_graph(model, model.decoder, decode, inputs, "frames", int8),
    }
    return VoiceFile({"decoder": _description(model.decoder, model.frames_per_step)}, graphs)


def check_acoustics(
    model: AcousticModel, voice: VoiceFile, examples: Sequence[Example], int8: bool
) -> None:
    """The streamed graphs must give the frames and durations of the whole model."""
    acoustics = Acoustics(voice)
    for example in examples:
        encoding, durations = acoustics.encode(example.features)
        pieces = acoustics.decode(encoding, example.durations, repeat(_CHECKED_CHUNK))
        frames, expected_durations = predict(model, example)
        _require_close(
            "frames", (np.concatenate(list(pieces)) - frames) / model.frame_std.numpy(), int8
        )
        _require_close("durations", np.log(durations / expected_durations), int8)


@torch.no_grad()
def _add_refiner(
    voice: VoiceFile, refiner: Refiner, utterances: Sequence[Frames], int8: bool
) -> None:
    def stream(_: Any, frames: Tensor, flush: Tensor, *state: Tensor) -> Any:
        corrections, new_state = refiner.stream(frames, state, flush.shape[0])
        return corrections, *new_state

    step = refiner.frames_per_step
    inputs = [{"frames": torch.from_numpy(f[None, : len(f) // step * step])} for f in utterances]
    voice.graphs["refiner"] = _streaming_graph(
        refiner, refiner.network, stream, inputs, "corrections", int8
    )
    voice.manifest["refiner"] = _description(refiner.network, step)
    graph, frames = (
        StreamingGraph(voice.graphs["refiner"], voice.manifest["refiner"]),
        inputs[0]["frames"],
    )
    pieces = [piece.numpy() for piece in frames[0].split(_CHECKED_CHUNK)]
    streamed = np.concatenate([piece for _, piece in refine(graph, pieces, frames.shape[1])])
    _require_close(
        "corrections", (streamed - refiner(frames)[0].numpy()) / refiner.shapes.max().item(), int8
    )


def _state(network: Network) -> dict[str, Tensor]:
    return {f"state_{number}": part for number, part in enumerate(network.initial_state())}


def _description(network: Network, frames_per_step: int) -> dict[str, Any]:
    lookahead = network.lookahead * frames_per_step
    return {
        "frames_per_step": frames_per_step,
        "lookahead_frames": lookahead if math.isfinite(lookahead) else None,
        "chunk_frames": network.chunk and network.chunk * frames_per_step,
        "state": {name: list(part.shape) for name, part in _state(network).items()},
    }


def _streaming_graph(
    model: torch.nn.Module,
    network: Network,
    function: Any,
    examples: Sequence[dict[str, Tensor]],
    output: str,
    int8: bool,
) -> bytes:
    whole = [{**inputs, "flush": torch.zeros(1), **_state(network)} for inputs in examples]
    return _graph(
        model, function, whole, [output, *(f"next_{name}" for name in _state(network))], int8
    )


def _graph(
    model: torch.nn.Module,
    function: Any,
    examples: Sequence[dict[str, Tensor]],
    outputs: Sequence[str],
    int8: bool,
) -> bytes:
    """Each input's time axis is free: its second, or its only one."""
    inputs = {name: (example, [min(1, example.ndim - 1)]) for name, example in examples[0].items()}
    graph = to_onnx(model, function, inputs, outputs)
    if int8:
        used = [graph_input.name for graph_input in graph.graph.input]
        graph = to_int8(graph, ({name: feed[name].numpy() for name in used} for feed in examples))
    return graph.SerializeToString()


def _require_close(name: str, gaps: NDArray, int8: bool) -> None:
    if not (error := np.sqrt(np.mean(gaps**2))) <= _TOLERANCES[int8]:
        advice = "; set export.int8=false" * int8
        raise TrainingError(f"the exported {name} differ from torch's by {error:.3g}{advice}")


def _replace_voice(experiment: Experiment, contents: bytes) -> None:
    path = experiment.voice_file
    if path.exists() and (earlier := path.read_bytes()) != contents:
        kept = experiment.out / "earlier" / f"voice-{fingerprint(path)}.dfsmn"
        kept.parent.mkdir(exist_ok=True)
        write_bytes(kept, earlier)
        log.info("the earlier voice is kept as %s", kept)
    write_bytes(path, contents)
    log.info("%s: %.2f MB", path, len(contents) / 1e6)
