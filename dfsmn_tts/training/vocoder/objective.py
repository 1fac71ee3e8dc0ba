"""The whole model with the vocoder behind it, and every loss but the adversarial one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from dfsmn_tts.audio import pulse_noise, sources
from dfsmn_tts.audio.parameters import LOG_F0, VOICING
from dfsmn_tts.models import AcousticModel
from dfsmn_tts.models.vocoder.envelopes import EnvelopeNetwork
from dfsmn_tts.training.acoustic.losses import duration_loss, frame_loss, frame_weights
from dfsmn_tts.training.vocoder.recordings import WaveBatch
from dfsmn_tts.training.vocoder.spectral_loss import Resolution, phase_agreement, resolutions

_WEIGHTS = {"harmonics": 0.4, "bursts": 0.3, "pulses": 0.3}
_PHASE_WEIGHT, _F0_WEIGHT = 0.3, 2.0
_CURVATURE_WEIGHT, _BELOW_F0_WEIGHT = 0.05, 0.02
_ROOM_MARGIN = 2.0
# Much of what lies between the lower harmonics of a voice is jitter and shimmer. No model can
# predict those, and noise in their place sounds hoarse. So there, noise counts louder than it is.
_JITTER_FADES_HZ = (2500, 5000)


class Outcome(NamedTuple):
    losses: dict[str, Tensor]
    phase: Tensor
    """See `phase_agreement`."""
    pulses: Tensor
    """Their samples."""
    envelopes: Tensor


class Objective(nn.Module):
    """The recording's room noise is added to the model's own, which so has no need to learn it."""

    room: Tensor
    jitter: Tensor

    def __init__(
        self,
        model: AcousticModel,
        network: EnvelopeNetwork,
        room: Tensor,
        jitter_db: float,
        bf16: bool,
    ) -> None:
        super().__init__()
        self.model, self.network, self._bf16 = model, network, bf16
        self._spec, self._layout = spec, layout = network.spec, network.layout
        mean_f0_hz = float(model.frame_mean[LOG_F0].exp())
        self.resolutions: Sequence[Resolution] = nn.ModuleList(  # type: ignore[assignment]
            resolutions(spec, layout, mean_f0_hz)
        )
        for name, basis in pulse_noise.bases(layout, spec)._asdict().items():
            self.register_buffer(f"{name}_basis", torch.tensor(basis), persistent=False)
        jitter = np.interp(layout.noise_hz, _JITTER_FADES_HZ, [jitter_db * np.log(10) / 20, 0])
        self.register_buffer("jitter", torch.tensor(jitter).float(), persistent=False)
        self.register_buffer("room", room, persistent=False)
        self._knots_below_f0 = max(1, int(np.searchsorted(layout.pulse_hz, network.lowest_hz)))
        self._knots_of_low_harmonics = max(3, int(np.searchsorted(layout.pulse_hz, 3 * mean_f0_hz)))

    def forward(self, batch: WaveBatch) -> Outcome:
        labelled, layout = batch.labelled, self._layout
        counts = labelled.frame_counts
        with torch.autocast(batch.samples.device.type, torch.bfloat16, self._bf16):
            encoding, durations = self.model.encode(labelled.features, labelled.phone_counts)
            frames = self.model.decode(encoding, labelled.phones, labelled.positions, counts)
            heard = frames.clone()
            heard[..., LOG_F0] = labelled.frames[..., LOG_F0].where(
                labelled.frames[..., LOG_F0] > 0, self.model.frame_mean[LOG_F0]
            )
            corrections = self.network.corrections(heard, counts)
        envelopes = self.network.uncorrected(frames) + corrections
        weights = frame_weights(self._spec, self.model.frame_std)
        weights[LOG_F0] *= _F0_WEIGHT
        losses = {
            "acoustic": frame_loss(frames, labelled.frames, weights, counts),
            "duration": duration_loss(durations, labelled.durations, labelled.phone_counts),
            "shape": self._misshapenness(envelopes, corrections),
        }
        filters = pulse_noise.pulse_filters(torch, layout, self._bases, envelopes)
        pulses = self._samples(batch.pulses * filters)
        noise = envelopes[..., layout.noise]
        with_jitter = noise + self.jitter * labelled.frames[..., VOICING:]
        comparisons = []
        for resolution, (name, weight), own_noise in zip(
            self.resolutions, _WEIGHTS.items(), (with_jitter, noise, noise), strict=True
        ):
            noise_power = (2 * own_noise).exp() + _ROOM_MARGIN * self.room
            comparisons.append(resolution.compare(pulses, noise_power, batch.samples, counts))
            losses[name] = weight * resolution.distance(comparisons[-1])
        phase = phase_agreement(comparisons[0], self.resolutions[0].hz)
        losses["phase"] = _PHASE_WEIGHT * (1 - phase.real)
        return Outcome(losses, phase.detach(), pulses, envelopes)

    def as_recorded(self, outcome: Outcome, batch: WaveBatch, source: Tensor) -> Tensor:
        """The samples with that draw of their noise, and with what the recording has besides."""
        layout, voicing = self._layout, batch.labelled.frames[..., VOICING:]
        with_jitter = outcome.envelopes[..., layout.noise] + self.jitter * voicing
        noise = ((2 * with_jitter).exp() + self.room + 1e-20).log() / 2
        envelopes = torch.cat([outcome.envelopes[..., : layout.noise.start], noise], dim=-1)
        filters = pulse_noise.noise_filters(torch, layout, self._bases, envelopes)
        return outcome.pulses + self._samples(source * filters)

    @property
    def _bases(self) -> pulse_noise.Bases:
        names = pulse_noise.Bases._fields
        return pulse_noise.Bases(*(self.get_buffer(f"{name}_basis") for name in names))

    def _samples(self, spectra: Tensor) -> Tensor:
        responses, hop = pulse_noise.responses(torch, self._bases, spectra), self._spec.hop
        return sources.overlap_add(torch, responses, hop)[:, : spectra.shape[1] * hop]

    def _misshapenness(self, envelopes: Tensor, corrections: Tensor) -> Tensor:
        """A recording says nothing of the filter between its harmonics, or below the first. At
        another pitch the harmonics fall just there, so it must be smooth, and level below F0."""
        curvature = corrections[..., : self._layout.phase.stop].diff(2).square().mean()
        ripple = envelopes[..., : self._knots_of_low_harmonics].diff(2).square().mean()
        below = self._knots_below_f0
        slope = (envelopes[..., :below] - envelopes[..., below + 1, None]).square().mean()
        return _CURVATURE_WEIGHT * (curvature + ripple) + _BELOW_F0_WEIGHT * slope
