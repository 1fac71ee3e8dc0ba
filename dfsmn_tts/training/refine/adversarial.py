"""One step of the refiner against its discriminators."""

import copy

import torch
from torch import Tensor, nn

from dfsmn_tts.audio import source_filter
from dfsmn_tts.audio.parameters import LOG_F0, FrameSpec
from dfsmn_tts.models.discriminator import (
    SpectrogramDiscriminator,
    power_spectrogram,
)
from dfsmn_tts.models.refiner import Refiner
from dfsmn_tts.training.config import RefinerConfig
from dfsmn_tts.training.optimisers import has_fast_bf16, one_cycle
from dfsmn_tts.training.refine.crops import SETTLING_FRAMES, Crops

_BETAS = (0.8, 0.99)
_AVERAGING = 0.985
_MEL_SCALES = ((512, 64), (192, 20))  # FFT size at 16 kHz, and bands


class Adversarial:
    """`average` follows the refiner's weights, and is the result."""

    def __init__(
        self, refiner: Refiner, spec: FrameSpec, config: RefinerConfig, device: torch.device
    ) -> None:
        self._refiner, self._spec, self._config = refiner.to(device), spec, config
        self.average = copy.deepcopy(refiner).requires_grad_(False)
        scale = source_filter.fft_size(spec) / 512
        judges = [SpectrogramDiscriminator(round(size * scale)) for size in (512, 128)]
        self._judges = nn.ModuleList(judges).to(device)
        self._bases = source_filter.Bases(
            *(torch.tensor(b, device=device) for b in source_filter.bases(spec))
        )
        self._banks = [
            _mel_bank(round(n * scale), bands, spec).to(device) for n, bands in _MEL_SCALES
        ]
        self._autocast = torch.autocast(device.type, torch.bfloat16, has_fast_bf16(device.type))
        self._optimisers = [
            torch.optim.AdamW(part.parameters(), config.learning_rate, _BETAS, fused=True)
            for part in (self._refiner, self._judges)
        ]
        self._schedules = [one_cycle(optimiser, config.steps) for optimiser in self._optimisers]
        self.parts = [
            self._refiner,
            self.average,
            self._judges,
            *self._optimisers,
            *self._schedules,
        ]
        """Everything with a `state_dict` that a resumed run needs."""

    def step(self, crops: Crops) -> dict[str, float]:
        spec, config = self._spec, self._config
        with self._autocast:
            corrections = self._refiner(crops.frames)
        change, breath = corrections[..., spec.spectrum], corrections[..., spec.cepstra :]
        frames = crops.frames + nn.functional.pad(change, (0, spec.size - spec.cepstra))
        responses = source_filter.frame_responses(
            torch, spec, self._bases, crops.source, frames, breath
        )
        settled = slice(SETTLING_FRAMES * spec.hop, crops.recorded.shape[1])
        made = source_filter.overlap_add(torch, responses, spec.hop)[:, settled]
        made, recorded = map(self._without_rumble, (made, crops.recorded[:, settled]))
        losses = {"anchor": self._mel_distance(made, recorded), **self._contest(made, recorded)}
        # Left free, the corrections learn the room's noise and echo along with the voice.
        losses["size"] = (
            config.envelope_penalty * change.square().sum(-1).mean()
            + config.noise_penalty * breath.square().sum(-1).mean()
        )
        goal = config.anchor * losses["anchor"] + losses["size"]
        goal = goal + losses["adversarial"] + losses["matching"]
        for optimiser in self._optimisers:
            optimiser.zero_grad()
        goal.backward(inputs=list(self._refiner.parameters()), retain_graph=True)
        losses["discriminator"].backward(inputs=list(self._judges.parameters()))
        for optimiser, schedule in zip(self._optimisers, self._schedules, strict=True):
            optimiser.step()
            schedule.step()
        with torch.no_grad():
            for mean, weight in zip(
                self.average.parameters(), self._refiner.parameters(), strict=True
            ):
                mean.lerp_(weight, 1 - _AVERAGING)
        return {name: loss.item() for name, loss in losses.items()}

    def _without_rumble(self, samples: Tensor) -> Tensor:
        """Fades out what lies an octave or more below the speaker's pitch."""
        hz = torch.fft.rfftfreq(samples.shape[1], 1 / self._spec.sample_rate, device=samples.device)
        kept = (4 * hz / self._refiner.frame_mean[LOG_F0].exp() - 1.5).clamp(0, 1)
        return torch.fft.irfft(torch.fft.rfft(samples) * kept, samples.shape[1])

    def _contest(self, made: Tensor, recorded: Tensor) -> dict[str, Tensor]:
        """Least-squares and feature-matching losses. One pass serves both sides."""
        rows = []
        for judge in self._judges:
            with self._autocast:
                (*fake_layers, fake), (*real_layers, real) = judge(made), judge(recorded)
            fake, real = fake.float(), real.float()
            pairs = zip(fake_layers, real_layers, strict=True)
            matching = torch.stack([(a - b.detach()).abs().mean() for a, b in pairs]).float().mean()
            judged = (fake**2).mean() + ((1 - real) ** 2).mean()
            rows.append(torch.stack([((1 - fake) ** 2).mean(), matching, judged]))
        means = torch.stack(rows).mean(dim=0)
        return dict(zip(("adversarial", "matching", "discriminator"), means, strict=True))

    def _mel_distance(self, made: Tensor, recorded: Tensor) -> Tensor:
        """In bands, since single bins would punish each small error in F0 and reward noise."""
        distances = []
        for bank in self._banks:
            size = 2 * (len(bank) - 1)
            levels = [
                (power_spectrogram(x, size, size // 4) @ bank).log() for x in (made, recorded)
            ]
            distances.append((levels[0] - levels[1]).abs().mean())
        return torch.stack(distances).mean()


def _mel_bank(fft_size: int, bands: int, spec: FrameSpec) -> Tensor:
    """Triangular filters [bins, bands]."""
    mels = torch.log1p(torch.linspace(0, spec.sample_rate / 2, fft_size // 2 + 1) / 700)
    places = mels / mels[-1] * (bands - 1)
    return (1 - (places[:, None] - torch.arange(bands)).abs()).clamp(min=0) + 1e-9
