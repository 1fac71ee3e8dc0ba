"""F0 of recordings: tracked, or taken from a known contour."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dfsmn_tts.audio.io import resample

_RATE = 8000  # of the signal that is searched
_STEP = 80  # samples
_BAND_HZ = 1500  # the harmonics below this carry the pitch
_PERIODS_IN_WINDOW = 3.0  # of the lowest F0
_CANDIDATES_PER_OCTAVE = 48
_SUBHARMONIC_COST = 0.06  # for each octave down, since twice the period correlates as well
_JUMP_COST = 3.0  # for each octave between steps
_VOICED_CORRELATION = 0.05  # lenient: WORLD's D4C then overrules the noisy frames
_VOICING_SWITCH_COST = 0.6  # so that neither a room's hum nor one weak step makes it flicker
_QUIET = 10**-4.5  # of the loudest step's power
_FASTEST_OCTAVES_PER_S = 16


def track(samples: NDArray, rate: int, f0_range: tuple[float, float], times_s: NDArray) -> NDArray:
    """F0 at those times, zero where unvoiced: the best path through each step's autocorrelation.

    The path never breaks, so it follows weak and creaky voice, where a tracker that decides
    frame by frame drops out.
    """
    lowest, highest = np.log2(f0_range)
    octaves = np.arange(lowest, highest, 1 / _CANDIDATES_PER_OCTAVE)
    correlations = _correlations(resample(samples, rate, _RATE), 2**octaves)
    merits = correlations.clip(0) * (1 - _SUBHARMONIC_COST * (octaves[-1] - octaves))
    path = best_path(merits, _JUMP_COST * np.abs(octaves[:, None] - octaves))
    steps = np.arange(len(path))
    steps_s = steps * _STEP / _RATE
    is_voiced = np.interp(times_s, steps_s, _voicing(correlations[steps, path])) >= 0.5
    return np.where(is_voiced, 2 ** np.interp(times_s, steps_s, octaves[path]), 0)


def _voicing(correlations: NDArray) -> NDArray[np.intp]:
    """1 in the stretches that repeat well enough on the whole, and 0 between them."""
    merits = np.column_stack([np.full_like(correlations, _VOICED_CORRELATION), correlations])
    return best_path(merits, _VOICING_SWITCH_COST * (1 - np.eye(2)))


def _correlations(samples: NDArray, candidates_hz: NDArray) -> NDArray:
    """[steps, candidates]: near 1 where the signal repeats at that period."""
    length = 2 * round(_PERIODS_IN_WINDOW * _RATE / candidates_hz[0] / 2)
    window, size = np.hanning(length), 2 * length
    stretches = sliding_window_view(np.pad(samples, length // 2), length)[::_STEP]
    hz = np.fft.rfftfreq(size, 1 / _RATE)
    above_rumble = np.clip(2 * hz / candidates_hz[0] - 1, 0, 1)
    band = above_rumble / (1 + (hz / _BAND_HZ) ** 4)
    power = np.abs(np.fft.rfft(stretches * window, size)) ** 2 * band
    # Flattened a little, so that one harmonic on a formant does not pass for the fundamental.
    flattened = power**0.75
    cosines = np.cos(2 * np.pi * hz[:, None] / candidates_hz)
    window_power = np.abs(np.fft.rfft(window, size)) ** 1.5
    window_power[0] /= 2  # the other bins stand for their mirror images too
    of_window = window_power @ cosines / window_power.sum()
    totals = flattened.sum(axis=1, keepdims=True)
    floor = totals.max() * _QUIET**0.75 + 1e-20
    return flattened @ cosines / (totals + floor) / of_window


def best_path(merits: NDArray, jump_costs: NDArray) -> NDArray[np.intp]:
    """Viterbi's, through [steps, candidates]. A jump costs the same either way."""
    totals = merits.copy()
    for step in range(1, len(merits)):
        totals[step] += (totals[step - 1] - jump_costs).max(axis=1)
    path = [totals[-1].argmax()]
    for earlier in totals[-2::-1]:
        path.append((earlier - jump_costs[path[-1]]).argmax())
    return np.array(path[::-1])


def from_contour(
    known_s: NDArray, known_hz: NDArray, lowest_hz: float, times_s: NDArray
) -> NDArray:
    """A known contour at those times. A model's slide to zero is no pitch, and counts as none."""
    octaves = np.log2(known_hz.clip(1))
    is_steep = np.abs(np.diff(octaves)) > _FASTEST_OCTAVES_PER_S * np.diff(known_s)
    rises = np.diff(octaves) > 0
    is_voiced = known_hz >= lowest_hz
    is_voiced[:-1] &= ~(is_steep & rises)
    is_voiced[1:] &= ~(is_steep & ~rises)
    if not is_voiced.any():
        return np.zeros(len(times_s))
    contour = 2 ** np.interp(times_s, known_s[is_voiced], octaves[is_voiced])
    return np.where(np.interp(times_s, known_s, is_voiced) >= 0.5, contour, 0)
