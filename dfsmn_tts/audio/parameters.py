"""The layout of one frame of vocoder parameters."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

Frames = NDArray[np.float32]
"""[frames, size]: the mel-cepstra, the band aperiodicities in dB, continuous log F0, voicing.

A model's frames may have latent values before F0, which only its envelope network reads.
"""
LOG_F0, VOICING = -2, -1

BAND_WIDTH_HZ = 3000  # WORLD measures aperiodicity at the multiples of this
ALL_PASS = {16000: 0.58, 22050: 0.65, 24000: 0.66}
"""The sample rates that voices use, each with its frequency warping."""


@dataclass(frozen=True)
class FrameSpec:
    """Frame `t` describes samples `t * hop` to `(t + 1) * hop`."""

    sample_rate: Annotated[int, Meta(ge=16000, le=24000)]
    hop: Annotated[int, Meta(ge=40, le=240)]
    cepstra: Annotated[int, Meta(ge=2, le=128)]
    all_pass: Annotated[float, Meta(ge=0, le=0.9)]
    bands: Annotated[int, Meta(ge=1, le=3)]

    @classmethod
    def at(cls, sample_rate: int, cepstra: int = 60) -> FrameSpec:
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

    @property
    def latent(self) -> slice:
        return slice(self.cepstra + self.bands, LOG_F0)


def with_latent(frame: NDArray, latent: NDArray) -> NDArray:
    return np.concatenate([frame[:LOG_F0], latent, frame[LOG_F0:]])


def is_voiced(frames: Frames) -> NDArray[np.bool_]:
    return frames[..., VOICING] > 0.5


def f0_hz(frames: Frames) -> NDArray[np.float64]:
    """Zero where unvoiced."""
    return np.where(is_voiced(frames), np.exp(frames[..., LOG_F0], dtype=np.float64), 0)
