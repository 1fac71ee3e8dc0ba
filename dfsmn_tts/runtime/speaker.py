"""Speaks one utterance: tokens to durations, frames and samples."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.audio import level
from dfsmn_tts.audio.cepstrum import post_filter
from dfsmn_tts.audio.parameters import LOG_F0, Frames, FrameSpec, f0_hz
from dfsmn_tts.audio.source_filter import Synthesizer
from dfsmn_tts.runtime import prosody
from dfsmn_tts.runtime.acoustics import Acoustics, StreamingGraph, refine
from dfsmn_tts.runtime.result import Audio
from dfsmn_tts.runtime.script import Settings
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.text.features import FeatureLayout, Phones, describe
from dfsmn_tts.text.utterances import place_pauses
from dfsmn_tts.text.words import Break, Token

_SMALLEST_GAIN = 1e-6


class Delivery(NamedTuple):
    """For each frame heard. Log F0 is the mean + the model's deviation × factor + offset."""

    sources: NDArray
    """Which of the model's frames it is. The last is the model's last."""
    f0_factors: NDArray
    f0_offsets: NDArray
    gains: NDArray

    @classmethod
    def as_predicted(cls, frames: int) -> "Delivery":
        return cls(np.arange(frames), np.ones(frames), np.zeros(frames), np.ones(frames))


class Plan(NamedTuple):
    """An utterance whose timing is settled."""

    phones: Phones
    encoding: NDArray
    durations: NDArray[np.int64]
    """[phones, states], as the model is given them."""
    frames: NDArray[np.int64]
    """[phones], as heard."""
    delivery: Delivery


class Speaker:
    """Holds no state between calls, so utterances can be spoken in any order, on any thread."""

    def __init__(self, file: VoiceFile) -> None:
        manifest = file.manifest
        self.spec = FrameSpec(**manifest["frames"])
        self.speech = prosody.Speech(**manifest["speech"])
        self.acoustics = Acoustics(file)
        layout = manifest["inputs"]["layout"]  # none in a voice that reads HTS labels
        self._layout = layout and FeatureLayout.from_dict(layout)
        self._usual_cepstra = np.array(self.speech.cepstra, np.float32)
        self.cepstra_spread = np.array(self.speech.cepstra_spread, np.float32)
        self.post_filter = float(manifest["post_filter"])
        self._log_gain = float(manifest.get("log_gain", 0))
        refiner = manifest["refiner"]
        self.refiner = StreamingGraph(file.graphs["refiner"], refiner) if refiner else None
        self._fade = np.linspace(1, 0, self.spec.hop, dtype=np.float32)

    def plan(
        self,
        tokens: Sequence[Token],
        settings: Sequence[Settings],
        longest_edges: tuple[int | None, int | None] = (None, None),
    ) -> Plan:
        """Each token has its settings. `longest_edges` limits the frames of the outer pauses."""
        phones = describe(tokens, place_pauses(tokens))
        encoding, lengths = self.acoustics.encode(self._layout.encode(phones))
        owners = np.array(phones.tokens)
        speeds, pitches, volumes = np.array(settings)[np.maximum.accumulate(owners).clip(0)].T
        lengths = prosody.stretch(lengths, owners < 0, self.speech.duration_spread)
        # Given short phones, the model slurs them. So fast speech is made at the normal speed, and
        # frames are left out, which halves the word errors at twice the speed.
        durations = prosody.whole_frames(lengths / np.minimum(speeds, 1)[:, None])
        heard = durations.sum(axis=1, keepdims=True) / np.maximum(speeds, 1)[:, None]
        frames = prosody.whole_frames(heard)[:, 0]
        for pause, most in zip((0, -1), longest_edges, strict=True):
            if most is not None:
                frames[pause] = min(frames[pause], max(1, most))
        sources = prosody.thin_out(durations.sum(axis=1), frames)
        offsets = prosody.frame_values(pitches * prosody.SEMITONE, frames)
        factors = np.full_like(offsets, self.speech.f0_spread)
        if Break.RISING in tokens[-1].break_after:
            share, rise = prosody.question_rise(tokens, phones, frames)
            factors, offsets = factors * (1 - share), offsets + share * rise
        gains = prosody.frame_values(volumes, frames)
        return Plan(phones, encoding, durations, frames, Delivery(sources, factors, offsets, gains))

    def render(self, plan: Plan, chunk_sizes: Iterable[int]) -> Iterator[Audio]:
        pieces = self.acoustics.decode(plan.encoding, plan.durations, chunk_sizes)
        return self.vocode(pieces, plan.delivery)

    def vocode(self, pieces: Iterable[Frames], delivery: Delivery) -> Iterator[Audio]:
        """The model's frames, in pieces, to samples."""
        spec, synthesizer, mean = self.spec, Synthesizer(self.spec), self.speech.log_f0
        sources, made, is_audible = delivery.sources, 0, delivery.gains.any()
        for predicted, breath in self._refined(pieces, sources[-1] + 1):
            rows = slice(*np.searchsorted(sources, [made, made + len(predicted)]))
            kept, made = sources[rows] - made, made + len(predicted)
            if not len(kept):
                continue
            frames = post_filter(predicted[kept], self._usual_cepstra, self.post_filter)
            deviations = (frames[:, LOG_F0] - mean) * delivery.f0_factors[rows]
            frames[:, LOG_F0] = mean + deviations + delivery.f0_offsets[rows]
            frames[:, 0] += self._log_gain + np.log(delivery.gains[rows].clip(_SMALLEST_GAIN))
            samples = synthesizer(frames, None if breath is None else breath[kept]) * is_audible
            if rows.stop == len(sources):  # the filters' ringing is cut off here
                samples[-spec.hop :] *= self._fade
            yield Audio(level.limit(samples), spec.sample_rate, f0_hz(frames).astype(np.float32))

    def _refined(
        self, pieces: Iterable[Frames], total: int
    ) -> Iterator[tuple[Frames, NDArray | None]]:
        pieces = (post_filter(each, self._usual_cepstra, self.cepstra_spread) for each in pieces)
        if not self.refiner:
            yield from ((frames, None) for frames in pieces if len(frames))
            return
        for frames, corrections in refine(self.refiner, pieces, total):
            corrected = frames.copy()
            corrected[:, self.spec.spectrum] += corrections[:, self.spec.spectrum]
            yield corrected, corrections[:, self.spec.cepstra :]
