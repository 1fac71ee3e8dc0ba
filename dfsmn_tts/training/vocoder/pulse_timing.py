"""Finds when the glottal pulses of a recording fall, so that ours can be put in step with them.

Out of step, a short window compares a pulse with a gap, and the model learns to smear its pulses.
In step, it can learn their shape.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dfsmn_tts.audio.cepstrum import phase_basis
from dfsmn_tts.audio.parameters import LOG_F0, Frames, FrameSpec, is_voiced
from dfsmn_tts.audio.pitch import best_path

_PERIODS_IN_WINDOW = 3
_TOP_HZ, _MAX_HARMONICS = 4000, 32
_FFT_SIZE = 1024
_OFFSETS = 64  # that are tried, in a cycle
_SQUARED_JUMP_COST, _JUMP_COST = 100, 0.5  # of a change of offset between frames, in cycles
_SMOOTHING = np.hanning(7) / np.hanning(7).sum()


def pulse_phases(samples: NDArray, frames: Frames, spec: FrameSpec) -> NDArray[np.float64]:
    """In cycles at each frame's centre, and whole at each pulse.

    F0 alone gives a phase that drifts. The offset from that is the best path through each frame's
    excitation: its harmonics, with the vocal tract's phase taken out.
    """
    f0 = np.exp(frames[:, LOG_F0], dtype=float)
    drifting = (np.cumsum(f0) - f0 / 2) * spec.period_s
    offsets = np.arange(_OFFSETS) / _OFFSETS
    numbers = np.arange(1, 1 + np.clip(int(_TOP_HZ / np.median(f0)), 2, _MAX_HARMONICS))
    harmonics = _excitation(samples, frames, spec, f0[:, None] * numbers)
    harmonics *= np.exp(-2j * np.pi * numbers * drifting[:, None])
    peaks = np.abs(harmonics @ np.exp(-2j * np.pi * numbers[:, None] * offsets))
    peaks[~is_voiced(frames)] = 0
    merits = peaks / (np.percentile(peaks.max(axis=1), 90) + 1e-6)
    jumps = np.abs((offsets[:, None] - offsets + 0.5) % 1 - 0.5)
    path = best_path(merits, _SQUARED_JUMP_COST * jumps**2 + _JUMP_COST * jumps)
    unwrapped = np.pad(np.unwrap(offsets[path], period=1), len(_SMOOTHING) // 2, "edge")
    return drifting + np.convolve(unwrapped, _SMOOTHING, "valid")


def _excitation(samples: NDArray, frames: Frames, spec: FrameSpec, hz: NDArray) -> NDArray:
    """The complex amplitudes at `hz` [frames, harmonics], nearly levelled."""
    half = round(_PERIODS_IN_WINDOW / 2 * spec.sample_rate / np.median(hz[:, 0]))
    half = min(half, _FFT_SIZE // 2 - 1)
    padded = np.pad(samples, (half, half + 2 * spec.hop))
    stretches = sliding_window_view(padded, 2 * half + 1)[spec.hop // 2 :: spec.hop][: len(frames)]
    windowed = stretches * np.hanning(2 * half + 1).astype(np.float32)
    bins = np.rint(hz / spec.sample_rate * _FFT_SIZE).astype(int).clip(0, _FFT_SIZE // 2)
    amplitudes = np.take_along_axis(np.fft.rfft(windowed, _FFT_SIZE, norm="ortho"), bins, axis=1)
    tract = frames[:, spec.spectrum] @ phase_basis(spec, _FFT_SIZE // 2 + 1)
    to_centre = 2 * np.pi * bins * half / _FFT_SIZE
    amplitudes = amplitudes * np.exp(1j * (to_centre - np.take_along_axis(tract, bins, axis=1)))
    return amplitudes / (np.abs(amplitudes) + 1e-9) ** 0.75
