"""Starts a model from the weights of an existing voice."""

import json
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor

from dfsmn_tts.audio.parameters import FrameSpec
from dfsmn_tts.errors import TrainingError
from dfsmn_tts.models import AcousticModel
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.training.examples import Examples


def read_weights(graph: bytes) -> dict[str, Tensor]:
    """A graph's weights under their torch names, dequantised, and as torch lays them out."""
    parsed = onnx.load_from_string(graph).graph
    arrays = {weight.name: onnx.numpy_helper.to_array(weight) for weight in parsed.initializer}
    factors = {node.input[1] for node in parsed.node if node.op_type == "MatMul"}
    weights = {}
    for name, array in arrays.items():
        if (plain := name.removesuffix("_quantized")) != name:
            centred = array.astype(np.float32) - arrays[f"{plain}_zero_point"]
            array = centred * arrays[f"{plain}_scale"]
        weights[plain] = torch.tensor(array.T if plain != name or name in factors else array)
    for node in parsed.node:  # the exporter stores equal weights once
        if node.op_type == "Identity" and node.input[0] in weights:
            weights[node.output[0]] = weights[node.input[0]]
    return weights


def start_from(model: AcousticModel, path: Path, examples: Examples) -> None:
    """The frames keep this corpus's normalisation, so the voice starts at its speaker's mean.

    A voice of another language gives all but the layers that read the linguistic features.
    """
    voice = VoiceFile.read(path)
    layout = json.loads(json.dumps(examples.inputs["layout"]))
    same_features = layout is not None and layout == voice.manifest["inputs"]["layout"]
    first_layer = "encoder.input." if model.encoder else "decoder.input."
    weights = read_weights(voice.graphs["encoder"]) | read_weights(voice.graphs["decoder"])
    rows = _matching_rows(FrameSpec(**voice.manifest["frames"]), examples.spec)
    with torch.no_grad():
        for name, weight in model.named_parameters():
            if not same_features and name.startswith(("duration.", first_layer)):
                continue
            stored = weights.get(name)
            if stored is not None and name.startswith("decoder.output."):
                steps = voice.manifest["decoder"]["frames_per_step"]
                stored = stored.unflatten(0, (steps, -1))[:, rows].flatten(0, 1)
            if stored is None or stored.shape != weight.shape:
                kind = voice.manifest["training"]["model"]["name"]
                raise TrainingError(
                    f"{path} has no weight {name} of this model's size; it is a {kind!r}"
                )
            weight.copy_(stored)
    if same_features:
        low = torch.minimum(model.feature_low, weights["feature_low"])
        high = torch.maximum(model.feature_high, weights["feature_high"])
        model.set_normalisation(low, high, model.frame_mean, model.frame_std)


def _matching_rows(theirs: FrameSpec, ours: FrameSpec) -> list[int]:
    """For each of our parameters, the nearest of theirs; the sample rates may differ."""
    cepstra = [min(n, theirs.cepstra - 1) for n in range(ours.cepstra)]
    bands = [theirs.cepstra + min(n, theirs.bands - 1) for n in range(ours.bands)]
    return [*cepstra, *bands, theirs.size - 2, theirs.size - 1]
