"""The network between the decoder and the pulse and noise vocoder."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from dfsmn_tts.audio.cepstrum import interpolation_basis, magnitude_basis
from dfsmn_tts.audio.parameters import LOG_F0, VOICING, FrameSpec
from dfsmn_tts.audio.pulse_noise import EnvelopeLayout
from dfsmn_tts.models.fsmn import DFSMN

# In nepers: where the two envelopes start from, below WORLD's.
_PULSES_WHEN_UNVOICED, _NOISE_WHEN_VOICED = -2.0, -1.5
_LOWEST_F0 = 0.75  # of the speaker's mean


class EnvelopeNetwork(nn.Module):
    """The decoder's frames → each frame's envelopes, as corrections to WORLD's envelope.

    The corrections start at zero. It is told the F0 that will be heard, since the best envelope
    depends on where the harmonics fall.
    """

    frame_mean: Tensor
    frame_std: Tensor
    from_world: Tensor
    floor: Tensor
    frames_per_step = 2

    def __init__(
        self,
        spec: FrameSpec,
        layout: EnvelopeLayout,
        mean: Tensor,
        std: Tensor,
        hidden: int,
        blocks: int,
    ) -> None:
        """`mean` and `std` are those of the decoder's frames."""
        super().__init__()
        self.spec, self.layout = spec, layout
        self.lowest_hz = _LOWEST_F0 * float(mean[LOG_F0].exp())
        self.register_buffer("frame_mean", mean.clone())
        self.register_buffer("frame_std", std.clone())
        from_world, floor = _world_envelopes(spec, layout, self.lowest_hz)
        self.register_buffer("from_world", from_world)
        self.register_buffer("floor", floor)
        self._step_size = self.frames_per_step * self._inputs(mean[None, None]).shape[-1]
        self.network = DFSMN(
            self._step_size,
            self.frames_per_step * layout.size,
            hidden=hidden,
            projection=hidden // 3,
            blocks=blocks,
            lookback_order=3,
            lookahead_order=3,
            layer_norm=True,
        )
        nn.init.zeros_(self.network.output.weight)
        nn.init.zeros_(self.network.output.bias)

    def corrections(self, frames: Tensor, lengths: Tensor | None = None) -> Tensor:
        """[batch, frames, parameters], for a whole number of steps → [batch, frames, knots]."""
        steps = None if lengths is None else -(-lengths // self.frames_per_step)
        return self._per_frame(self.network(self._steps(frames), steps))

    def uncorrected(self, frames: Tensor) -> Tensor:
        voicing = frames[..., VOICING:].clamp(0, 1).detach()
        world = torch.cat([frames[..., self.spec.spectrum], voicing], dim=-1)
        # As a Gemm, which the quantiser leaves alone: 8 bits are too few for these cepstra.
        envelopes = torch.addmm(self.floor, world.flatten(0, 1), self.from_world)
        return envelopes.reshape(frames.shape[0], -1, self.layout.size)

    def forward(self, frames: Tensor) -> Tensor:
        return self.uncorrected(frames) + self.corrections(frames)

    def initial_state(self) -> list[Tensor]:
        waiting = self.floor.new_zeros(1, 0, self.layout.size)
        return [waiting, *self.network.initial_state()]

    def stream(
        self, frames: Tensor, state: Sequence[Tensor], flush: int
    ) -> tuple[Tensor, list[Tensor]]:
        outputs, inner = self.network.stream(self._steps(frames), state[1:], flush)
        corrections = self._per_frame(outputs)
        waiting = torch.cat([state[0], self.uncorrected(frames)], dim=1)  # for the lookahead
        ready = corrections.shape[1]
        return waiting[:, :ready] + corrections, [waiting[:, ready:], *inner]

    def turn_phase(self, radians: Tensor) -> None:
        with torch.no_grad():
            self.network.output.bias.view(self.frames_per_step, -1)[:, self.layout.phase] += radians

    def _inputs(self, frames: Tensor) -> Tensor:
        """The same at every sample rate, so without the aperiodicities, whose number varies."""
        scaled = (frames - self.frame_mean) / self.frame_std
        pitch = frames[..., LOG_F0:VOICING] - self.frame_mean[LOG_F0]
        parts = [
            scaled[..., self.spec.spectrum],
            scaled[..., self.spec.latent],
            scaled[..., VOICING:],
            *(4 * pitch, torch.sin(10 * pitch), torch.cos(10 * pitch)),
        ]
        return torch.cat(parts, dim=-1)

    def _steps(self, frames: Tensor) -> Tensor:
        return self._inputs(frames).reshape(frames.shape[0], -1, self._step_size)

    def _per_frame(self, outputs: Tensor) -> Tensor:
        return outputs.reshape(outputs.shape[0], -1, self.layout.size).float()


def _world_envelopes(
    spec: FrameSpec, layout: EnvelopeLayout, lowest_hz: float
) -> tuple[Tensor, Tensor]:
    """The matrix and the bias from cepstra and voicing to envelopes that are level below F0."""
    hz = np.linspace(0, spec.sample_rate / 2, 1025)
    matrix, bias = torch.zeros(spec.cepstra + 1, layout.size), torch.zeros(layout.size)
    for knots, columns in ((layout.pulse_hz, layout.pulse), (layout.noise_hz, layout.noise)):
        at_knots = interpolation_basis(hz, np.maximum(knots, lowest_hz))
        matrix[:-1, columns] = torch.from_numpy(magnitude_basis(spec, len(hz)) @ at_knots)
    bias[layout.pulse], matrix[-1, layout.pulse] = _PULSES_WHEN_UNVOICED, -_PULSES_WHEN_UNVOICED
    matrix[-1, layout.noise] = _NOISE_WHEN_VOICED
    return matrix, bias
