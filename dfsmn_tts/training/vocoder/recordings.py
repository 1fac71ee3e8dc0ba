"""Batches of whole sentences with their waveforms, and with pulse trains in step with those."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dfsmn_tts.audio import pulse_noise, sources
from dfsmn_tts.audio.cepstrum import interpolation_basis
from dfsmn_tts.audio.parameters import VOICING
from dfsmn_tts.audio.pulse_noise import DELAY_FRAMES, EnvelopeLayout
from dfsmn_tts.models.vocoder.discriminators import Spectra, power
from dfsmn_tts.training.data.batches import Batch, collate
from dfsmn_tts.training.data.clips import read_clip_list
from dfsmn_tts.training.data.examples import Example, Examples
from dfsmn_tts.training.data.loading import Kept
from dfsmn_tts.training.data.schedule import Schedule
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

    def starting_at(self, frame: int, hop: int) -> Recording:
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
    noise: Tensor | None
    """A draw of the noise source for those pulses, in the same form."""
    lengths: list[int]
    """In frames, where they can be read without waiting for a GPU."""

    def to(self, device: torch.device) -> WaveBatch:
        pulses, samples = (part.to(device, non_blocking=True) for part in self[1:3])
        noise = None if self.noise is None else self.noise.to(device, non_blocking=True)
        return WaveBatch(self.labelled.to(device), pulses, samples, noise, self.lengths)


class BatchPlan(NamedTuple):
    numbers: Sequence[int]
    seed: Sequence[int] | None = None
    """With one, a sentence falls differently on the networks' steps each time."""
    has_noise: bool = False


class Recordings:
    def __init__(
        self,
        experiment: Experiment,
        examples: Examples,
        layout: EnvelopeLayout,
        frames_per_step: int,
    ) -> None:
        self._examples, self._spec, self._layout = examples, examples.spec, layout
        self._frames_per_step = frames_per_step
        self._clips = {record.clip.id: record.clip for record in read_clip_list(experiment).clips}
        kept = len(examples.sample("train", _CACHED_MINUTES)) + len(examples.numbers("valid"))
        self._recording = Kept(self._read, kept)

    def schedule(self, batch_s: float, seed: int, share: tuple[int, int] = (0, 1)) -> Schedule:
        numbers = self._examples.numbers("train")
        lengths = [self._examples.records[number].length for number in numbers]
        return Schedule(numbers, lengths, batch_s / self._spec.period_s, seed, share)

    def batch(self, plan: BatchPlan) -> WaveBatch:
        hop, recordings = self._spec.hop, list(map(self._recording, plan.numbers))
        random = np.random.default_rng(plan.seed or 0)
        if plan.seed:
            firsts = random.integers(_MOST_FRAMES_DROPPED + 1, size=len(recordings)).tolist()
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
        spectra = pulse_noise.stretch_spectra(pulses, self._layout)
        return WaveBatch(
            labelled,
            torch.from_numpy(spectra),
            torch.from_numpy(samples[:, : frames * hop]),
            self._noise(spectra, labelled, random) if plan.has_noise else None,
            labelled.frame_counts.tolist(),
        )

    def _noise(self, pulses: NDArray, labelled: Batch, random: np.random.Generator) -> Tensor:
        voicing = labelled.frames[..., VOICING].numpy()
        rows = random.integers(sources.NOISE_FRAMES) + np.arange(voicing.size)
        rows = rows.reshape(voicing.shape) % sources.NOISE_FRAMES
        spectra = pulse_noise.noise_spectra(pulses, voicing, rows, self._layout, self._spec.hop)
        return torch.from_numpy(spectra)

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
