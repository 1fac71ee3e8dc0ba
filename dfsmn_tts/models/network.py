"""What every sequence network offers, and the layers that they share."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class Network(nn.Module):
    """Maps [batch, steps, inputs] to [batch, steps, outputs], whole or piece by piece."""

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
        if not self.training or not self.p or input.device.type != "cpu":
            return super().forward(input)
        words = torch.empty((input.numel() + 7) // 8, dtype=torch.int64).random_(-(2**63), None)
        draws = words.view(torch.uint8)[: input.numel()].view(input.shape).to(input.dtype)
        dropped = round(256 * self.p)
        return input * draws.ge_(dropped).mul_(256 / (256 - dropped))


def dense_layers(sizes: Sequence[int], dropout: float) -> nn.Sequential:
    """A ReLU layer from each size to the next."""
    layers = nn.Sequential()
    for number in range(1, len(sizes)):
        layers += nn.Sequential(
            nn.Linear(sizes[number - 1], sizes[number]), nn.ReLU(inplace=True), Dropout(dropout)
        )
    return layers
