"""Half-second crops of predicted frames, each with the recording that it should sound like."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dfsmn_tts.audio.io import Samples
from dfsmn_tts.audio.parameters import Frames, FrameSpec
from dfsmn_tts.audio.source_filter import LEAD, NOISE_FRAMES, Excitation, excite

CROP_FRAMES = 112
SETTLING_FRAMES = 12
"""At the start of a crop, the refiner lacks its context and the filters their ringing."""


class Crops(NamedTuple):
    frames: Tensor
    source: Excitation
    recorded: Tensor


class CropSampler:
    def __init__(self, pairs: Iterable[tuple[Frames, Samples]], spec: FrameSpec) -> None:
        """Joins the utterances end to end; their ends are silent, so a crop may span two."""
        frames, samples = [], [np.zeros(LEAD, np.float16)]  # the synthesizer's delay
        for predicted, recorded in pairs:
            count = min(len(predicted), len(recorded) // spec.hop)
            frames.append(predicted[:count])
            samples.append(recorded[: count * spec.hop].astype(np.float16))
        self.frames, self._samples, self._spec = (
            np.concatenate(frames),
            np.concatenate(samples),
            spec,
        )

    def draw(self, count: int, random: np.random.Generator, device: torch.device) -> Crops:
        hop, length = self._spec.hop, min(CROP_FRAMES, len(self.frames) // 2 * 2)
        starts = random.integers(len(self.frames) - length + 1, size=count)
        frames = np.stack([self.frames[start : start + length] for start in starts])
        noise_from = int(random.integers(NOISE_FRAMES))
        source, _ = excite(frames.reshape(count * length, -1), self._spec, noise_from)
        recorded = np.stack(
            [self._samples[start * hop : (start + length) * hop] for start in starts]
        )
        parts = (torch.from_numpy(part).view(count, length, -1).to(device) for part in source)
        return Crops(
            torch.from_numpy(frames).to(device),
            Excitation(*parts),
            torch.from_numpy(recorded).to(device, torch.float32),
        )
