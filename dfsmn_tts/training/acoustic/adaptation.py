"""Starts the networks from the weights of an existing voice, or of a checkpoint."""

import pickle
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import torch
from torch import Tensor

from dfsmn_tts.audio.parameters import FrameSpec
from dfsmn_tts.errors import TrainingError
from dfsmn_tts.models import AcousticModel
from dfsmn_tts.models.vocoder.envelopes import EnvelopeNetwork
from dfsmn_tts.runtime.manifest import PulseNoiseSettings
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.training.checkpoints import read_tensors
from dfsmn_tts.training.data.examples import Examples
from dfsmn_tts.training.starting_point import is_checkpoint

Weights = dict[str, Tensor]


class _Source(NamedTuple):
    acoustic: Weights
    envelopes: Weights
    spec: FrameSpec
    has_same_features: bool


def read_weights(graph: bytes) -> Weights:
    """A graph's weights under their torch names, dequantised, and as torch lays them out."""
    parsed = onnx.load_from_string(graph).graph
    arrays = {weight.name: onnx.numpy_helper.to_array(weight) for weight in parsed.initializer}
    factors = {node.input[1] for node in parsed.node if node.op_type == "MatMul"}
    weights = {}
    for name, array in arrays.items():
        if (plain := name.removesuffix("_quantized")) != name:
            array = array[..., 0, 0].T if array.ndim > 2 else array  # a convolution's
            centred = array.astype(np.float32) - arrays[f"{plain}_zero_point"]
            array = centred * arrays[f"{plain}_scale"]
        weights[plain] = torch.tensor(array.T if plain != name or name in factors else array)
    for node in parsed.node:  # the exporter stores equal weights once
        if node.op_type == "Identity" and node.input[0] in weights:
            weights[node.output[0]] = weights[node.input[0]]
    return weights


@torch.no_grad()
def start_from(
    path: Path, model: AcousticModel, envelopes: EnvelopeNetwork | None, examples: Examples
) -> None:
    """The frames keep this corpus's normalisation, so the voice starts at its speaker's mean.

    A voice of another language gives all but the layers that read the linguistic features.
    """
    source = _checkpoint(path, examples) if is_checkpoint(path) else _voice(path, examples)
    first_layer = "encoder.input." if model.encoder else "decoder.input."
    for name, weight in model.named_parameters():
        if not source.has_same_features and name.startswith(("duration.", first_layer)):
            continue
        stored = source.acoustic.get(name)
        if stored is not None and name.startswith("decoder.output."):
            stored = _matching_outputs(stored, source, weight, examples.spec, model.frame_size)
        if stored is None or stored.shape != weight.shape:
            raise TrainingError(f"{path} has no weight {name} of this model's size")
        weight.copy_(stored)
    if source.has_same_features:
        low = torch.minimum(model.feature_low, source.acoustic["feature_low"])
        high = torch.maximum(model.feature_high, source.acoustic["feature_high"])
        model.set_normalisation(low, high, model.frame_mean, model.frame_std)
    ours = dict(envelopes.named_parameters()) if envelopes else {}
    theirs = {name: weight.shape for name, weight in source.envelopes.items() if "network." in name}
    if all(theirs.get(name) == weight.shape for name, weight in ours.items()):
        for name, weight in ours.items():
            weight.copy_(source.envelopes[name])


def _voice(path: Path, examples: Examples) -> _Source:
    voice = VoiceFile.read(path)
    weights = {name: read_weights(graph) for name, graph in voice.graphs.items()}
    theirs, ours = voice.manifest.text, examples.text
    has_envelopes = isinstance(voice.manifest.vocoder, PulseNoiseSettings)
    return _Source(
        acoustic=weights["encoder"] | weights["decoder"],
        envelopes=weights["envelopes"] if has_envelopes else {},
        spec=voice.manifest.frames,
        has_same_features=bool(theirs and ours and theirs.layout == ours.layout),
    )


def _checkpoint(path: Path, examples: Examples) -> _Source:
    """`model.pt`, or a checkpoint of the first half of stage 4, from a run on the same corpus."""
    try:
        stored = read_tensors(path)
        # The record of training comes first, or in the first release, under this key.
        record = stored[0] if isinstance(stored, tuple) else stored.get("progress", stored)
        return _Source(record["weights"], record.get("envelopes", {}), examples.spec, True)
    except pickle.UnpicklingError, RuntimeError, EOFError, LookupError, TypeError, AttributeError:
        raise TrainingError(f"{path} holds no weights of an acoustic model") from None


def _matching_outputs(
    stored: Tensor, source: _Source, fresh: Tensor, spec: FrameSpec, frame_size: int
) -> Tensor | None:
    """For each of our parameters, the nearest of theirs; the sample rates may differ.

    Latent values that they lack start afresh.
    """
    their_size = len(source.acoustic["frame_mean"])
    if stored.shape[1:] != fresh.shape[1:] or len(stored) * frame_size != len(fresh) * their_size:
        return None
    theirs, ours = stored.unflatten(0, (-1, their_size)), fresh.unflatten(0, (-1, frame_size))
    cepstra = [min(n, source.spec.cepstra - 1) for n in range(spec.cepstra)]
    bands = [source.spec.cepstra + min(n, source.spec.bands - 1) for n in range(spec.bands)]
    latent, their_latent = ours[:, spec.latent], theirs[:, source.spec.latent]
    if their_latent.shape == latent.shape:
        latent = their_latent
    return torch.cat([theirs[:, cepstra + bands], latent, theirs[:, -2:]], dim=1).flatten(0, 1)
