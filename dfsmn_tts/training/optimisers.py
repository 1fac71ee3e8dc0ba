"""The optimiser and the learning-rate schedule that every network trains with."""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import nn

_WARM_UP = 0.1  # of all steps


def adamw(parameters: Iterable[nn.Parameter], rate: float, decay: float) -> torch.optim.AdamW:
    """Biases and gains do not decay."""
    weights = list(parameters)
    groups: list[dict[str, Any]] = [
        {"params": [weight for weight in weights if weight.ndim > 1]},
        {"params": [weight for weight in weights if weight.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), weight_decay=decay, fused=True)


def one_cycle(optimiser: torch.optim.Optimizer, steps: int) -> torch.optim.lr_scheduler.LambdaLR:
    """A linear rise to the optimiser's rate, then a cosine fall to zero."""

    def factor(step: int) -> float:
        rise = (step + 1) / (_WARM_UP * steps)
        fall = max(0.0, step / steps - _WARM_UP) / (1 - _WARM_UP)
        return min(rise, (1 + math.cos(math.pi * fall)) / 2)

    return torch.optim.lr_scheduler.LambdaLR(optimiser, factor)


def has_fast_bf16(device_type: str) -> bool:
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device_type == "cpu" and torch.cpu._is_avx512_bf16_supported()
