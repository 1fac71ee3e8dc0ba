"""Examples as padded batches of tensors."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dfsmn_tts.text.positions import frame_positions
from dfsmn_tts.training.examples import Examples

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
        self._examples, self._size, self._seed = examples, size, seed
        self._frames_per_step = frames_per_step
        self._numbers = np.array(examples.numbers(split))
        self._lengths = np.array([examples.rows[n]["length"] for n in self._numbers])
        self._arrays = lru_cache(len(examples.sample(split, _CACHED_MINUTES)))(self._read)
        self.epoch = 0

    def __len__(self) -> int:
        return -(-len(self._numbers) // (self._size * self._processes))

    def __iter__(self) -> Iterator[Batch]:
        lengths, order = self._lengths, np.arange(-(-len(self._numbers) // self._size))
        if self._seed is not None:
            random = np.random.default_rng([self._seed, self.epoch])
            lengths = lengths * random.uniform(1, 1 + _LENGTH_JITTER, len(lengths))
            random.shuffle(order)
        numbers = self._numbers[np.argsort(lengths, kind="stable")]
        for batch in np.resize(order, (len(self), self._processes))[:, self._rank]:
            yield self.collate(numbers[batch * self._size : (batch + 1) * self._size].tolist())

    def collate(self, numbers: Sequence[int]) -> Batch:
        columns = list(zip(*map(self._arrays, numbers), strict=True))
        # Few different shapes, since the CPU's kernels are compiled for each.
        multiples = (4, 4, *[16 * self._frames_per_step] * 4)
        padded = [_pad(*pair) for pair in zip(columns, multiples, strict=True)]
        counts = [torch.tensor([len(array) for array in columns[n]]) for n in (0, 4)]
        return Batch(*padded, *counts)

    def _read(self, number: int) -> tuple[NDArray, ...]:
        example = self._examples[number]
        phones, positions = frame_positions(example.durations, self._frames_per_step)
        return (
            example.features,
            example.durations,
            phones,
            positions,
            example.frames,
            example.is_speech,
        )


def _pad(arrays: Sequence[NDArray], multiple: int) -> Tensor:
    length = -(-max(map(len, arrays)) // multiple) * multiple
    padded = np.zeros((len(arrays), length, *arrays[0].shape[1:]), arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return torch.from_numpy(padded)
