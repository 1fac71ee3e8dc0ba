"""Batches of whole sentences with their waveforms, and with pulse trains in step with those."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dfsmn_tts.audio import pulse_noise, sources
from dfsmn_tts.audio.cepstrum import interpolation_basis
from dfsmn_tts.audio.pulse_noise import DELAY_FRAMES, EnvelopeLayout
from dfsmn_tts.models.vocoder.discriminators import Spectra, power
from dfsmn_tts.training.data.batches import Batch, by_length, collate
from dfsmn_tts.training.data.clips import read_clip_list
from dfsmn_tts.training.data.examples import Example, Examples
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.vocoder.pulse_timing import pulse_phases

_CACHED_MINUTES = 180
_CYCLES_A_FRAME = (0.1, 10)
_ROOM_MINUTES, _QUIETEST = 5, 0.1
_MOST_FRAMES_DROPPED = 3


class Recording(NamedTuple):
    example: Example
    samples: NDArray[np.float16]
    phases: NDArray[np.float64]

    def starting_at(self, frame: int, hop: int) -> "Recording":
        """Less some of the first state's frames."""
        durations = self.example.durations.copy()
        frame = min(frame, durations[0, 0])
        durations[0, 0] -= frame
        example = self.example._replace(durations=durations, frames=self.example.frames[frame:])
        return Recording(example, self.samples[frame * hop :], self.phases[frame:])


class WaveBatch(NamedTuple):
    labelled: Batch
    pulses: Tensor
    """The spectra of their stretches: [batch, frames, bins]."""
    samples: Tensor
    """[batch, frames × hop], as late as the vocoder's are."""


class Recordings:
    def __init__(
        self,
        experiment: Experiment,
        examples: Examples,
        layout: EnvelopeLayout,
        frames_per_step: int,
        device: torch.device,
    ) -> None:
        self._examples, self._spec, self._layout = examples, examples.spec, layout
        self._frames_per_step, self._device = frames_per_step, device
        self._clips = {record.clip.id: record.clip for record in read_clip_list(experiment).clips}
        kept = len(examples.sample("train", _CACHED_MINUTES)) + len(examples.numbers("valid"))
        self._recording = lru_cache(kept)(self._read)

    def schedule(self, batch_s: float, seed: int) -> Iterator[list[int]]:
        """The examples of each batch, epoch after epoch. Those of similar length go together."""
        numbers = np.array(self._examples.numbers("train"))
        seconds = (
            np.array([self._examples.records[n].length for n in numbers]) * self._spec.period_s
        )
        for epoch in count():
            random, batches = np.random.default_rng([seed, epoch]), [list[int]()]
            for place in by_length(seconds, random):
                if batches[-1] and (len(batches[-1]) + 0.5) * seconds[place] > batch_s:
                    batches.append([])
                batches[-1].append(int(numbers[place]))
            yield from (batches[place] for place in random.permutation(len(batches)))

    def batch(self, numbers: Sequence[int], random: np.random.Generator | None = None) -> WaveBatch:
        """With `random`, a sentence falls differently on the networks' steps each time."""
        hop, recordings = self._spec.hop, [self._recording(number) for number in numbers]
        if random:
            firsts = random.integers(_MOST_FRAMES_DROPPED + 1, size=len(recordings))
            recordings = [r.starting_at(n, hop) for r, n in zip(recordings, firsts, strict=True)]
        examples = [recording.example for recording in recordings]
        labelled = collate(examples, self._examples.positions, self._frames_per_step)
        frames = labelled.frames.shape[1]
        pulses = np.zeros((len(recordings), 1 + frames, hop), np.float32)
        samples = np.zeros((len(recordings), (DELAY_FRAMES + frames) * hop), np.float32)
        for row, (_, own_samples, phases) in enumerate(recordings):
            steps = np.diff(phases).clip(*_CYCLES_A_FRAME) / hop
            pulses[row, 1 : len(phases)] = sources.pulse_train(phases[:-1], steps, hop)
            samples[row, DELAY_FRAMES * hop :][: len(own_samples)] = own_samples
        return WaveBatch(
            labelled.to(self._device),
            torch.from_numpy(pulse_noise.stretch_spectra(pulses, self._layout)).to(self._device),
            torch.from_numpy(samples[:, : frames * hop]).to(self._device),
        )

    def room_noise(self) -> Tensor:
        """Its power at the noise's knots: that of a typical clip's quietest moments."""
        rate, window = self._spec.sample_rate, 8 * self._spec.hop
        bands = interpolation_basis(self._layout.noise_hz, np.fft.rfftfreq(window, 1 / rate))
        means = torch.from_numpy(bands / (bands.sum(axis=1, keepdims=True) + 1e-9)).float()
        spectra, rooms = Spectra(window, window // 2), []
        for number in self._examples.sample("train", _ROOM_MINUTES):
            samples = self._clips[self._examples.records[number].id].prepared(rate)
            powers = power(spectra(torch.from_numpy(samples)[None]))[0] @ means.T
            quietest = (powers + 1e-20).log().mean(dim=1).argsort()
            rooms.append(powers[quietest[: 1 + int(_QUIETEST * len(powers))]].mean(dim=0))
        return torch.stack(rooms).median(dim=0).values

    def _read(self, number: int) -> Recording:
        record, example, hop = (
            self._examples.records[number],
            self._examples[number],
            self._spec.hop,
        )
        whole = self._clips[record.id].prepared(self._spec.sample_rate)
        samples = whole[record.start * hop :][: record.length * hop]
        phases = pulse_phases(samples, example.frames, self._spec)
        return Recording(example, samples.astype(np.float16), phases)
