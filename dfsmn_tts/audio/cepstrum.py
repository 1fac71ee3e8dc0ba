"""Mel-cepstra and spectra. With `w` the warped frequency, `log H = Σ c[m] exp(-j·m·w)`."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dfsmn_tts.audio.parameters import Frames, FrameSpec


def _angles(spec: FrameSpec, bins: int) -> NDArray[np.float64]:
    """`m·w` at evenly spaced frequencies from zero to Nyquist: [cepstra, bins]."""
    omega, alpha = np.linspace(0, np.pi, bins), spec.all_pass
    warped = omega + 2 * np.arctan2(alpha * np.sin(omega), 1 - alpha * np.cos(omega))
    return np.outer(np.arange(spec.cepstra), warped)


@cache
def magnitude_basis(spec: FrameSpec, bins: int) -> NDArray[np.float32]:
    """`cepstra @ basis` is the log magnitude."""
    return np.cos(_angles(spec, bins), dtype=np.float32)


@cache
def phase_basis(spec: FrameSpec, bins: int) -> NDArray[np.float32]:
    """`cepstra @ basis` is the minimum phase."""
    return -np.sin(_angles(spec, bins), dtype=np.float32)


@cache
def analysis_basis(spec: FrameSpec, bins: int) -> NDArray[np.float64]:
    """`log_magnitude @ basis` is the mel-cepstrum: a cosine transform on the warped axis."""
    omega, alpha = np.linspace(0, np.pi, bins), spec.all_pass
    step = (1 - alpha**2) / (1 - 2 * alpha * np.cos(omega) + alpha**2) / (bins - 1)
    step[[0, -1]] /= 2
    basis = 2 * step * np.cos(_angles(spec, bins))
    basis[0] /= 2
    return basis.T


def level_below(spec: FrameSpec, hz: float) -> NDArray[np.float64]:
    """`cepstra @ matrix` has the same spectrum from `hz` up, and is level below."""
    bins = 1025
    held = np.maximum(np.arange(bins), round(2 * hz / spec.sample_rate * (bins - 1)))
    return magnitude_basis(spec, bins)[:, held] @ analysis_basis(spec, bins)


def mean_power(frames: Frames, spec: FrameSpec) -> float:
    return float(np.exp(2 * frames[:, spec.spectrum] @ magnitude_basis(spec, 257)).mean())


def post_filter(frames: Frames, usual: ArrayLike, strength: ArrayLike) -> Frames:
    """Deepens the formants that averaging flattens, by scaling `c1` and up about the speaker's
    `usual` cepstra. Scaling about zero would also deepen the speaker's own spectrum, and dull it.

    `strength` is one factor, or one for each of those cepstra.
    """
    centre, sharpened = np.asarray(usual, np.float32), frames.copy()
    shape = np.s_[:, 1 : len(centre)]
    sharpened[shape] += (np.asarray(strength, np.float32) - 1) * (frames[shape] - centre[1:])
    return sharpened
