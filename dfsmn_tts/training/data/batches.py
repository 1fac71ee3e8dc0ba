"""Examples as padded batches of tensors."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dfsmn_tts.text.positions import PositionLayout
from dfsmn_tts.training.data.examples import Example, Examples
from dfsmn_tts.training.data.loading import Kept, loader
from dfsmn_tts.training.data.schedule import Schedule

_CACHED_MINUTES = 60


class Batch(NamedTuple):
    features: Tensor  # [batch, phones, features]
    durations: Tensor  # [batch, phones, states]
    phones: Tensor  # [batch, frames]
    positions: Tensor  # [batch, frames, positions]
    frames: Tensor  # [batch, frames, parameters]
    is_speech: Tensor  # [batch, frames]
    phone_counts: Tensor
    frame_counts: Tensor

    def to(self, device: torch.device) -> Batch:
        return Batch(*(part.to(device, non_blocking=True) for part in self))


def collate(examples: Sequence[Example], layout: PositionLayout, frames_per_step: int) -> Batch:
    """Pads to few different shapes, since the CPU's kernels are compiled for each."""
    places = [layout.encode(example.durations, frames_per_step) for example in examples]
    phones, frames = 4, 16 * frames_per_step
    return Batch(
        features=pad([example.features for example in examples], phones),
        durations=pad([example.durations for example in examples], phones),
        phones=pad([phone for phone, _ in places], frames),
        positions=pad([position for _, position in places], frames),
        frames=pad([example.frames for example in examples], frames),
        is_speech=pad([example.is_speech for example in examples], frames),
        phone_counts=torch.tensor([len(example.features) for example in examples]),
        frame_counts=torch.tensor([len(example.frames) for example in examples]),
    )


def pad(arrays: Sequence[NDArray], multiple: int) -> Tensor:
    length = -(-max(map(len, arrays)) // multiple) * multiple
    padded = np.zeros((len(arrays), length, *arrays[0].shape[1:]), arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return torch.from_numpy(padded)


class Batches:
    """Each has as much audio as `size` sentences of the usual length."""

    def __init__(
        self,
        examples: Examples,
        split: str,
        size: int,
        frames_per_step: int,
        seed: int | None = None,
        share: tuple[int, int] = (0, 1),
    ) -> None:
        self._layout, self._frames_per_step = examples.positions, frames_per_step
        numbers = examples.numbers(split)
        lengths = [examples.records[number].length for number in numbers]
        self.schedule = Schedule(numbers, lengths, size * sum(lengths) / len(lengths), seed, share)
        self._read = Kept(examples.__getitem__, len(examples.sample(split, _CACHED_MINUTES)))

    def of_epoch(self, number: int, first: int = 0, workers: int = 0) -> Iterable[Batch]:
        return loader(self._batch, self.schedule.epoch(number)[first:], workers)

    def _batch(self, numbers: list[int]) -> Batch:
        return collate(list(map(self._read, numbers)), self._layout, self._frames_per_step)
