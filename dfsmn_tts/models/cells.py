"""Two LSTM variants that torch lacks. Each is called like a one-layer, batch-first `nn.LSTM`."""

from typing import Any

import torch
from torch import Tensor, nn

State = tuple[Tensor, Tensor]


class _Cell(nn.Module):
    def __init__(self, input_size: int, cells: int, gates: int) -> None:
        super().__init__()
        self.cells = cells
        self.input_weight = _uniform(cells, gates * cells, input_size)
        self.state_weight = _uniform(cells, gates * cells, cells)
        self.bias = _uniform(cells, gates * cells)


def _uniform(cells: int, *shape: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-(cells**-0.5), cells**-0.5))


class CoupledLSTM(_Cell):
    """The input gate is `1 - f`. The rows of the weights are for f, the candidate, and o."""

    def __init__(self, input_size: int, cells: int, batch_first: bool = True) -> None:
        super().__init__(input_size, cells, 3)

    def forward(self, inputs: Tensor, state: State) -> tuple[Tensor, State]:
        # 1 - σ(x) = σ(-x), so this is an ordinary LSTM with tied weights, and runs on its kernel.
        tied = [
            torch.cat([-w[: self.cells], w])
            for w in (self.input_weight, self.state_weight, self.bias)
        ]
        weights = [*tied, torch.zeros_like(tied[2])]
        outputs, h, c = torch.lstm(inputs, state, weights, True, 1, 0.0, self.training, False, True)
        return outputs, (h, c)


class PeepholeLSTM(_Cell):
    """The input and forget gates also see `c[t-1]`, and the output gate sees `c[t]`.

    The rows of the weights are for i, o, f and the candidate, as ONNX orders them.
    """

    def __init__(self, input_size: int, cells: int, batch_first: bool = True) -> None:
        super().__init__(input_size, cells, 4)
        self.peepholes = nn.Parameter(torch.zeros(3 * cells))

    def forward(self, inputs: Tensor, state: State) -> tuple[Tensor, State]:
        weights = (self.input_weight, self.state_weight, self.bias, self.peepholes)
        if torch.onnx.is_in_onnx_export():
            both_biases = torch.cat([self.bias, torch.zeros_like(self.bias)])
            stacked = (w.unsqueeze(0) for w in (*weights[:2], both_biases, self.peepholes))
            outputs, h, c = _OnnxLSTM.apply(inputs.transpose(0, 1), *stacked, *state, self.cells)
            return outputs.squeeze(1).transpose(0, 1), (h, c)
        (h, c), outputs = (part[0] for part in state), []
        peep_i, peep_o, peep_f = self.peepholes.chunk(3)
        recurrent = self.state_weight.T
        steps = nn.functional.linear(inputs, self.input_weight, self.bias).to(recurrent.dtype)
        with torch.autocast(inputs.device.type, enabled=False):  # casts cost more than they save
            for step in steps.unbind(1):
                i, o, f, candidate = torch.addmm(step, h, recurrent).chunk(4, dim=1)
                c = (
                    f.addcmul(peep_f, c).sigmoid() * c
                    + i.addcmul(peep_i, c).sigmoid() * candidate.tanh()
                )
                h = o.addcmul(peep_o, c).sigmoid() * c.tanh()
                outputs.append(h)
        return torch.stack(outputs, dim=1), (h[None], c[None])


class _OnnxLSTM(torch.autograd.Function):
    """Exports as ONNX's own LSTM, which has peepholes. Tracing needs only the shapes."""

    @staticmethod
    def forward(_: Any, inputs: Tensor, *rest: Any) -> tuple[Tensor, Tensor, Tensor]:
        h, c, _cells = rest[4:]
        return h.expand(len(inputs), -1, -1, -1).clone(), h.clone(), c.clone()

    @staticmethod
    def symbolic(
        graph: Any, inputs: Any, w: Any, r: Any, b: Any, p: Any, h: Any, c: Any, cells: int
    ) -> Any:
        no_lengths = graph.op("prim::Constant").setType(torch._C.OptionalType.ofTensor())
        return graph.op(
            "LSTM", inputs, w, r, b, no_lengths, h, c, p, hidden_size_i=cells, outputs=3
        )
