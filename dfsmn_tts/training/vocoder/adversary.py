"""The discriminators, and their least-squares game against the model."""

import numpy as np
import torch
from torch import Tensor, nn

from dfsmn_tts.models.vocoder.discriminators import PatchDiscriminator, SpectrumDiscriminator
from dfsmn_tts.training.optimisers import muon_and_adamw

_CROPS, _CROP_FRAMES = 4, 96
_RATE, _DECAY = 1e-3, 0.01
_MATCHING_WEIGHT = 0.5


class Adversary:
    def __init__(self, hop: int, device: torch.device) -> None:
        self._hop = hop
        self.discriminators = nn.ModuleList(
            [
                PatchDiscriminator(6 * hop, patch=(4, 8)),
                PatchDiscriminator(hop, patch=(8, 4)),
                SpectrumDiscriminator(4 * hop, hop, frames=2),
                SpectrumDiscriminator(hop, 2 * hop // 5, frames=6),
            ]
        ).to(device)
        self.optimisers = muon_and_adamw(self.discriminators, _RATE, _DECAY)

    def judge(
        self, made: Tensor, recorded: Tensor, frame_counts: list[int], random: np.random.Generator
    ) -> tuple[Tensor, Tensor]:
        """The model's loss and the discriminators', on a few crops. One pass serves both."""
        made, recorded = self._crops([made, recorded], frame_counts, random)
        rows = []
        for discriminator in self.discriminators:
            (*fake_layers, fake), (*real_layers, real) = (
                discriminator(made),
                discriminator(recorded),
            )
            gaps = [
                (ours - theirs.detach()).abs().mean() / theirs.detach().abs().mean()
                for ours, theirs in zip(fake_layers, real_layers, strict=True)
            ]
            fooling = (1 - fake).square().mean() + _MATCHING_WEIGHT * torch.stack(gaps).mean()
            rows.append(torch.stack([fooling, fake.square().mean() + (1 - real).square().mean()]))
        model_loss, own_loss = torch.stack(rows).mean(dim=0)
        return model_loss, own_loss

    def _crops(
        self, batches: list[Tensor], frame_counts: list[int], random: np.random.Generator
    ) -> list[Tensor]:
        length, rows = _CROP_FRAMES * self._hop, random.permutation(len(frame_counts))
        places = []
        for row in np.resize(rows, _CROPS):
            places.append((row, random.integers(max(1, frame_counts[row] * self._hop - length))))
        long_enough = (nn.functional.pad(b, (0, max(0, length - b.shape[1]))) for b in batches)
        return [torch.stack([b[row, at : at + length] for row, at in places]) for b in long_enough]
