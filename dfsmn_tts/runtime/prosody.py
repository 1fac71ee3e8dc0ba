"""What is done to the model's timing and pitch: the user's settings, and rules."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.text.features import Phones
from dfsmn_tts.text.words import Token

SEMITONE = math.log(2) / 12

_MAX_STATE_FRAMES = 100
_GLIDE_FRAMES = 8  # over which a change of pitch or volume between words takes place
_RISE_SEMITONES = (-1.0, 7.0)  # from the speaker's mean
_MAX_RISE_FRAMES = 90


def stretch(lengths: NDArray, is_pause: NDArray, scale: float) -> NDArray:
    """Widens the differences between the phones of [phones, states], and keeps their total."""
    lengths = np.minimum(lengths, _MAX_STATE_FRAMES)
    phones = np.where(is_pause, 0, lengths.sum(axis=1))
    factors = np.where(is_pause, 1, phones) ** (scale - 1)
    factors *= phones.sum() / (phones * factors).sum()
    return lengths * np.where(is_pause, 1, factors)[:, None]


def whole_frames(lengths: NDArray) -> NDArray[np.int64]:
    """Rounds durations [phones, states] without drift. However fast, each phone keeps a frame."""
    lengths = lengths * np.maximum(1, 1.001 / lengths.sum(axis=1, keepdims=True))
    ends = np.rint(np.cumsum(lengths, dtype=np.float64)).astype(np.int64)
    ends.flat[1:] -= ends[:-1].copy()
    return ends.reshape(lengths.shape)


def thin_out(made: NDArray, heard: NDArray) -> NDArray[np.int64]:
    """Which frames to keep, evenly within each phone, so that `made` frames become `heard`."""
    ends = np.interp(np.arange(1, heard.sum() + 1), np.cumsum([0, *heard]), np.cumsum([0, *made]))
    return np.rint(ends).astype(np.int64) - 1


def resample(made: NDArray, heard: NDArray) -> NDArray[np.float64]:
    """`thin_out` to any length: where among the `made` frames each that is heard falls."""
    centres = np.interp(np.arange(0.5, heard.sum()), np.cumsum([0, *heard]), np.cumsum([0, *made]))
    places = (centres - 0.5).clip(0, made.sum() - 1)
    places[-1] = made.sum() - 1
    return places


def frame_values(values: NDArray, frames: NDArray) -> NDArray[np.float32]:
    """One value for each phone → one for each frame, gliding where it changes."""
    stepped = np.repeat(values.astype(np.float32), frames)
    if values.min() == values.max():
        return stepped
    padded = np.pad(stepped, (_GLIDE_FRAMES // 2, _GLIDE_FRAMES // 2 - 1), "edge")
    return np.convolve(padded, np.full(_GLIDE_FRAMES, 1 / _GLIDE_FRAMES, np.float32), "valid")


def question_rise(
    tokens: Sequence[Token], phones: Phones, frames: NDArray, fade: float
) -> tuple[NDArray, NDArray]:
    """For each frame, how far the rise replaces the model's contour, and its log F0 over the mean.

    It runs from the last accented syllable until the voice fades, that many frames before the end.
    It cannot be learned: read speech has few questions, and the teacher's do not rise.
    """
    edges = np.cumsum([0, *frames])
    content = [number for number, token in enumerate(tokens) if not token.is_function_word]
    focus = content[-1] if content else len(tokens) - 1
    syllables = tokens[focus].pronunciations[0]
    accented = max(range(len(syllables)), key=lambda number: syllables[number].accent == 1)
    first = phones.tokens.index(focus) + sum(len(s.phones) for s in syllables[:accented])
    end = edges[-2] - min(fade, (edges[-2] - edges[first]) / 2)
    start, time = max(edges[first], end - _MAX_RISE_FRAMES), np.arange(edges[-1])
    low, high = _RISE_SEMITONES
    progress = np.clip((time - start) / (end - start), 0, 1)
    share = np.clip((time - start) / (2 * _GLIDE_FRAMES) + 0.5, 0, 1)
    return share, SEMITONE * (low + (high - low) * progress**1.5)
