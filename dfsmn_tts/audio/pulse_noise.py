"""The vocoder that voices train through: pulses and noise, each with an envelope of its own.

There is no voicing switch. F0 is continuous, and where there is no voice the pulses' envelope is
low. Each frame filters a cross-faded stretch of the two sources in the FFT domain. The functions
that take `xp` also run in torch, so gradients flow through them.
"""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from dfsmn_tts.audio import sources
from dfsmn_tts.audio.cepstrum import interpolation_basis
from dfsmn_tts.audio.io import Samples
from dfsmn_tts.audio.parameters import FrameSpec
from dfsmn_tts.audio.sources import Array
from dfsmn_tts.numerics import TiledMatrix

DELAY_FRAMES = 1
"""A frame is heard this much later than it stands, which leaves room for the cross-fade."""
LOW_VOICE_HZ = 150

_TOP_HZ = 12000  # at every sample rate, so that one voice's weights can start any other
_BURST_FRAMES = 0.26  # its time constant
_LOUD_HARMONICS = 24
_OVERSAMPLING = 4  # of the spectra that the minimum phase is found from

_Knots = Annotated[
    tuple[Annotated[float, Meta(ge=0, le=_TOP_HZ)], ...], Meta(min_length=2, max_length=256)
]


@dataclass(frozen=True)
class EnvelopeLayout:
    """A frame's envelopes are their values at these frequencies, in this order."""

    pulse_hz: _Knots
    """Log amplitude, with its minimum phase."""
    phase_hz: _Knots
    """Radians on top of that. The glottis opens before it shuts, which is not minimum phase."""
    noise_hz: _Knots
    """Log amplitude, with zero phase."""
    response_frames: Annotated[int, Meta(ge=4, le=8)]
    """The length of the FFT, which holds a stretch of two frames and the response to it."""
    burst_share: Annotated[float, Meta(ge=0, le=1)]
    """Of a voiced frame's noise power. See `noise_spectra`."""

    def __post_init__(self) -> None:
        for knots in (self.pulse_hz, self.phase_hz, self.noise_hz):
            if any(low >= high for low, high in pairwise(knots)):
                raise ValueError("an envelope's frequencies must rise")

    @classmethod
    def standard(cls, mean_f0_hz: float, burst_share: float) -> EnvelopeLayout:
        """A response must outlast a period, and its length is most of the cost of speaking."""
        frames = 6 if mean_f0_hz < LOW_VOICE_HZ else 4
        knots = _mel_like(72, 1500), _mel_like(32, 800), _mel_like(56, 2500)
        return cls(*knots, frames, burst_share)

    @property
    def size(self) -> int:
        return self.noise.stop

    @property
    def pulse(self) -> slice:
        return slice(0, len(self.pulse_hz))

    @property
    def phase(self) -> slice:
        return slice(self.pulse.stop, self.pulse.stop + len(self.phase_hz))

    @property
    def noise(self) -> slice:
        return slice(self.phase.stop, self.phase.stop + len(self.noise_hz))


def _mel_like(count: int, corner_hz: float) -> tuple[float, ...]:
    """Even steps below the corner, and growing ones above it."""
    knots = np.geomspace(corner_hz, corner_hz + _TOP_HZ, count) - corner_hz
    return tuple(knots.round().tolist())


class Bases(NamedTuple):
    """Matrices from envelopes to spectra, [knots, bins]; and the fades at a response's ends."""

    pulse: Array
    phase: Array
    """It reads the pulse's knots and then the phase's."""
    noise: Array
    taper: Array


