"""Plans one utterance: from its tokens to the length, pitch and volume of every frame."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.runtime import prosody
from dfsmn_tts.runtime.acoustics import Acoustics
from dfsmn_tts.runtime.manifest import SpeakerStats, TextInputs
from dfsmn_tts.runtime.marked_text import Settings
from dfsmn_tts.text.features import Phones, describe
from dfsmn_tts.text.phrasing import place_pauses
from dfsmn_tts.text.words import Break, Token


class FrameControls(NamedTuple):
    """For each frame that is heard. Log F0 is the mean + the model's deviation × scale + offset."""

    sources: NDArray
    """Which of the model's frames it is, or where between two. The last is the model's last."""
    f0_scales: NDArray
    f0_offsets: NDArray
    transpositions: NDArray
    """The part of the offset that the caller asked for, which is not the speaker's intonation."""
    gains: NDArray

    @classmethod
    def as_predicted(cls, frames: int) -> FrameControls:
        ones, zeros = np.ones(frames, np.float32), np.zeros(frames, np.float32)
        return cls(np.arange(frames), ones, zeros, zeros, ones)

    @property
    def model_frames(self) -> int:
        return int(self.sources[-1]) + 1


class UtterancePlan(NamedTuple):
    """All that rendering needs."""

    encoding: NDArray
    durations: NDArray[np.int64]
    """[phones, states], as the model is given them."""
    controls: FrameControls


class PhoneTiming(NamedTuple):
    phones: Phones
    frames: NDArray[np.int64]
    """How long each is heard. The first and the last are pauses."""


class Planner:
    def __init__(
        self, acoustics: Acoustics, text: TextInputs, speaker: SpeakerStats, interpolates: bool
    ) -> None:
        """`interpolates` is whether the vocoder can make frames between the model's."""
        self._acoustics, self._text, self._speaker = acoustics, text, speaker
        self._interpolates = interpolates

    def plan(
        self,
        tokens: Sequence[Token],
        settings: Sequence[Settings],
        longest_edges: tuple[int | None, int | None] = (None, None),
    ) -> tuple[UtterancePlan, PhoneTiming]:
        """Each token has its settings. `longest_edges` limits the frames of the outer pauses."""
        phones = describe(tokens, place_pauses(tokens, self._text.pause_weights))
        encoding, lengths = self._acoustics.encode(self._text.layout.encode(phones))
        owners = np.array(phones.tokens)
        latest_token = np.maximum.accumulate(owners).clip(0)  # a pause keeps its settings
        speeds, pitches, volumes = np.array(settings)[latest_token].T
        lengths = prosody.stretch(lengths, owners < 0, self._speaker.duration_scale)
        # The model slurs short phones and wavers in long ones. So it speaks at its usual speed
        # wherever the vocoder can make up the difference.
        by_vocoder = speeds if self._interpolates else np.maximum(speeds, 1)
        durations = prosody.whole_frames(lengths / (speeds / by_vocoder)[:, None])
        heard = durations.sum(axis=1, keepdims=True) / by_vocoder[:, None]
        frames = prosody.whole_frames(heard)[:, 0]
        for pause, most in zip((0, -1), longest_edges, strict=True):
            if most is not None:
                frames[pause] = min(frames[pause], max(1, most))
        offsets = transpositions = prosody.frame_values(pitches * prosody.SEMITONE, frames)
        scales = np.full_like(offsets, self._speaker.f0_scale)
        if Break.RISING in tokens[-1].break_after:
            fade = self._speaker.fade_frames / speeds[-1]
            share, rise = prosody.question_rise(tokens, phones, frames, fade)
            scales, offsets = scales * (1 - share), offsets + share * rise
        retime = prosody.resample if self._interpolates else prosody.thin_out
        controls = FrameControls(
            sources=retime(durations.sum(axis=1), frames),
            f0_scales=scales,
            f0_offsets=offsets,
            transpositions=transpositions,
            gains=prosody.frame_values(volumes, frames),
        )
        return UtterancePlan(encoding, durations, controls), PhoneTiming(phones, frames)
