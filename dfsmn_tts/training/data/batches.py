"""Examples as padded batches of tensors."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dfsmn_tts.text.positions import PositionLayout
from dfsmn_tts.training.data.examples import Example, Examples

_CACHED_MINUTES = 60
_LENGTH_JITTER = 0.1


class Batch(NamedTuple):
    features: Tensor  # [batch, phones, features]
    durations: Tensor  # [batch, phones, states]
    phones: Tensor  # [batch, frames]
    positions: Tensor  # [batch, frames, positions]
    frames: Tensor  # [batch, frames, parameters]
    is_speech: Tensor  # [batch, frames]
    phone_counts: Tensor
    frame_counts: Tensor

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(part.to(device) for part in self))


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


def by_length(lengths: NDArray, random: np.random.Generator | None) -> NDArray[np.intp]:
    """An order in which neighbours are about as long, and with `random`, not always the same."""
    jitter = random.uniform(1, 1 + _LENGTH_JITTER, len(lengths)) if random else 1
    return np.argsort(lengths * jitter, kind="stable")


class Batches:
    """Sentences of similar length go together. With a `seed`, each epoch draws its own batches."""

    def __init__(
        self,
        examples: Examples,
        split: str,
        size: int,
        frames_per_step: int,
        seed: int | None = None,
        share: tuple[int, int] = (0, 1),
    ) -> None:
        """`share` is this process's rank and the number of processes. Each gets as many batches."""
        self._rank, self._processes = share
        self._size, self._seed = size, seed
        self._layout, self._frames_per_step = examples.positions, frames_per_step
        self._numbers = np.array(examples.numbers(split))
        self._lengths = np.array([examples.records[n].length for n in self._numbers])
        self._read = lru_cache(len(examples.sample(split, _CACHED_MINUTES)))(examples.__getitem__)
        self.epoch = 0

    def __len__(self) -> int:
        return -(-len(self._numbers) // (self._size * self._processes))

    def __iter__(self) -> Iterator[Batch]:
        random = None if self._seed is None else np.random.default_rng([self._seed, self.epoch])
        numbers = self._numbers[by_length(self._lengths, random)]
        order = np.arange(-(-len(numbers) // self._size))
        if random:
            random.shuffle(order)
        for batch in np.resize(order, (len(self), self._processes))[:, self._rank]:
            chosen = numbers[batch * self._size : (batch + 1) * self._size].tolist()
            yield collate([self._read(n) for n in chosen], self._layout, self._frames_per_step)
