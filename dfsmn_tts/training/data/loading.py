"""Makes batches ahead of a training loop, in other processes where it would wait for them."""

import multiprocessing
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch.utils.data import DataLoader, Dataset, get_worker_info

_MOST_WORKERS = 8


def worker_count(setting: int | None, device_type: str, cores: int) -> int:
    """On a processor, the networks make better use of every core."""
    if setting is not None:
        return setting
    return 0 if device_type == "cpu" else min(cores - 1, _MOST_WORKERS)


def loader[Plan, Made](
    make: Callable[[Plan], Made], plans: Iterable[Plan], workers: int
) -> Iterable[Made]:
    """`map`, with the same results however many `workers` there are."""
    # Or each worker would import torch anew, in every epoch.
    multiprocessing.set_forkserver_preload([__name__])
    return DataLoader(
        _Maker(make),
        batch_size=None,
        sampler=plans,
        collate_fn=_as_it_is,
        num_workers=workers,
        pin_memory=workers > 0 and torch.cuda.is_available(),
        generator=torch.Generator(),  # or it would draw from the loop's random numbers
    )


class _Maker(Dataset):
    def __init__(self, make: Callable[[Any], Any]) -> None:
        self._make = make

    def __getitem__(self, plan: Any) -> Any:
        return self._make(plan)


def _as_it_is[Made](made: Made) -> Made:
    return made


class Kept[Made]:
    """Keeps the first results of `read`. In epochs, the latest would be the last to come again."""

    def __init__(self, read: Callable[[int], Made], most: int) -> None:
        self._read, self._most, self._kept = read, most, dict[int, Made]()

    def __call__(self, number: int) -> Made:
        if number in self._kept:
            return self._kept[number]
        result = self._read(number)
        if len(self._kept) < self._most and not get_worker_info():  # each would hold a copy
            self._kept[number] = result
        return result
