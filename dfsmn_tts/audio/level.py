"""Loudness."""

import numpy as np
from numpy.typing import NDArray

SPEECH_RMS = 0.075  # -22.5 dB of full scale, which leaves room for the peaks of speech
_KNEE, _CEILING = 0.8, 0.99


def speech_rms(samples: NDArray, sample_rate: int) -> float:
    """The level of the 20 ms blocks within 25 dB of the loud ones, so that silence is left out."""
    block = max(1, min(sample_rate // 50, len(samples)))
    powers = samples[: len(samples) // block * block].reshape(-1, block).var(axis=1)
    loud = np.percentile(powers[powers >= powers.mean() / 10], 90)
    return float(np.sqrt(powers[powers >= loud * 10**-2.5].mean()))


def normalise(samples: NDArray[np.float32], sample_rate: int) -> NDArray[np.float32]:
    return (samples - samples.mean()) * np.float32(SPEECH_RMS / speech_rms(samples, sample_rate))


def limit(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Bends the rare peak smoothly under full scale, in place. Having no state, it streams."""
    peaks = np.flatnonzero(np.abs(samples) > _KNEE)
    if len(peaks):
        room, excess = _CEILING - _KNEE, np.abs(samples[peaks]) - _KNEE
        samples[peaks] = np.copysign(_KNEE + room * np.tanh(excess / room), samples[peaks])
    return samples
