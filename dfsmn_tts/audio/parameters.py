"""The layout of one frame of vocoder parameters."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Frames = NDArray[np.float32]
"""[frames, size]: the mel-cepstra, the band aperiodicities in dB, continuous log F0, voicing."""
LOG_F0, VOICING = -2, -1

BAND_WIDTH_HZ = 3000  # WORLD measures aperiodicity at the multiples of this
ALL_PASS = {16000: 0.58, 22050: 0.65, 24000: 0.66}
"""The sample rates that voices use, each with its frequency warping."""


@dataclass(frozen=True)
class FrameSpec:
    """Frame `t` describes samples `t * hop` to `(t + 1) * hop`."""

    sample_rate: int
    hop: int
    cepstra: int
    all_pass: float
    bands: int

    @classmethod
    def at(cls, sample_rate: int, cepstra: int = 60) -> "FrameSpec":
        # The hop is a whole number of samples near 5 ms, so that frames never drift from audio.
        bands = sample_rate // 2 // BAND_WIDTH_HZ - 1
        return cls(sample_rate, round(sample_rate / 200), cepstra, ALL_PASS[sample_rate], bands)

    @property
    def size(self) -> int:
        return self.cepstra + self.bands + 2

    @property
    def period_s(self) -> float:
        return self.hop / self.sample_rate

    @property
    def spectrum(self) -> slice:
        return slice(0, self.cepstra)

    @property
    def aperiodicity(self) -> slice:
        return slice(self.cepstra, self.cepstra + self.bands)


def is_voiced(frames: Frames) -> NDArray[np.bool_]:
    return frames[..., VOICING] > 0.5


def f0_hz(frames: Frames) -> NDArray[np.float64]:
    """Zero where unvoiced."""
    return np.exp(frames[..., LOG_F0], dtype=np.float64) * is_voiced(frames)
