"""Which sentences make each batch. Batches hold about as much audio, so memory stays level."""

from collections.abc import Iterator, Sequence
from itertools import chain, count

import numpy as np

_LENGTH_JITTER = 0.1


class Schedule:
    """Sentences of similar length go together. With a `seed`, each epoch draws its own batches."""

    def __init__(
        self,
        numbers: Sequence[int],
        lengths: Sequence[float],
        batch_length: float,
        seed: int | None = None,
        share: tuple[int, int] = (0, 1),
    ) -> None:
        """`share` is this process's rank and the number of processes. Each gets as many batches."""
        self._numbers, self._lengths, self._seed = np.array(numbers), np.array(lengths), seed
        self._rank, self._processes = share
        self._firsts = [0]  # in order of length, and the same in every epoch
        for place, length in enumerate(sorted(lengths)):
            if (held := place - self._firsts[-1]) and (held + 0.5) * length > batch_length:
                self._firsts.append(place)

    def __len__(self) -> int:
        return -(-len(self._firsts) // self._processes)

    def epoch(self, number: int) -> list[list[int]]:
        lengths, order = self._lengths, np.arange(len(self._firsts))
        if self._seed is not None:
            random = np.random.default_rng([self._seed, number])
            lengths = lengths * random.uniform(1, 1 + _LENGTH_JITTER, len(lengths))
            random.shuffle(order)
        batches = np.split(self._numbers[np.argsort(lengths, kind="stable")], self._firsts[1:])
        own = np.resize(order, (len(self), self._processes))[:, self._rank]
        return [batches[place].tolist() for place in own]

    def without_end(self) -> Iterator[list[int]]:
        return chain.from_iterable(map(self.epoch, count()))
