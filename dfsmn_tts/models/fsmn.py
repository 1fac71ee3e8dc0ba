"""The FSMN family, and the DNN that is left of it without a memory."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from dfsmn_tts.models.memory import MemoryBlock
from dfsmn_tts.models.network import Network, dense_layers, padding_mask

Orders = int | Sequence[int]
"""One order for all blocks, or one for each."""


class _Block(nn.Module):
    """Filters a signal through its memory, and joins the result with a direct path."""

    memory: MemoryBlock

    def split(self, hidden: Tensor, below: Tensor | None) -> tuple[Tensor, Tensor]:
        """What the memory reads, and the direct path."""
        raise NotImplementedError

    def join(self, direct: Tensor, filtered: Tensor) -> tuple[Tensor, Tensor | None]:
        """The next hidden layer, and what skips to the next block."""
        raise NotImplementedError

    def forward(
        self, hidden: Tensor, below: Tensor | None, mask: Tensor | None
    ) -> tuple[Tensor, Tensor | None]:
        signal, direct = self.split(hidden, below)
        return self.join(direct, self.memory(signal if mask is None else signal * mask))

    def initial_state(self) -> list[Tensor]:
        history = self.memory.initial_state()
        return [history, history.new_zeros(1, 0, self.memory.channels)]

    def stream(
        self, hidden: Tensor, below: Tensor | None, state: Sequence[Tensor], flush: int
    ) -> tuple[Tensor, Tensor | None, list[Tensor]]:
        history, waiting = state
        signal, direct = self.split(hidden, below)
        filtered, history = self.memory.stream(signal, history, flush)
        direct = torch.cat([waiting, direct], dim=1)  # it waits for the lookahead
        ready = filtered.shape[1]
        return *self.join(direct[:, :ready], filtered), [history, direct[:, ready:]]


class FSMNBlock(_Block):
    """`h' = ReLU(W h + W̃ memory(h) + b)`."""

    def __init__(self, memory: MemoryBlock, dropout: float) -> None:
        super().__init__()
        self.memory = memory
        self.layer = dense_layers([2 * memory.channels, memory.channels], dropout)

    def split(self, hidden: Tensor, below: Tensor | None) -> tuple[Tensor, Tensor]:
        return hidden, hidden

    def join(self, direct: Tensor, filtered: Tensor) -> tuple[Tensor, None]:
        return self.layer(torch.cat([direct, filtered], dim=-1)), None


class DFSMNBlock(_Block):
    """`p = V h + b`, `m = m_below + p + memory(p)`, `h' = ReLU(U m + d)`."""

    def __init__(
        self, hidden: int, memory: MemoryBlock, skip: bool, layer_norm: bool, dropout: float
    ) -> None:
        super().__init__()
        self.skip = skip
        self.project = nn.Linear(hidden, memory.channels)
        self.memory = memory
        self.norm = nn.LayerNorm(memory.channels) if layer_norm else nn.Identity()
        self.expand = dense_layers([memory.channels, hidden], dropout)

    def split(self, hidden: Tensor, below: Tensor | None) -> tuple[Tensor, Tensor]:
        projected = self.project(hidden)
        return projected, projected if below is None else projected + below

    def join(self, direct: Tensor, filtered: Tensor) -> tuple[Tensor, Tensor | None]:
        remembered = direct + filtered
        return self.expand(self.norm(remembered)), remembered if self.skip else None


class _Stack(Network):
    """An input layer, memory blocks, `plain_layers` ReLU layers and a linear output."""

    def __init__(
        self,
        input_size: int,
        output_size: int,
        hidden: int,
        blocks: Sequence[_Block],
        plain_layers: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.lookahead = sum(block.memory.lookahead for block in blocks)
        self.input = dense_layers([input_size, hidden], dropout)
        self.blocks: Sequence[_Block] = nn.ModuleList(blocks)  # type: ignore[assignment]
        self.plain = dense_layers([hidden] * (plain_layers + 1), dropout)
        self.output = nn.Linear(hidden, output_size)

    def forward(self, inputs: Tensor, lengths: Tensor | None = None) -> Tensor:
        hidden, below = self.input(inputs), None
        mask = None if lengths is None else padding_mask(inputs, lengths).to(hidden.dtype)
        for block in self.blocks:
            hidden, below = block(hidden, below, mask)
        return self.output(self.plain(hidden))

    def initial_state(self) -> list[Tensor]:
        return [part for block in self.blocks for part in block.initial_state()]

    def stream(
        self, inputs: Tensor, state: Sequence[Tensor], flush: int
    ) -> tuple[Tensor, list[Tensor]]:
        hidden, below = self.input(inputs), None
        new_state = []
        for number, block in enumerate(self.blocks):
            hidden, below, own = block.stream(
                hidden, below, state[2 * number : 2 * number + 2], flush
            )
            new_state += own
        return self.output(self.plain(hidden)), new_state


def _each(orders: Orders, blocks: int) -> Sequence[int]:
    each = [orders] * blocks if isinstance(orders, int) else orders
    if len(each) != blocks:
        raise ValueError(f"{len(each)} orders for {blocks} blocks")
    return each


class DNN(_Stack):
    def __init__(
        self,
        input_size: int,
        output_size: int,
        hidden: int = 512,
        layers: int = 6,
        dropout: float = 0.0,
    ) -> None:
        super().__init__(input_size, output_size, hidden, [], layers - 1, dropout)


class FSMN(_Stack):
    """The vectorised FSMN of Zhang et al. (2015), or with `scalar` the scalar one."""

    def __init__(
        self,
        input_size: int,
        output_size: int,
        hidden: int = 512,
        blocks: int = 3,
        lookback_order: int = 10,
        lookahead_order: Orders = 10,
        lookback_stride: int = 1,
        lookahead_stride: int = 1,
        plain_layers: int = 0,
        scalar: bool = False,
        dropout: float = 0.0,
    ) -> None:
        memories = (
            MemoryBlock(hidden, lookback_order, order, lookback_stride, lookahead_stride, scalar)
            for order in _each(lookahead_order, blocks)
        )
        layers = [FSMNBlock(memory, dropout) for memory in memories]
        super().__init__(input_size, output_size, hidden, layers, plain_layers, dropout)


class DFSMN(_Stack):
    """The Deep FSMN of Bi et al. (ICASSP 2018). Without `skip`, it is the compact FSMN.

    >>> DFSMN(80, 40)(torch.randn(2, 100, 80), lengths=torch.tensor([100, 60])).shape
    torch.Size([2, 100, 40])
    """

    def __init__(
        self,
        input_size: int,
        output_size: int,
        hidden: int = 512,
        projection: int = 128,
        blocks: int = 5,
        lookback_order: int = 8,
        lookahead_order: Orders = 8,
        lookback_stride: int = 1,
        lookahead_stride: int = 1,
        plain_layers: int = 0,
        skip: bool = True,
        layer_norm: bool = False,
        dropout: float = 0.0,
    ) -> None:
        memories = (
            MemoryBlock(projection, lookback_order, order, lookback_stride, lookahead_stride)
            for order in _each(lookahead_order, blocks)
        )
        layers = [DFSMNBlock(hidden, memory, skip, layer_norm, dropout) for memory in memories]
        super().__init__(input_size, output_size, hidden, layers, plain_layers, dropout)
