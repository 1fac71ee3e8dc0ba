"""The recurrent baselines: a ReLU layer, recurrent layers, and a linear output."""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from dfsmn_tts.models.cells import CoupledLSTM, PeepholeLSTM
from dfsmn_tts.models.network import Dropout, Network, dense_layers

CELLS: dict[str, Callable[..., nn.Module]] = {
    "rnn": nn.RNN,
    "gru": nn.GRU,
    "lstm": nn.LSTM,
    "lstm_peephole": PeepholeLSTM,
    "lstm_coupled": CoupledLSTM,
}


def _filled_out(batch: Tensor) -> Tensor:
    """On a GPU, to a multiple of eight: only such batches get cuDNN's five times faster kernels."""
    spare = -len(batch) % 8
    if not (batch.is_cuda and spare):
        return batch
    return torch.cat([batch, batch[:1].expand(spare, *batch.shape[1:])])


class Recurrent(Network):
    """Runs forwards only, with one of `CELLS`."""

    lookahead = 0

    def __init__(
        self,
        cell: str,
        input_size: int,
        output_size: int,
        hidden: int = 512,
        cells: int = 256,
        layers: int = 3,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        self._parts = 2 if cell.startswith("lstm") else 1  # of each layer's state
        self.input = dense_layers([input_size, hidden], dropout)
        sizes = [hidden] + [cells] * (layers - 1)
        self.layers = nn.ModuleList(CELLS[cell](size, cells, batch_first=True) for size in sizes)
        self.dropout = Dropout(dropout)
        self.output = nn.Linear(cells, output_size)

    def forward(self, inputs: Tensor, lengths: Tensor | None = None) -> Tensor:
        filled = _filled_out(inputs)
        state = [part.expand(-1, len(filled), -1).contiguous() for part in self.initial_state()]
        outputs = self.stream(filled, state, 1)[0]
        return outputs if filled is inputs else outputs[: len(inputs)]

    def initial_state(self) -> list[Tensor]:
        weight = self.output.weight
        return [
            weight.new_zeros(1, 1, weight.shape[1]) for _ in range(self._parts * len(self.layers))
        ]

    def stream(
        self, inputs: Tensor, state: Sequence[Tensor], flush: int
    ) -> tuple[Tensor, list[Tensor]]:
        hidden, new_state = self.input(inputs), list[Tensor]()
        for number, layer in enumerate(self.layers):
            own = tuple(state[self._parts * number : self._parts * (number + 1)])
            hidden, reached = layer(hidden, own if self._parts > 1 else own[0])
            new_state += reached if self._parts > 1 else [reached]
            hidden = self.dropout(hidden)
        return self.output(hidden), new_state


def reverse(inputs: Tensor, lengths: Tensor | None) -> Tensor:
    """Each sequence backwards, with its padding still at the end."""
    if lengths is None:
        return inputs.flip(1)
    steps = torch.arange(inputs.shape[1], device=inputs.device)
    order = (lengths.to(inputs.device)[:, None] - 1 - steps) % inputs.shape[1]
    return inputs.gather(1, order.unsqueeze(-1).expand_as(inputs))


class BLSTM(Network):
    """`layers` LSTM layers of `cells` in each direction. It waits for the whole sequence."""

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
        self.cells = cells
        self.input = dense_layers([input_size, hidden], dropout)
        # One module for each direction: packed sequences would lose the CPU's fused kernel.
        self.forwards = nn.ModuleList(nn.LSTM(size, cells, batch_first=True) for size in sizes)
        self.backwards = nn.ModuleList(nn.LSTM(size, cells, batch_first=True) for size in sizes)
        self.dropout = Dropout(dropout)
        self.output = nn.Linear(2 * cells, output_size)

    def forward(self, inputs: Tensor, lengths: Tensor | None = None) -> Tensor:
        if not inputs.is_cuda:
            return self._run(inputs, lengths)
        lengths = None if lengths is None else _filled_out(lengths.to(inputs.device))
        return self._run(_filled_out(inputs), lengths)[: len(inputs)]

    def _run(self, inputs: Tensor, lengths: Tensor | None) -> Tensor:
        hidden = self.input(inputs)
        for number, forwards in enumerate(self.forwards):
            hidden = self._join(number, forwards(hidden)[0], hidden, lengths)
        return self.output(hidden)

    def _join(self, layer: int, past: Tensor, hidden: Tensor, lengths: Tensor | None) -> Tensor:
        future = reverse(self.backwards[layer](reverse(hidden, lengths))[0], lengths)
        return self.dropout(torch.cat([past, future[:, : past.shape[1]]], dim=-1))


class LatencyControlledBLSTM(BLSTM):
    """A BLSTM over windows of `chunk` steps and `right_context` more.

    The forward state is carried from the end of the chunk. The backward state starts at zero.
    The right context only feeds the layer above, so the last layer leaves it out going forwards.
    """

    chunk: int

    def __init__(
        self,
        input_size: int,
        output_size: int,
        hidden: int = 512,
        cells: int = 256,
        layers: int = 3,
        chunk: int = 40,
        right_context: int = 20,
        dropout: float = 0.0,
    ) -> None:
        if chunk < 1:
            raise ValueError("chunk must be at least 1")
        super().__init__(input_size, output_size, hidden, cells, layers, dropout)
        self.chunk, self.lookahead = chunk, chunk - 1 + right_context
        self.window = chunk + right_context

    def _run(self, inputs: Tensor, lengths: Tensor | None) -> Tensor:
        (batch, steps, _), chunk = inputs.shape, self.chunk
        starts = torch.arange(0, steps, chunk, device=inputs.device)
        lengths = starts.new_full((batch,), steps) if lengths is None else lengths.to(starts.device)
        filled = (lengths[:, None] - starts).clamp(1, self.window).flatten()
        padded = nn.functional.pad(self.input(inputs), (0, 0, 0, self.window - 1))
        hidden = padded.unfold(1, self.window, chunk).mT  # [batch, windows, steps, units]
        for number, forwards in enumerate(self.forwards):
            kept = chunk if forwards is self.forwards[-1] else self.window
            past = self._past(forwards, hidden[:, :, :kept]).flatten(0, 1)
            hidden = self._join(number, past, hidden.flatten(0, 1), filled).unflatten(
                0, (batch, -1)
            )
        return self.output(hidden.flatten(1, 2)[:, :steps])

    def _past(self, layer: nn.Module, windows: Tensor) -> Tensor:
        """Only the chunks have to go in turn, and only to give each right context its state."""
        if windows.shape[2] == self.chunk:
            return layer(windows.flatten(1, 2))[0].unflatten(1, (-1, self.chunk))
        state, chunks, ends = None, [], []
        for part in windows[:, :, : self.chunk].unbind(1):
            outputs, state = layer(part, state)
            chunks.append(outputs)
            ends.append(state)
        state = tuple(torch.stack(side, dim=2).flatten(1, 2) for side in zip(*ends, strict=True))
        contexts = layer(windows[:, :, self.chunk :].flatten(0, 1), state)[0]
        return torch.cat([torch.stack(chunks, dim=1), contexts.unflatten(0, (len(windows), -1))], 2)

    def initial_state(self) -> list[Tensor]:
        return [
            self.output.weight.new_zeros(1, 1, self.cells) for _ in range(2 * len(self.forwards))
        ]

    def stream(
        self, inputs: Tensor, state: Sequence[Tensor], flush: int
    ) -> tuple[Tensor, list[Tensor]]:
        """Reads one window, or what the sequence has left of it, and returns its chunk."""
        hidden, new_state = self.input(inputs), []
        for number, forwards in enumerate(self.forwards):
            past, reached = forwards(
                hidden[:, : self.chunk], tuple(state[2 * number : 2 * number + 2])
            )
            new_state += reached
            if self.window > self.chunk and forwards is not self.forwards[-1]:
                # One spare step, since the last window may have no right context to run on.
                context = torch.cat([hidden[:, self.chunk :], hidden[:, :1]], dim=1)
                past = torch.cat([past, forwards(context, reached)[0][:, :-1]], dim=1)
            hidden = self._join(number, past, hidden, None)
        return self.output(hidden), new_state
