"""Muon (Jordan et al., 2024), for processors: momentum, with each matrix's update orthogonalised.

It learns about three times as fast as AdamW here. torch's own works in bfloat16, which most
processors only emulate, and on whole matrices, which costs more than the rest of a step.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.93
_STRIP_ROWS = 136  # wider matrices are orthogonalised in strips
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
_ITERATIONS = 5
_ADAM_RMS = 0.2  # of a typical update, so that the two share a learning rate


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[nn.Parameter], rate: float, decay: float) -> None:
        super().__init__(matrices, {"lr": rate, "weight_decay": decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            alike = defaultdict(list)
            for weight in group["params"]:
                for strip, update in self._strips(weight):
                    alike[update.shape].append((strip, update))
            for (_, columns), pairs in alike.items():
                strips, updates = zip(*pairs, strict=True)
                rate = group["lr"] * _ADAM_RMS * columns**0.5
                for strip, update in zip(strips, orthogonalise(torch.stack(updates)), strict=True):
                    strip.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=rate)

    def _strips(self, weight: Tensor) -> Iterable[tuple[Tensor, Tensor]]:
        """Views of the weight that are wider than they are high, each with its Nesterov step."""
        if weight.grad is None:
            return ()
        state = self.state[weight]
        if not state:
            state["momentum"] = torch.zeros_like(weight)
        update = weight.grad.lerp(state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM)
        if weight.shape[0] > weight.shape[1]:
            weight, update = weight.T, update.T
        count = -(-len(weight) // _STRIP_ROWS)
        return zip(weight.tensor_split(count), update.tensor_split(count), strict=True)


def orthogonalise(matrices: Tensor) -> Tensor:
    """Brings the singular values of [count, rows, columns] near 1. It iterates on `X Xᵀ` alone."""
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-9)
    gram = matrices @ matrices.mT
    factors = []
    for iteration in range(_ITERATIONS):
        factors.append(torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic))
        factors[-1].diagonal(dim1=1, dim2=2).add_(linear)
        if iteration + 1 < _ITERATIONS:
            gram = factors[-1] @ gram @ factors[-1]
    return reduce(lambda product, factor: factor @ product, factors) @ matrices
