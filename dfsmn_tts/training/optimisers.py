"""The optimisers and the learning-rate schedule that every network trains with."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import torch
from torch import nn
from torch.optim import lr_scheduler

from dfsmn_tts.training.muon import Muon

_WARM_UP = 0.1  # of all steps
_SMALLEST_MATRIX = 9


def adamw(parameters: Iterable[nn.Parameter], rate: float, decay: float) -> torch.optim.AdamW:
    """Biases and gains do not decay."""
    weights = list(parameters)
    groups: list[dict[str, Any]] = [
        {"params": [weight for weight in weights if weight.ndim > 1]},
        {"params": [weight for weight in weights if weight.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), weight_decay=decay, fused=True)


def muon_and_adamw(model: nn.Module, rate: float, decay: float) -> list[torch.optim.Optimizer]:
    """Muon for the matrices, and AdamW for the rest."""

    def is_matrix(weight: nn.Parameter) -> bool:
        return weight.ndim == 2 and min(weight.shape) >= _SMALLEST_MATRIX

    matrices = [weight for weight in model.parameters() if is_matrix(weight)]
    others = adamw((weight for weight in model.parameters() if not is_matrix(weight)), rate, decay)
    return [others, Muon(matrices, rate, decay)] if matrices else [others]


class Joined(torch.optim.Optimizer):
    """Optimisers of different weights as one, which Lightning can then step and scale."""

    def __init__(self, parts: Sequence[torch.optim.Optimizer]) -> None:
        super().__init__([group for part in parts for group in part.param_groups], {})
        self._parts = parts

    def step(self, closure: Any = None) -> Any:
        loss, groups = closure() if closure else None, iter(self.param_groups)
        for part in self._parts:  # loading a checkpoint replaces the state and the groups
            part.state, part.param_groups = self.state, list(islice(groups, len(part.param_groups)))
            part.step()
        return loss


def one_cycle(
    optimiser: torch.optim.Optimizer, steps: int, warm_up: float = _WARM_UP
) -> lr_scheduler.LRScheduler:
    """A linear rise to the optimiser's rate, then a cosine fall to zero."""
    rising = max(1, round(warm_up * steps))
    rise = lr_scheduler.LinearLR(optimiser, 1 / rising, total_iters=rising)
    fall = lr_scheduler.CosineAnnealingLR(optimiser, max(1, steps - rising))
    return lr_scheduler.SequentialLR(optimiser, [rise, fall], [rising])


def has_fast_bf16(device_type: str) -> bool:
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device_type == "cpu" and torch.cpu._is_avx512_bf16_supported()
