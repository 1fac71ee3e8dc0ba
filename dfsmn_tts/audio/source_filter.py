"""A streaming source-filter synthesizer for WORLD's parameters.

Each frame's stretch of a pulse train and of white noise is filtered in the FFT domain, and the
responses are overlap-added.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.audio import sources
from dfsmn_tts.audio.cepstrum import interpolation_basis, magnitude_basis, phase_basis
from dfsmn_tts.audio.io import Samples
from dfsmn_tts.audio.parameters import BAND_WIDTH_HZ, Frames, FrameSpec, f0_hz, is_voiced
from dfsmn_tts.numerics import TiledMatrix

_LEAD = 16  # samples of room before the excitation, for the ringing of the zero-phase band gains
_NEPERS_PER_DB = np.log(10) / 20
_PERIODIC_DB = -60


class WorldSynthesizer:
    """Turns one utterance's frames into samples, in pieces of any size. Its noise is seeded."""

    def __init__(self, spec: FrameSpec) -> None:
        self._spec, self._stream, self._phase = spec, sources.OverlapStream(spec.hop), 0.0

    def __call__(self, frames: Frames, breath: NDArray | None = None) -> Samples:
        """`hop` samples for each frame. `breath` holds the cepstra of a gain on the noise alone."""
        pieces = [np.zeros(0, np.float32)]
        for rows in sources.blocks(len(frames)):
            responses = self._responses(frames[rows], None if breath is None else breath[rows])
            pieces.append(self._stream.add(responses))
        return np.concatenate(pieces)

    def _responses(self, frames: Frames, breath: NDArray | None) -> NDArray:
        spec = self._spec
        cepstra, (to_magnitude, to_phase) = frames[:, spec.spectrum], _bases(spec, spec.cepstra)
        noise_gain = _aperiodicity(frames, spec)
        pulse_gain = np.sqrt(1.000001 - noise_gain * noise_gain)
        if breath is not None:
            noise_gain *= np.exp(breath @ _bases(spec, breath.shape[1])[0])
        magnitude = np.exp(cepstra @ to_magnitude)
        spectra = _spectra(self._pulses(f0_hz(frames)), spec)
        spectra *= pulse_gain
        noise = _noise(spec).take(self._stream.noise_rows(len(frames)), axis=0)
        noise *= noise_gain
        spectra += noise
        spectra *= sources.polar(np, magnitude, cepstra @ to_phase)
        return np.fft.irfft(spectra, norm="ortho")

    def _pulses(self, f0: NDArray) -> Samples:
        """The phase restarts after each unvoiced frame, so that errors cannot build up."""
        steps, hop = f0 / self._spec.sample_rate, self._spec.hop
        ends = self._phase + np.cumsum(steps * hop)
        ends -= np.maximum.accumulate(np.where(f0 > 0, 0, ends))
        self._phase = float(ends[-1] % 1)
        return sources.pulse_train(ends - steps * hop, steps, hop)


def synthesize(frames: Frames, spec: FrameSpec) -> Samples:
    return WorldSynthesizer(spec)(frames)


@cache
def _bases(spec: FrameSpec, cepstra: int) -> list[TiledMatrix]:
    """From so many cepstra to log magnitudes, and to phases."""
    bins = _fft_size(spec) // 2 + 1
    return [TiledMatrix(basis(spec, bins)[:cepstra]) for basis in (magnitude_basis, phase_basis)]


def _fft_size(spec: FrameSpec) -> int:
    """About 32 ms, which holds a frame and the vocal tract's response to it."""
    return 256 * round(spec.sample_rate / 8000)


def _aperiodicity(frames: Frames, spec: FrameSpec) -> NDArray[np.float32]:
    """The noise's share of each bin's amplitude. Unvoiced frames are all noise."""
    bands_db = np.full((len(frames), 1 + spec.bands), _PERIODIC_DB, np.float32)
    bands_db[:, 1:] = np.clip(frames[:, spec.aperiodicity], _PERIODIC_DB, -0.01)
    bands_db[~is_voiced(frames)] = 0
    return np.exp(bands_db @ _band_basis(spec))


@cache
def _band_basis(spec: FrameSpec) -> NDArray[np.float32]:
    """As in WORLD, aperiodicity is linear in dB between 0 Hz, the bands, and 0 dB at Nyquist."""
    hz = np.fft.rfftfreq(_fft_size(spec), 1 / spec.sample_rate)
    knots = [*(BAND_WIDTH_HZ * np.arange(spec.bands + 1)), hz[-1]]
    return (interpolation_basis(knots, hz)[:-1] * _NEPERS_PER_DB).astype(np.float32)


@cache
def _noise(spec: FrameSpec) -> NDArray[np.complex64]:
    return _spectra(sources.white_noise(spec.hop), spec)


def _spectra(stretches: Samples, spec: FrameSpec) -> NDArray:
    padded = np.zeros((len(stretches), _fft_size(spec)), np.float32)
    padded[:, _LEAD : _LEAD + spec.hop] = stretches
    return np.fft.rfft(padded, norm="ortho")  # it stays in single precision only when scaled
