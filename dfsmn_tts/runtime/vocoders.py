"""The decoder's frames to samples, by either kind of vocoder."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from dfsmn_tts.audio.cepstrum import post_filter
from dfsmn_tts.audio.io import Samples
from dfsmn_tts.audio.parameters import LOG_F0, VOICING, Frames, f0_hz
from dfsmn_tts.audio.pulse_noise import PulseNoiseSynthesizer, pulse_level
from dfsmn_tts.audio.source_filter import WorldSynthesizer
from dfsmn_tts.runtime.graphs import Graph, StreamingGraph
from dfsmn_tts.runtime.manifest import PulseNoiseSettings, WorldVocoderSettings
from dfsmn_tts.runtime.plan import FrameControls
from dfsmn_tts.runtime.voice_file import VoiceFile

_SMALLEST_GAIN = 1e-6


class Sound(NamedTuple):
    samples: Samples
    f0_hz: NDArray[np.float32]
    """For each frame; zero where unvoiced."""


class Vocoder(Protocol):
    interpolates: bool
    """Whether it is given frames that lie between the model's."""

    def vocode(self, pieces: Iterable[Frames], controls: FrameControls) -> Iterator[Sound]:
        """One utterance's frames, in pieces of any size, to its sound. No piece is empty."""


def open_vocoder(file: VoiceFile) -> Vocoder:
    settings = file.manifest.vocoder
    if isinstance(settings, PulseNoiseSettings):
        return PulseNoiseVocoder(file, settings)
    return WorldVocoder(file, settings)


class PulseNoiseVocoder:
    """Its network hears only the speaker's own speed and pitch. The caller's are applied after."""

    interpolates = True

    def __init__(self, file: VoiceFile, settings: PulseNoiseSettings) -> None:
        self._spec, self._layout = file.manifest.frames, settings.layout
        self._mean_log_f0 = file.manifest.speaker.log_f0
        self._network = StreamingGraph(Graph(file.graphs, "envelopes", file.name), settings.network)

    def vocode(self, pieces: Iterable[Frames], controls: FrameControls) -> Iterator[Sound]:
        layout, synthesizer = self._layout, PulseNoiseSynthesizer(self._layout, self._spec)
        followed = self._network.follow(self._intoned(pieces, controls), controls.model_frames)
        with_pitch = (np.hstack([envelopes, frames[:, LOG_F0:]]) for frames, envelopes in followed)
        for frames, rows in _heard(with_pitch, controls):
            if controls.transpositions[rows].any():
                self._transpose(frames, controls.transpositions[rows])
            if (log_gains := _log_gains(controls, rows)[:, None]).any():
                frames[:, layout.pulse] += log_gains
                frames[:, layout.noise] += log_gains
            samples = synthesizer(frames[:, :LOG_F0], np.exp(frames[:, LOG_F0]), frames[:, VOICING])
            yield Sound(samples, f0_hz(frames).astype(np.float32))

    def _transpose(self, frames: NDArray, log_factors: NDArray) -> None:
        """Harmonics that move off a formant would be quieter, so their level is put back."""
        before = pulse_level(self._layout, frames, np.exp(frames[:, LOG_F0]))
        frames[:, LOG_F0] += log_factors
        after = pulse_level(self._layout, frames, np.exp(frames[:, LOG_F0]))
        frames[:, self._layout.pulse] += (before - after).clip(-1, 1)[:, None]

    def _intoned(self, pieces: Iterable[Frames], controls: FrameControls) -> Iterator[Frames]:
        numbers, mean, done = np.arange(controls.model_frames), self._mean_log_f0, 0
        scales = np.interp(numbers, controls.sources, controls.f0_scales)
        offsets = np.interp(
            numbers, controls.sources, controls.f0_offsets - controls.transpositions
        )
        for predicted in pieces:
            rows, frames = slice(done, done + len(predicted)), predicted.copy()
            frames[:, LOG_F0] = mean + (frames[:, LOG_F0] - mean) * scales[rows] + offsets[rows]
            yield frames
            done = rows.stop


class WorldVocoder:
    interpolates = False

    def __init__(self, file: VoiceFile, settings: WorldVocoderSettings) -> None:
        self._spec, self._settings = file.manifest.frames, settings
        self._mean_log_f0 = file.manifest.speaker.log_f0
        self._mean_cepstra = np.array(settings.mean_cepstra, np.float32)
        self._cepstra_scales = np.array(settings.cepstra_scales, np.float32)
        self._refiner = settings.refiner and StreamingGraph(
            Graph(file.graphs, "refiner", file.name), settings.refiner
        )

    def vocode(self, pieces: Iterable[Frames], controls: FrameControls) -> Iterator[Sound]:
        settings, synthesizer = self._settings, WorldSynthesizer(self._spec)
        for refined, rows in _heard(self._refined(pieces, controls.model_frames), controls):
            frames, breath = np.hsplit(refined, [self._spec.size])
            frames = post_filter(frames, self._mean_cepstra, settings.post_filter)
            deviations = (frames[:, LOG_F0] - self._mean_log_f0) * controls.f0_scales[rows]
            frames[:, LOG_F0] = self._mean_log_f0 + deviations + controls.f0_offsets[rows]
            frames[:, 0] += settings.log_gain + _log_gains(controls, rows)
            samples = synthesizer(frames, breath if self._refiner else None)
            yield Sound(samples, f0_hz(frames).astype(np.float32))

    def _refined(self, pieces: Iterable[Frames], total: int) -> Iterator[NDArray]:
        """The frames, each followed by the cepstra of the refiner's gain on the noise, if any."""
        scaled = (post_filter(each, self._mean_cepstra, self._cepstra_scales) for each in pieces)
        if not self._refiner:
            yield from scaled
            return
        for frames, corrections in self._refiner.follow(scaled, total):
            refined = np.hstack([frames, corrections[:, self._spec.cepstra :]])
            refined[:, self._spec.spectrum] += corrections[:, self._spec.spectrum]
            yield refined


def _heard(pieces: Iterable[NDArray], controls: FrameControls) -> Iterator[tuple[NDArray, slice]]:
    """The frames that are heard, made afresh from the model's, with their rows in the controls."""
    made, done, previous = 0, 0, None
    for piece in filter(len, pieces):
        known = np.concatenate([piece[:1] if previous is None else previous, piece])
        rows = slice(done, int(controls.sources.searchsorted(made + len(piece) - 1, "right")))
        places = controls.sources[rows] - made + 1
        before = places.astype(int)
        frames, between = known[before], np.flatnonzero(places > before)
        shares = (places - before)[between, None].astype(np.float32)
        frames[between] += shares * (known[before[between] + 1] - frames[between])
        if len(frames):
            yield frames, rows
        made, done, previous = made + len(piece), rows.stop, piece[-1:]


def _log_gains(controls: FrameControls, rows: slice) -> NDArray:
    return np.log(controls.gains[rows].clip(_SMALLEST_GAIN))
