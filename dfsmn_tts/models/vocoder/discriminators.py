"""Tell recordings from synthesized speech by their spectrograms.

Each returns its layers' outputs, the last of which is the score.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

_FLOOR = 3e-9  # in power; a little over the noise of 16 bits
_LEAK = 0.2


def power(spectra: Tensor) -> Tensor:
    """Twice as fast as `abs() ** 2`, with its gradient."""
    real, imaginary = torch.view_as_real(spectra).unbind(-1)
    return real * real + imaginary * imaginary


class Spectra(nn.Module):
    """[batch, samples] → complex [batch, frames, bins], whose power is white noise's variance.

    Not torchaudio's, whose usual build cannot be imported beside a torch without CUDA.
    """

    window: Tensor

    def __init__(self, window: int, hop: int) -> None:
        super().__init__()
        self._hop, hann = hop, torch.hann_window(window)
        self.register_buffer("window", hann / hann.norm(), persistent=False)

    def forward(self, waveform: Tensor) -> Tensor:
        size, window = len(self.window), self.window
        return torch.stft(waveform, size, self._hop, None, window, False, return_complex=True).mT


def _levels(spectra: Tensor) -> Tensor:
    return ((power(spectra) + _FLOOR).log() + 12) / 3


class PatchDiscriminator(nn.Module):
    """Judges the texture of small patches, and learns where in the spectrum each is."""

    def __init__(self, window: int, patch: tuple[int, int], channels: int = 32) -> None:
        """`patch` is in frames and bins."""
        super().__init__()
        self.spectra = Spectra(window, window // 4)
        frames, bins = patch
        self.patches = nn.Conv2d(1, channels, patch, (frames // 2, bins // 2))
        places = (window // 2 + 1 - bins) // (bins // 2) + 1
        self.place = nn.Parameter(torch.zeros(1, channels, 1, places))
        along_longer_axis = (2, 1) if frames > bins else (1, 2)
        self.layers = nn.ModuleList(
            nn.Conv2d(channels, channels, 3, stride, 1) for stride in (along_longer_axis, 2)
        )
        self.score = nn.Conv2d(channels, 1, 3, 1, 1)
        nn.utils.convert_conv2d_weight_memory_format(self, torch.channels_last)

    def forward(self, samples: Tensor) -> list[Tensor]:
        image = _levels(self.spectra(samples))[:, None]
        hidden = self.patches(image.contiguous(memory_format=torch.channels_last)) + self.place
        outputs = [functional.leaky_relu(hidden, _LEAK)]
        for layer in self.layers:
            outputs.append(functional.leaky_relu(layer(outputs[-1]), _LEAK))
        return [*outputs, self.score(outputs[-1])]


class SpectrumDiscriminator(nn.Module):
    """Judges whole spectra, a few frames at a time. It sees the formants that patches cannot."""

    def __init__(self, window: int, hop: int, frames: int, channels: int = 128) -> None:
        super().__init__()
        self.spectra = Spectra(window, hop)
        self.reaches = [(frames, frames // 2), (3, 1), (4, 2)]  # each layer's length and stride
        sizes = [window // 2 + 1, channels, channels]
        self.layers = nn.ModuleList(
            nn.Linear(length * size, channels)
            for (length, _), size in zip(self.reaches, sizes, strict=True)
        )
        self.score = nn.Linear(channels, 1)

    def forward(self, samples: Tensor) -> list[Tensor]:
        hidden, outputs = _levels(self.spectra(samples)), []
        for layer, (length, stride) in zip(self.layers, self.reaches, strict=True):
            stacked = hidden.unfold(1, length, stride).flatten(2)  # faster than Conv1d on a CPU
            hidden = functional.leaky_relu(layer(stacked), _LEAK)
            outputs.append(hidden)
        return [*outputs, self.score(hidden)]
