"""Tells recordings from synthesized speech by their spectrograms."""

import torch
from torch import Tensor, nn

_FLOOR = 1e-9  # in power; about the noise of 16 bits


def power_spectrogram(samples: Tensor, fft_size: int, hop: int) -> Tensor:
    """[batch, samples] → [batch, frames, bins]."""
    window = torch.hann_window(fft_size, device=samples.device)
    spectrum = torch.fft.rfft(samples.unfold(-1, fft_size, hop) * (window / window.norm()))
    return spectrum.real**2 + spectrum.imag**2 + _FLOOR


class SpectrogramDiscriminator(nn.Module):
    """Judges small patches, and is told the frequency of each."""

    def __init__(self, fft_size: int, channels: int = 16) -> None:
        super().__init__()
        self.fft_size = fft_size
        # Whichever axis is the longer is reduced first.
        first, second = ((1, 2), (2, 2)) if fft_size >= 256 else ((2, 1), (2, 2))
        self.layers = nn.ModuleList(
            [
                nn.Conv2d(2, channels, 5, first, 2),
                nn.Conv2d(channels, 2 * channels, 3, second, 1),
                nn.Conv2d(2 * channels, 2 * channels, 3, (1, 2), 1),
                nn.Conv2d(2 * channels, 2 * channels, 3, (2, 1), 1),
            ]
        )
        self.score = nn.Conv2d(2 * channels, 1, 3, 1, 1)

    def forward(self, samples: Tensor) -> list[Tensor]:
        """Each layer's output; the last is the score."""
        levels = (power_spectrogram(samples, self.fft_size, self.fft_size // 4).log() + 10) / 4
        frequency = torch.linspace(-1, 1, levels.shape[-1], device=levels.device).expand_as(levels)
        hidden, outputs = torch.stack([levels, frequency], dim=-1).permute(0, 3, 1, 2), []
        for layer in self.layers:
            hidden = nn.functional.leaky_relu(layer(hidden), 0.2, inplace=True)
            outputs.append(hidden)
        return [*outputs, self.score(hidden)]
