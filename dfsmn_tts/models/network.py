"""What every sequence network offers, and the layers that they share."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

_CACHED_UNITS = 2**16


class Network(nn.Module):
    """Maps [batch, steps, inputs] to [batch, steps, outputs], whole or piece by piece."""

    output: nn.Linear
    lookahead: float
    """No output depends on input more than this many steps later."""
    chunk: int | None = None
    """If set, `stream` reads overlapping windows of `lookahead + 1` steps, this far apart."""

    def forward(self, inputs: Tensor, lengths: Tensor | None = None) -> Tensor:
        """`lengths` [batch] gives the true length of each sequence in a padded batch."""
        raise NotImplementedError

    def initial_state(self) -> list[Tensor]:
        return []

    def stream(
        self, inputs: Tensor, state: Sequence[Tensor], flush: int
    ) -> tuple[Tensor, list[Tensor]]:
        """Reads the next steps of one sequence; returns the outputs now known, and the new state.

        `flush` is 1 for the last piece and 0 before it. Unless it is also the last, the first
        piece must be longer than `lookahead`.
        """
        return self(inputs), []


def padding_mask(inputs: Tensor, lengths: Tensor) -> Tensor:
    """[batch, steps, 1], true within each sequence."""
    steps = torch.arange(inputs.shape[1], device=inputs.device)
    return (steps < lengths.to(inputs.device)[:, None]).unsqueeze(-1)


class Dropout(nn.Dropout):
    """Draws one random byte for each unit. On a CPU, torch's own costs more than the layer."""

    def forward(self, input: Tensor) -> Tensor:
        if not self._draws_bytes(input):
            return super().forward(input)
        kept, gain = self._draw(input)
        return input * kept.to(input.dtype).mul_(gain)

    def _draws_bytes(self, units: Tensor) -> bool:
        return self.training and self.p > 0 and units.is_cpu

    def _draw(self, units: Tensor) -> tuple[Tensor, float]:
        """Which are kept, and the gain that makes up for the rest."""
        words = torch.empty((units.numel() + 7) // 8, dtype=torch.int64).random_(-(2**63), None)
        draws, dropped = words.view(torch.uint8)[: units.numel()], round(256 * self.p)
        return draws.ge_(dropped).view(units.shape), 256 / (256 - dropped)


class ReLUDropout(Dropout):
    """A ReLU and then dropout. Its output shows which units passed both, so no mask is stored."""

    def forward(self, input: Tensor) -> Tensor:
        if not self._draws_bytes(input):
            return super().forward(input.relu_())
        return _KeptAndPositive.apply(input, *self._draw(input))


class _KeptAndPositive(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, units: Tensor, kept: Tensor, gain: float) -> Tensor:
        outputs = units.new_empty(units.shape)
        pieces = (whole.flatten().split(_CACHED_UNITS) for whole in (units, kept, outputs))
        for piece, mask, output in zip(*pieces, strict=True):
            output.copy_(mask).mul_(gain).mul_(piece).relu_()
        context.gain = gain
        context.save_for_backward(outputs)
        return outputs

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        passed = torch.ops.aten.threshold_backward(gradient, *context.saved_tensors, 0)
        return passed.mul_(context.gain), None, None


def dense_layers(sizes: Sequence[int], dropout: float) -> nn.Sequential:
    """A ReLU layer from each size to the next. Saved weights number them 0, 3, 6 and so on."""
    layers = nn.Sequential()
    for number, (inputs, outputs) in enumerate(pairwise(sizes)):
        layers.add_module(str(3 * number), nn.Linear(inputs, outputs))
        layers.add_module(str(3 * number + 1), ReLUDropout(dropout))
    return layers
