"""What training minimises."""

import torch
from torch import Tensor

from dfsmn_tts.audio.parameters import LOG_F0, VOICING, FrameSpec
from dfsmn_tts.models.network import padding_mask

# Each stream's share of the loss, beside the spectrum's 1.
_APERIODICITY, _LOG_F0, _VOICING = 0.03, 0.1, 0.03


def frame_weights(spec: FrameSpec, std: Tensor) -> Tensor:
    """Cepstra keep their natural scale, as in MCD; the other streams count in deviations."""
    weights = std.new_empty(spec.size)
    weights[spec.spectrum] = 1 / std[spec.spectrum].sum()
    weights[spec.aperiodicity] = _APERIODICITY / std[spec.aperiodicity].sum()
    weights[LOG_F0] = _LOG_F0 / std[LOG_F0]
    weights[VOICING] = _VOICING / std[VOICING]
    return weights


def without_latent(frames: Tensor, size: int) -> Tensor:
    """Only WORLD's `size` parameters."""
    return torch.cat([frames[..., : size + LOG_F0], frames[..., LOG_F0:]], dim=-1)


def frame_loss(predicted: Tensor, target: Tensor, weights: Tensor, lengths: Tensor) -> Tensor:
    errors = (without_latent(predicted, len(weights)) - target).abs()
    return _masked_mean((errors * weights).sum(dim=-1, keepdim=True), lengths)


def squared_frame_loss(predicted: Tensor, target: Tensor, std: Tensor, lengths: Tensor) -> Tensor:
    """The paper's: the mean squared error, with every parameter in its own deviations."""
    size = target.shape[-1]
    errors = (without_latent(predicted, size) - target) / without_latent(std, size)
    return _masked_mean(errors.square().mean(dim=-1, keepdim=True), lengths)


def duration_loss(predicted: Tensor, target: Tensor, lengths: Tensor) -> Tensor:
    """The gamma deviance of states and of whole phones.

    Errors count relative to length, as in a log loss, but the optimum is the mean. A log loss
    finds the geometric mean, and the voice would speak too fast.
    """

    def deviance(mean: Tensor, frames: Tensor) -> Tensor:
        ratio = frames.clamp(min=0.5) / mean
        return _masked_mean((ratio - 1 - ratio.log()).mean(dim=-1, keepdim=True), lengths)

    phones = predicted.sum(-1, keepdim=True), target.sum(-1, keepdim=True)
    return deviance(predicted, target) + deviance(*phones)


def _masked_mean(values: Tensor, lengths: Tensor) -> Tensor:
    return torch.where(padding_mask(values, lengths), values, 0).sum() / lengths.sum()
