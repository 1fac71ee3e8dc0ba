"""Audio as observations that differ little between speakers and microphones."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dfsmn_tts.audio import io
from dfsmn_tts.audio.cepstrum import interpolation_basis

Observations = NDArray[np.float32]
"""[frames, size]. Frame `t` is centred on `(t + 0.5) * PERIOD_S`."""

RATE, _HOP, _WINDOW = 16000, 200, 400
PERIOD_S = _HOP / RATE
_BANDS, _CEPSTRA = 26, 13
_FLOOR, _SPEECH = 1e-5, 1e-3  # of the power of loud frames


def observe(samples: io.Samples, rate: int) -> Observations:
    """Mel cepstra, less their mean over speech, with their slopes."""
    to_bands, to_cepstra = _matrices()
    padded = np.pad(io.resample(samples, rate, RATE), ((_WINDOW - _HOP) // 2, _WINDOW))
    frames = sliding_window_view(np.diff(padded), _WINDOW)[::_HOP]
    spectra = np.fft.rfft(frames * np.hanning(_WINDOW).astype(np.float32), norm="ortho")
    bands = (spectra.real**2 + spectra.imag**2) @ to_bands
    power = bands.mean(axis=1)
    loud = np.percentile(power[power >= power.mean() / 10], 90) + 1e-20
    cepstra = np.log(bands / loud + _FLOOR) @ to_cepstra
    cepstra -= cepstra[power >= min(_SPEECH * loud, power.max())].mean(axis=0)
    around = np.pad(cepstra, ((1, 1), (0, 0)), "edge")
    return np.hstack([cepstra, around[2:] - around[:-2]], dtype=np.float32)


@cache
def _matrices() -> tuple[NDArray, NDArray]:
    knots = np.geomspace(700 + 60, 700 + 7600, _BANDS + 2) - 700
    triangles = interpolation_basis(knots, np.fft.rfftfreq(_WINDOW, 1 / RATE))[1:-1]
    cosines = np.cos(np.pi * np.outer(np.arange(0.5, _BANDS), np.arange(_CEPSTRA)) / _BANDS)
    return (triangles.T / triangles.sum(axis=1)).astype(np.float32), cosines.astype(np.float32)
