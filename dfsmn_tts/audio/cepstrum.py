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


def interpolation_basis(knots_hz: ArrayLike, hz: ArrayLike) -> NDArray[np.float64]:
    """`values @ basis` joins the values at the knots with straight lines, and is level beyond."""
    knots = np.asarray(knots_hz, float)
    places = np.interp(np.asarray(hz, float), knots, np.arange(len(knots)))
    return (1 - np.abs(places - np.arange(len(knots))[:, None])).clip(0)


def with_noise_floor(frames: Frames, spec: FrameSpec, power: float) -> Frames:
    """The frames as they would be with white noise of that power added."""
    spectra = np.exp(2 * frames[:, spec.spectrum] @ magnitude_basis(spec, 257)) + power
    floored = frames.copy()
    floored[:, spec.spectrum] = np.log(spectra) / 2 @ analysis_basis(spec, 257).astype(np.float32)
    return floored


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