@cache
def bases(layout: EnvelopeLayout, spec: FrameSpec) -> Bases:
    size, hop = layout.response_frames * spec.hop, spec.hop
    fine_hz = np.fft.rfftfreq(_OVERSAMPLING * size, 1 / spec.sample_rate)
    hz = fine_hz[::_OVERSAMPLING]
    cepstra = np.fft.irfft(interpolation_basis(layout.pulse_hz, fine_hz))
    causal = 2 * cepstra[:, : cepstra.shape[1] // 2]
    minimum_phase = np.fft.rfft(causal, cepstra.shape[1]).imag[:, ::_OVERSAMPLING]
    # A response that outlasts the FFT wraps around. Unless it fades, that is a click in each frame.
    rise, taper = hop // 4, np.ones(size)
    taper[:rise], taper[-hop:] = np.hanning(2 * rise + 1)[:rise], np.hanning(2 * hop + 1)[-hop:]
    matrices = (
        interpolation_basis(layout.pulse_hz, hz),
        np.concatenate([minimum_phase, interpolation_basis(layout.phase_hz, hz)]),
        interpolation_basis(layout.noise_hz, hz),
        taper,
    )
    return Bases(*(np.ascontiguousarray(matrix, np.float32) for matrix in matrices))


@cache
def _tiled_bases(layout: EnvelopeLayout, spec: FrameSpec) -> Bases:
    pulse, phase, noise, taper = bases(layout, spec)
    return Bases(TiledMatrix(pulse), TiledMatrix(phase), TiledMatrix(noise), taper)


def stretch_spectra(source: Samples, layout: EnvelopeLayout) -> NDArray:
    """[..., 1 + frames, hop] → [..., frames, bins]: each frame with the one before, cross-faded."""
    *batch, count, hop = source.shape
    padded = np.zeros((*batch, count - 1, layout.response_frames * hop), np.float32)
    stretches = padded[..., hop // 2 :]  # after room for what a filter does before its input
    fade_in, fade_out = _cross_fade(hop)
    np.multiply(source[..., :-1, :], fade_in, out=stretches[..., :hop])
    np.multiply(source[..., 1:, :], fade_out, out=stretches[..., hop : 2 * hop])
    return np.fft.rfft(padded, norm="ortho")  # it stays in single precision only when scaled


@cache
def _cross_fade(hop: int) -> Samples:
    return np.hanning(2 * hop + 1)[:-1].astype(np.float32).reshape(2, hop)


def noise_spectra(
    pulses: NDArray, voicing: NDArray, rows: NDArray, layout: EnvelopeLayout, hop: int
) -> NDArray[np.complex64]:
    """White noise for each frame of those pulses' spectra, from those rows of its table.

    Breath passes the glottis in puffs. So as far as a frame is voiced, its noise is a short burst
    after each pulse, which the ear hears as part of the voice and not as a hiss beside it. A
    room's echo evens the bursts out, so a recorded voice has a smaller share of them.
    """
    steady, bursts = (table.take(rows, axis=0) for table in _noise_tables(layout, hop))
    share = layout.burst_share * voicing.clip(0, 1)[..., None]
    for spectra, power in ((steady, 1 - share), (bursts, share)):
        parts = spectra.view(np.float32)  # or NumPy would make each factor complex
        parts *= np.sqrt(power)
    bursts *= pulses
    bursts += steady
    return bursts


@cache
def _noise_tables(layout: EnvelopeLayout, hop: int) -> tuple[NDArray, NDArray]:
    """The spectra of steady noise's stretches, and of a burst for each frame."""
    noise, size = sources.white_noise(hop), layout.response_frames * hop
    decay = np.exp(-np.arange(hop) / (_BURST_FRAMES * hop))
    # Neighbours' bursts differ, so their cross-fade keeps only three quarters of the power.
    decay *= np.sqrt(size / 0.75 / np.sum(decay**2))
    bursts = np.fft.rfft(noise[::-1] * decay.astype(np.float32), size, norm="ortho")
    return stretch_spectra(np.concatenate([noise[-1:], noise]), layout), bursts


def pulse_filters(xp: Any, layout: EnvelopeLayout, basis: Bases, envelopes: Array) -> Array:
    """[..., frames, knots] → complex [..., frames, bins]."""
    gains = xp.exp(envelopes[..., layout.pulse] @ basis.pulse)
    return sources.polar(xp, gains, envelopes[..., : layout.phase.stop] @ basis.phase)


def noise_filters(xp: Any, layout: EnvelopeLayout, basis: Bases, envelopes: Array) -> Array:
    return xp.exp(envelopes[..., layout.noise] @ basis.noise)


def pulse_level(layout: EnvelopeLayout, envelopes: NDArray, f0_hz: NDArray) -> NDArray:
    """Each frame's log amplitude, but for a constant. It depends on where the harmonics fall."""
    harmonics = f0_hz[:, None] * np.arange(1, _LOUD_HARMONICS + 1)
    places = np.interp(harmonics, layout.pulse_hz, np.arange(len(layout.pulse_hz)))
    below = places.astype(int).clip(max=len(layout.pulse_hz) - 2)
    low, high = (np.take_along_axis(envelopes, knots, axis=1) for knots in (below, below + 1))
    levels = low + (places - below) * (high - low)
    return np.log(f0_hz * np.exp(2 * levels).sum(axis=1)) / 2


def responses(xp: Any, basis: Bases, spectra: Array) -> Array:
    """Each frame's samples, ready to be overlap-added."""
    samples = xp.fft.irfft(spectra, len(basis.taper), norm="ortho")
    samples *= basis.taper
    return samples


class PulseNoiseSynthesizer:
    """Turns one utterance's envelopes into samples, in pieces of any size. Its noise is seeded."""

    def __init__(self, layout: EnvelopeLayout, spec: FrameSpec) -> None:
        self._layout, self._spec, self._bases = layout, spec, _tiled_bases(layout, spec)
        self._stream = sources.OverlapStream(spec.hop)
        self._phase, self._last_pulses = 0.0, np.zeros((1, spec.hop), np.float32)

    def __call__(self, envelopes: NDArray[np.float32], f0_hz: NDArray, voicing: NDArray) -> Samples:
        """`hop` samples for each frame."""
        blocks = sources.blocks(len(f0_hz))
        pieces = [self._block(envelopes[rows], f0_hz[rows], voicing[rows]) for rows in blocks]
        return np.concatenate([np.zeros(0, np.float32), *pieces])

    def _block(self, envelopes: NDArray[np.float32], f0_hz: NDArray, voicing: NDArray) -> Samples:
        layout, basis, rows = self._layout, self._bases, self._stream.noise_rows(len(envelopes))
        spectra = stretch_spectra(self._pulses(f0_hz), layout)
        noise = noise_spectra(spectra, voicing, rows, layout, self._spec.hop)
        noise *= noise_filters(np, layout, basis, envelopes)
        spectra *= pulse_filters(np, layout, basis, envelopes)
        spectra += noise
        return self._stream.add(responses(np, basis, spectra))

    def _pulses(self, f0_hz: NDArray) -> Samples:
        """Those of the frame before, and then those of these frames."""
        steps, hop = f0_hz.astype(float) / self._spec.sample_rate, self._spec.hop
        ends = self._phase + np.cumsum(steps * hop)
        fresh = sources.pulse_train(ends - steps * hop, steps, hop)
        pulses = np.concatenate([self._last_pulses, fresh])
        self._phase, self._last_pulses = float(ends[-1] % 1), fresh[-1:]
        return pulses
