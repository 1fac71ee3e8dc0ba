"""The Deep FSMN (Bi et al., ICASSP 2018)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from dfsmn_tts.models.memory import MemoryBlock
from dfsmn_tts.models.network import Network, dense_layers, padding_mask


class DFSMNBlock(nn.Module):
    """`p = V h + b`, `m = m_below + p + memory(p)`, `h' = ReLU(U m + d)`."""

    def __init__(self, hidden: int, memory: MemoryBlock, layer_norm: bool, dropout: float) -> None:
        super().__init__()
        self.project = nn.Linear(hidden, memory.channels)
        self.memory = memory
        self.norm = nn.LayerNorm(memory.channels) if layer_norm else nn.Identity()
        self.expand = dense_layers([memory.channels, hidden], dropout)

    def forward(
        self, hidden: Tensor, below: Tensor | None, mask: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        projected = self.project(hidden)
        if mask is not None:
            projected = projected * mask
        direct = projected if below is None else projected + below
        remembered = direct + self.memory(projected)
        return self.expand(self.norm(remembered)), remembered

    def initial_state(self) -> list[Tensor]:
        history = self.memory.initial_state()
        return [history, history[:, :0]]

    def stream(
        self, hidden: Tensor, below: Tensor | None, state: Sequence[Tensor], flush: int
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        history, waiting = state
        projected = self.project(hidden)
        filtered, history = self.memory.stream(projected, history, flush)
        # The direct path waits for the memory's lookahead.
        direct = torch.cat([waiting, projected if below is None else projected + below], dim=1)
        ready = filtered.shape[1]
        remembered = direct[:, :ready] + filtered
        return self.expand(self.norm(remembered)), remembered, [history, direct[:, ready:]]


class DFSMN(Network):
    """An input layer, `blocks` memory layers, `plain_layers` ReLU layers and a linear output.

    Without `skip` connections between the memories, this is the compact FSMN.
    """

    def __init__(
        self,
        input_size: int,
        output_size: int,
        hidden: int = 512,
        projection: int = 128,
        blocks: int = 5,
        lookback_order: int = 8,
        lookahead_order: int = 8,
        lookback_stride: int = 1,
        lookahead_stride: int = 1,
        plain_layers: int = 0,
        skip: bool = True,
        layer_norm: bool = False,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        taps = (lookback_order, lookahead_order, lookback_stride, lookahead_stride)
        self.skip = skip
        self.output_size = output_size
        self.lookahead = blocks * lookahead_order * lookahead_stride
        self.input = dense_layers([input_size, hidden], dropout)
        self.blocks: Sequence[DFSMNBlock] = nn.ModuleList(  # type: ignore[assignment]
            DFSMNBlock(hidden, MemoryBlock(projection, *taps), layer_norm, dropout)
            for _ in range(blocks)
        )
        self.plain = dense_layers([hidden] * (plain_layers + 1), dropout)
        self.output = nn.Linear(hidden, output_size)

    def forward(self, inputs: Tensor, lengths: Tensor | None = None) -> Tensor:
        hidden, below = self.input(inputs), None
        mask = None if lengths is None else padding_mask(inputs, lengths).to(hidden.dtype)
        for block in self.blocks:
            hidden, below = block(hidden, below if self.skip else None, mask)
        return self.output(self.plain(hidden))

    def initial_state(self) -> list[Tensor]:
        return [part for block in self.blocks for part in block.initial_state()]

    def stream(
        self, inputs: Tensor, state: Sequence[Tensor], flush: int
    ) -> tuple[Tensor, list[Tensor]]:
        hidden, below = self.input(inputs), None
        new_state = []
        for number, block in enumerate(self.blocks):
            own = state[2 * number : 2 * number + 2]
            hidden, below, own = block.stream(hidden, below if self.skip else None, own, flush)
            new_state += own
        return self.output(self.plain(hidden)), new_state
