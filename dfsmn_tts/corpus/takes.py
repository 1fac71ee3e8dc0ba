"""What a speaker should know of a take that they have just recorded."""

import numpy as np

from dfsmn_tts.audio.io import Samples
from dfsmn_tts.audio.level import speech_rms

_BLOCK_S, _EDGE_BLOCKS = 0.02, 3
_FAINT, _FULL_SCALE = 0.01, 0.99
_CLIPPED_SAMPLES = 3
_NOISE_DB, _EDGE_DB = -25, -15  # from the level of speech


def warnings_of(samples: Samples, rate: int) -> list[str]:
    """For a take that has passed `checks.fault_of`."""
    block, level = round(_BLOCK_S * rate), speech_rms(samples, rate)
    levels = samples[: len(samples) // block * block].reshape(-1, block).std(axis=1)
    decibels = 20 * np.log10(levels / level + 1e-9)
    is_noisy = np.percentile(decibels, 5) > _NOISE_DB
    faults = {
        "It is clipped. Lower the microphone's level, or move back.": (
            np.count_nonzero(np.abs(samples) >= _FULL_SCALE) >= _CLIPPED_SAMPLES
        ),
        "It is very quiet. Raise the microphone's level, or move closer.": level < _FAINT,
        "There is noise behind the voice. Try a quieter room.": is_noisy,
        "The first word may be cut off. Wait a moment before you speak.": (
            not is_noisy and np.median(decibels[:_EDGE_BLOCKS]) > _EDGE_DB
        ),
        "The last word may be cut off. Wait a moment before you stop.": (
            not is_noisy and np.median(decibels[-_EDGE_BLOCKS:]) > _EDGE_DB
        ),
    }
    return [message for message, applies in faults.items() if applies]
