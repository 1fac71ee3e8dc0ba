"""Several processes under `torchrun`: all share stage 4, and the first does the rest."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from torch import Tensor


def rank() -> int:
    return int(os.environ.get("RANK", 0)) if size() > 1 else 0


def size() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def size_on_this_node() -> int:
    return int(os.environ.get("LOCAL_WORLD_SIZE", size()))


@contextmanager
def process_group() -> Iterator[None]:
    if size() == 1:
        yield
        return
    import torch.distributed  # only now, since one process needs no torch before stage 4

    backend = "cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo"
    # The others wait while the first prepares the data.
    torch.distributed.init_process_group(backend, timeout=timedelta(days=2))
    try:
        yield
    finally:
        if torch.distributed.is_initialized():
            torch.distributed.destroy_process_group()


def decided_by_first(decision: bool = False) -> bool:
    """Waits for the first process, and returns its `decision` on all."""
    if size() == 1:
        return decision
    import torch.distributed

    shared = torch.tensor([int(decision)])
    torch.distributed.broadcast(shared, 0)
    return bool(shared)


def average_gradients(weights: Iterable[Tensor]) -> None:
    """Over the processes. torch's DDP cannot follow two players' losses through one pass."""
    if size() == 1:
        return
    import torch.distributed

    gradients = [weight.grad for weight in weights if weight.grad is not None]
    joined = torch.cat([gradient.flatten() for gradient in gradients]) / size()
    torch.distributed.all_reduce(joined)
    for gradient, mean in zip(gradients, joined.split([g.numel() for g in gradients]), strict=True):
        gradient.copy_(mean.view_as(gradient))
