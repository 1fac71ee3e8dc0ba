"""Speaks one utterance: tokens to durations, frames and samples."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.audio import level
from dfsmn_tts.audio.cepstrum import post_filter
from dfsmn_tts.audio.io import Samples
from dfsmn_tts.audio.parameters import LOG_F0, FrameSpec
from dfsmn_tts.audio.source_filter import Synthesizer
from dfsmn_tts.runtime.acoustics import Acoustics
from dfsmn_tts.runtime.settings import Settings
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.text.features import FeatureLayout, Phones, describe
from dfsmn_tts.text.words import Token

_MAX_STATE_FRAMES = 100


class Plan(NamedTuple):
    """An utterance whose timing is settled."""

    phones: Phones
    encoding: NDArray
    durations: NDArray[np.int64]


class Speaker:
    """Holds no state between calls, so utterances can be spoken in any order, on any thread."""

    def __init__(self, file: VoiceFile) -> None:
        self.spec = FrameSpec(**file.manifest["frames"])
        self.acoustics = Acoustics(file)
        self._layout = FeatureLayout.from_dict(file.manifest["inputs"]["layout"])
        self._post_filter = float(file.manifest["post_filter"])

    def plan(self, tokens: Sequence[Token], settings: Settings) -> Plan:
        phones = describe(tokens)
        encoding, lengths = self.acoustics.encode(self._layout.encode(phones))
        lengths = np.minimum(lengths, _MAX_STATE_FRAMES) / settings.speed
        return Plan(phones, encoding, whole_frames(lengths))

    def render(self, plan: Plan, settings: Settings, chunk_sizes: Iterable[int]) -> Iterator[Samples]:
        """The samples in chunks. The last is the filters' ringing, after the plan's last frame."""
        synthesizer = Synthesizer(self.spec)
        for frames in self.acoustics.decode(plan.encoding, plan.durations, chunk_sizes):
            frames = post_filter(frames, self.spec, self._post_filter)
            frames[:, LOG_F0] += settings.pitch * math.log(2) / 12
            yield level.limit(synthesizer(frames) * np.float32(settings.volume))
        yield level.limit(synthesizer.tail * np.float32(settings.volume))


def whole_frames(lengths: NDArray) -> NDArray[np.int64]:
    """Rounds durations [phones, states] without drift. However fast, each phone keeps a frame."""
    lengths = lengths * np.maximum(1, 1.001 / lengths.sum(axis=1, keepdims=True))
    ends = np.rint(np.cumsum(lengths, dtype=np.float64)).astype(np.int64)
    return np.diff(ends, prepend=0).reshape(lengths.shape)
