"""The whole model: linguistic features to durations and vocoder parameters."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from dfsmn_tts.models.network import Network

NetworkFactory = Callable[[int, int], Network]
"""Builds a network from its input and output sizes."""


class AcousticModel(nn.Module):
    """A phone-rate encoder, repeated to frames, and a decoder that emits several frames a step.

    Without an encoder and with one frame a step, this is the frame-rate model of the papers.
    Inputs and outputs are in their natural units; the buffers hold the normalisation.
    """

    feature_low: Tensor
    feature_high: Tensor
    feature_scale: Tensor
    frame_mean: Tensor
    frame_std: Tensor

    def __init__(
        self,
        feature_size: int,
        states: int,
        position_size: int,
        frame_size: int,
        duration: NetworkFactory,
        decoder: NetworkFactory,
        encoder: NetworkFactory | None = None,
        encoding_size: int = 128,
        frames_per_step: int = 1,
    ) -> None:
        super().__init__()
        self.frames_per_step = frames_per_step
        self.frame_size = frame_size
        self.position_size = position_size
        self.encoding_size = encoding_size if encoder else feature_size
        self.duration = duration(feature_size, states)
        self.encoder = encoder(feature_size, encoding_size) if encoder else None
        self.step_size = frames_per_step * (self.encoding_size + position_size)
        self.decoder = decoder(self.step_size, frames_per_step * frame_size)
        self.register_buffer("feature_low", torch.zeros(feature_size))
        self.register_buffer("feature_high", torch.ones(feature_size))
        self.register_buffer("feature_scale", torch.ones(feature_size))
        self.register_buffer("frame_mean", torch.zeros(frame_size))
        self.register_buffer("frame_std", torch.ones(frame_size))

    def set_normalisation(self, low: Tensor, high: Tensor, mean: Tensor, std: Tensor) -> None:
        """Features are held to their range in training, so one never seen there has no effect."""
        self.feature_low.copy_(low)
        self.feature_high.copy_(high)
        self.feature_scale.copy_(torch.where(high > low, 1 / (high - low), 0))
        self.frame_mean.copy_(mean)
        self.frame_std.copy_(std)

    def acoustic_size(self) -> int:
        """The number of weights, less those of the duration network."""
        named = self.named_parameters()
        return sum(weight.numel() for name, weight in named if not name.startswith("duration."))

    def encode(self, features: Tensor, lengths: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """[batch, phones, features] → the encoding, and each state's duration in frames."""
        held = torch.minimum(torch.maximum(features, self.feature_low), self.feature_high)
        scaled = (held - self.feature_low) * self.feature_scale
        encoding = self.encoder(scaled, lengths) if self.encoder else scaled
        return encoding, self.duration(scaled, lengths).float().exp()

    def decode(
        self, encoding: Tensor, phones: Tensor, positions: Tensor, lengths: Tensor | None = None
    ) -> Tensor:
        """Each frame's phone [batch, frames] and position → [batch, frames, frame_size].

        The number of frames is a multiple of `frames_per_step`.
        """
        steps = None if lengths is None else -(-lengths // self.frames_per_step)
        first_phone = encoding.shape[1] * torch.arange(len(phones), device=phones.device)
        inputs = self._steps(encoding.flatten(0, 1), phones + first_phone[:, None], positions)
        return self._frames(self.decoder(inputs, steps))

    def decode_stream(
        self,
        encoding: Tensor,
        phones: Tensor,
        positions: Tensor,
        state: Sequence[Tensor],
        flush: int,
    ) -> tuple[Tensor, list[Tensor]]:
        """`decode` for the next frames of one utterance; see `Network.stream`."""
        inputs = self._steps(encoding[0], phones, positions)
        outputs, state = self.decoder.stream(inputs, state, flush)
        return self._frames(outputs), state

    def _steps(self, encoding: Tensor, phones: Tensor, positions: Tensor) -> Tensor:
        repeated = nn.functional.embedding(phones, encoding)
        frames = torch.cat([repeated, positions.to(repeated.dtype)], dim=-1)
        return frames.reshape(frames.shape[0], -1, self.step_size)

    def _frames(self, outputs: Tensor) -> Tensor:
        frames = outputs.reshape(outputs.shape[0], -1, self.frame_size)
        return frames.float() * self.frame_std + self.frame_mean
