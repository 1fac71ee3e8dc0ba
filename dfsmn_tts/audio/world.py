"""Analysis and reference synthesis with WORLD. Speaking does not import this module."""

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

import numpy as np
import pyworld
from numpy.typing import NDArray

from dfsmn_tts.audio import pitch
from dfsmn_tts.audio.cepstrum import analysis_basis, magnitude_basis
from dfsmn_tts.audio.parameters import Frames, FrameSpec, f0_hz
from dfsmn_tts.errors import CorpusError

Tracker = Literal["viterbi", "dio", "harvest"]
TRACKERS = get_args(Tracker)
_ANY_SPEAKER_HZ = (45.0, 800.0)
_MAX_REFINEMENT = 0.04  # a larger change means that StoneMask found no harmonics
_POWER_FLOOR = 1e-11  # below 16-bit noise; keeps digital silence from becoming an outlier


def pitch_percentiles(
    clips: Iterable[NDArray], sample_rate: int, percentiles: Sequence[float]
) -> list[float] | None:
    """In Hz, over the voiced frames, if there are any."""
    tracks = (
        pyworld.dio(_doubles(c), sample_rate, *_ANY_SPEAKER_HZ, frame_period=10.0) for c in clips
    )
    voiced = [f0 for track, _ in tracks for f0 in track if f0]
    return np.percentile(voiced, percentiles).tolist() if voiced else None


def find_f0_range(clips: Iterable[NDArray], sample_rate: int) -> tuple[float, float]:
    """Bounds for the pitch tracker that hold the speaker's range, and few octave errors."""
    if not (quartiles := pitch_percentiles(clips, sample_rate, [25, 75])):
        raise CorpusError("the recordings hold no voiced speech")
    low, high = quartiles
    return max(round(0.6 * low), _ANY_SPEAKER_HZ[0]), min(round(2 * high), _ANY_SPEAKER_HZ[1])


def find_f0(
    samples: NDArray, spec: FrameSpec, f0_range: tuple[float, float], tracker: Tracker
) -> NDArray[np.float64]:
    """In Hz for each frame, and zero where unvoiced."""
    signal, rate, period_ms = _centred(samples, spec), spec.sample_rate, 1000 * spec.period_s
    times = _frame_times(signal, spec)
    if tracker == "viterbi":
        path = pitch.track(signal, rate, f0_range, times)
        refined = pyworld.stonemask(signal, path, times, rate)
        return np.where(np.isclose(refined, path, rtol=_MAX_REFINEMENT), refined, path)
    if tracker == "harvest":
        return pyworld.harvest(signal, rate, *f0_range, frame_period=period_ms)[0]
    f0, times = pyworld.dio(signal, rate, *f0_range, frame_period=period_ms)
    return pyworld.stonemask(signal, f0, times, rate)


def known_f0(
    samples: NDArray, spec: FrameSpec, f0_range: tuple[float, float], contour: Sequence[NDArray]
) -> NDArray[np.float64]:
    """`find_f0` for a recording whose `contour` of times and frequencies is known."""
    times = _frame_times(_centred(samples, spec), spec) + spec.period_s / 2
    return pitch.from_contour(contour[0], contour[1], f0_range[0], times)


def analyse(
    samples: NDArray, spec: FrameSpec, f0_range: tuple[float, float], f0: NDArray[np.float64]
) -> Frames:
    """Mono samples and their F0 → one frame for each hop."""
    signal, rate = _centred(samples, spec), spec.sample_rate
    times = np.arange(len(f0)) * spec.period_s
    fft_size = pyworld.get_cheaptrick_fft_size(rate, min(f0_range[0], 71.0))
    power = pyworld.cheaptrick(signal, f0, times, rate, fft_size=fft_size)
    aperiodicity = pyworld.d4c(signal, f0, times, rate, fft_size=fft_size)
    voiced = np.flatnonzero(aperiodicity[:, 0] < 0.5)  # D4C overrules the tracker on noisy frames
    voicing = np.zeros(len(f0))
    voicing[voiced] = 1
    if len(voiced):
        log_f0 = np.interp(np.arange(len(f0)), voiced, np.log(f0[voiced]))
    else:
        log_f0 = np.full(len(f0), np.log(f0_range).mean())
    cepstra = 0.5 * np.log(power + _POWER_FLOOR) @ analysis_basis(spec, power.shape[1])
    bands = pyworld.code_aperiodicity(aperiodicity, rate)
    return np.column_stack([cepstra, bands, log_f0, voicing]).astype(np.float32)


def synthesize(frames: Frames, spec: FrameSpec) -> NDArray[np.float32]:
    rate = spec.sample_rate
    fft_size = pyworld.get_cheaptrick_fft_size(rate)
    power = np.exp(2 * frames[:, spec.spectrum] @ magnitude_basis(spec, fft_size // 2 + 1))
    bands = _doubles(np.minimum(frames[:, spec.aperiodicity], 0))
    aperiodicity = pyworld.decode_aperiodicity(bands, rate, fft_size)
    period_ms = 1000 * spec.period_s
    samples = pyworld.synthesize(f0_hz(frames), _doubles(power), aperiodicity, rate, period_ms)
    return samples.astype(np.float32)


def _centred(samples: NDArray, spec: FrameSpec) -> NDArray[np.float64]:
    """WORLD's frames then fall on the centres of ours."""
    return _doubles(samples[spec.hop // 2 :])


def _frame_times(signal: NDArray, spec: FrameSpec) -> NDArray:
    return np.arange(len(signal) // spec.hop + 1) * spec.period_s


def _doubles(array: NDArray) -> NDArray[np.float64]:
    return np.ascontiguousarray(array, np.float64)
