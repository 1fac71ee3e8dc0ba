"""How far the vocoder's output is from a recording, in spectrograms of three resolutions.

The noise enters as its expected power, never as a draw. Two draws of the same noise are far apart,
so a distance between them would reward pulses in its place, and fricatives would buzz.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dfsmn_tts.audio.cepstrum import interpolation_basis
from dfsmn_tts.audio.parameters import FrameSpec
from dfsmn_tts.audio.pulse_noise import DELAY_FRAMES, LOW_VOICE_HZ, EnvelopeLayout
from dfsmn_tts.models.vocoder.discriminators import Spectra, power

_FLOOR = 3e-10  # in power; about the noise of 16 bits
_MEDIAN_OVER_MEAN = math.log(2)  # of a bin of noise; an absolute error finds the median
_CORNER_HZ = 1200  # bins count as on a mel scale
_PHASE_TOP_HZ = 4000


class Comparison(NamedTuple):
    """At one resolution: [batch, frames, bins]."""

    pulses: Tensor
    recorded: Tensor
    """The two complex spectrograms."""
    pulse_power: Tensor
    recorded_power: Tensor
    made_power: Tensor
    """Of pulses and noise together."""
    weights: Tensor
    """[batch, frames, 1]. They sum to 1, and are zero past a sentence's end."""


class Resolution(nn.Module):
    """Its window and hop are in half frames."""

    noise_basis: Tensor
    noise_window: Tensor
    bin_weights: Tensor

    def __init__(self, window: int, hop: int, spec: FrameSpec, layout: EnvelopeLayout) -> None:
        super().__init__()
        self._hop, self._half = hop, spec.hop // 2
        self.spectra = Spectra(window * self._half, hop * self._half)
        self.hz = np.fft.rfftfreq(window * self._half, 1 / spec.sample_rate)
        weights = 1 / (self.hz + _CORNER_HZ)
        buffers = {
            "noise_basis": _noise_basis(self.spectra.window.numpy(), spec, layout),
            "noise_window": np.hanning(window + 1) ** 2 / (np.hanning(window + 1) ** 2).sum(),
            "bin_weights": weights / weights.sum(),
        }
        for name, values in buffers.items():
            self.register_buffer(name, torch.from_numpy(values).float())

    def compare(self, pulses: Tensor, noise: Tensor, recorded: Tensor, ends: Tensor) -> Comparison:
        """`noise` is the power at each frame's knots, and `ends` each sentence's frames."""
        ours, theirs = self.spectra(pulses), self.spectra(recorded)
        count, window = ours.shape[1], len(self.noise_window)
        halves = _at_half_frames(noise)
        under_window = halves.unfold(1, window, self._hop)[:, :count] @ self.noise_window
        pulse_power = power(ours)
        made_power = pulse_power + _MEDIAN_OVER_MEAN * under_window @ self.noise_basis + _FLOOR
        last_halves = torch.arange(count, device=ends.device) * self._hop + window
        inside = (last_halves <= 2 * ends[:, None]).float()[..., None]
        weights = inside / inside.sum().clamp(min=1)
        return Comparison(ours, theirs, pulse_power, power(theirs) + _FLOOR, made_power, weights)

    def distance(self, compared: Comparison) -> Tensor:
        errors = (compared.made_power / compared.recorded_power).log().abs()
        return (errors @ self.bin_weights * compared.weights[..., 0]).sum()


def resolutions(spec: FrameSpec, layout: EnvelopeLayout, mean_f0_hz: float) -> list[Resolution]:
    """One that parts the harmonics, one for bursts, and one that parts the pulses."""
    longest = 18 if mean_f0_hz < LOW_VOICE_HZ else 12
    return [Resolution(window, hop, spec, layout) for window, hop in ((longest, 4), (4, 2), (2, 1))]


def phase_agreement(compared: Comparison, hz: np.ndarray) -> Tensor:
    """The mean turn from our harmonics to the recording's: complex, and 1 if there is none.

    Harmonics count by their loudness. Only the phase has a gradient, so one that is hard to
    predict costs them no amplitude.
    """
    bins = np.s_[..., : np.searchsorted(hz, _PHASE_TOP_HZ)]
    ours, theirs = compared.pulse_power[bins], compared.recorded_power[bins]
    with torch.no_grad():
        harmonic_share = ours / compared.made_power[bins]
        weights = torch.minimum(ours, theirs) ** 0.25 * harmonic_share * compared.weights
        weights /= weights.sum() + 1e-20
    scales = weights * torch.rsqrt(theirs * (ours + _FLOOR))
    return (compared.recorded[bins] * compared.pulses[bins].conj() * scales).sum()


def _at_half_frames(values: Tensor) -> Tensor:
    """[batch, frames, knots] → as heard at the start of each half frame, cross-faded."""
    between = (values + functional.pad(values, (0, 0, -1, 1))) / 2
    doubled = torch.stack([values, between], dim=2).flatten(1, 2)
    return functional.pad(doubled, (0, 0, 2 * DELAY_FRAMES + 1, 0))


def _noise_basis(window: np.ndarray, spec: FrameSpec, layout: EnvelopeLayout) -> np.ndarray:
    """From the noise's power at the knots to its power in each bin, smeared by the window."""
    finer = 16
    size = finer * len(window)
    spectra = interpolation_basis(layout.noise_hz, np.fft.rfftfreq(size, 1 / spec.sample_rate))
    of_window = np.fft.irfft(np.abs(np.fft.rfft(window, size)) ** 2) / (window**2).sum()
    return np.fft.rfft(np.fft.irfft(spectra) * of_window).real[:, ::finer].clip(0)
