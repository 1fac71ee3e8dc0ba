"""The recurrent baselines."""

import math

import torch
from torch import Tensor, nn

from dfsmn_tts.models.network import Dropout, Network, dense_layers


def reverse(inputs: Tensor, lengths: Tensor | None) -> Tensor:
    """Each sequence backwards, with its padding still at the end."""
    if lengths is None:
        return inputs.flip(1)
    steps = torch.arange(inputs.shape[1], device=inputs.device)
    order = (lengths.to(inputs.device)[:, None] - 1 - steps) % inputs.shape[1]
    return inputs.gather(1, order.unsqueeze(-1).expand_as(inputs))


class BLSTM(Network):
    """A ReLU layer, `layers` LSTM layers of `cells` in each direction, and a linear output."""

    lookahead = math.inf

    def __init__(
        self,
        input_size: int,
        output_size: int,
        hidden: int = 512,
        cells: int = 256,
        layers: int = 3,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        sizes = [hidden] + [2 * cells] * (layers - 1)
        self.output_size = output_size
        self.input = dense_layers([input_size, hidden], dropout)
        # One module for each direction: packed sequences would lose the CPU's fused kernel.
        self.forwards = nn.ModuleList(nn.LSTM(size, cells, batch_first=True) for size in sizes)
        self.backwards = nn.ModuleList(nn.LSTM(size, cells, batch_first=True) for size in sizes)
        self.dropout = Dropout(dropout)
        self.output = nn.Linear(2 * cells, output_size)

    def forward(self, inputs: Tensor, lengths: Tensor | None = None) -> Tensor:
        hidden = self.input(inputs)
        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            future = reverse(backwards(reverse(hidden, lengths))[0], lengths)
            hidden = self.dropout(torch.cat([forwards(hidden)[0], future], dim=-1))
        return self.output(hidden)
