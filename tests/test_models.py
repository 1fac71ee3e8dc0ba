import math

import pytest
import torch
from torch import nn

from dfsmn_tts.models import BLSTM, DFSMN, DNN, FSMN, LatencyControlledBLSTM, MemoryBlock, Recurrent
from dfsmn_tts.models.cells import CoupledLSTM, PeepholeLSTM
from dfsmn_tts.models.network import Dropout, ReLUDropout
from dfsmn_tts.models.recurrent import CELLS

NETWORKS = {
    "dnn": lambda: DNN(5, 3, 8, 3),
    "sfsmn": lambda: FSMN(5, 3, 8, 2, 3, 2, scalar=True),
    "vfsmn": lambda: FSMN(5, 3, 8, 2, 3, 2, 2, 2, plain_layers=1),
    "cfsmn": lambda: DFSMN(5, 3, 8, 4, 2, 2, 2, skip=False),
    "dfsmn": lambda: DFSMN(5, 3, 16, 4, 3, 2, 2, 2, 1, plain_layers=1, layer_norm=True),
    "causal": lambda: DFSMN(5, 3, 8, 4, 2, 3, 0),
    "uneven": lambda: DFSMN(5, 3, 16, 4, 3, 0, [2, 1, 0]),
    "blstm": lambda: BLSTM(5, 3, 8, 4, 2),
    "lc_blstm": lambda: LatencyControlledBLSTM(5, 3, 8, 4, 2, chunk=4, right_context=3),
    **{cell: lambda cell=cell: Recurrent(cell, 5, 3, 8, 4, 2) for cell in CELLS},
}


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.fixture(params=NETWORKS)
def network(request):
    return NETWORKS[request.param]().double().eval()


def memory_by_loop(block, x, n1, n2, s1, s2):
    taps, y = block.weight[:, 0, :, 0], torch.zeros_like(x)
    for t in range(len(x)):
        for i in range(n1 + 1):
            if t - s1 * i >= 0:
                y[t] += taps[:, n1 - i] * x[t - s1 * i]
        for j in range(1, n2 + 1):
            if t + s2 * j < len(x):
                y[t] += taps[:, n1 + j] * x[t + s2 * j]
    return y


@pytest.mark.parametrize("scalar", [False, True])
@pytest.mark.parametrize(
    "taps", [(3, 2, 1, 1), (2, 3, 2, 2), (3, 2, 2, 3), (4, 0, 2, 1), (0, 0, 1, 1), (20, 20, 2, 2)]
)
@pytest.mark.parametrize("training", [False, True])
def test_memory_block_equals_its_equation(taps, scalar, training):
    block, x = MemoryBlock(4, *taps, scalar=scalar).train(training), torch.randn(15, 4)
    torch.testing.assert_close(block(x[None])[0], memory_by_loop(block, x, *taps))


@pytest.mark.parametrize("skip", [False, True])
def test_deep_and_compact_fsmn_equal_their_equations(skip):
    model, x = DFSMN(5, 3, 8, 4, 3, 2, 1, 2, 3, skip=skip), torch.randn(12, 5)
    h, m = model.input[0](x).relu(), 0
    for block in model.blocks:
        p = block.project(h)
        m = m * skip + p + memory_by_loop(block.memory, p, 2, 1, 2, 3)
        h = block.expand[0](m).relu()
    torch.testing.assert_close(model(x[None])[0], model.output(h))


def test_plain_fsmn_equals_its_equation():
    model, x = FSMN(5, 3, 8, 2, 2, 1), torch.randn(12, 5)
    h = model.input[0](x).relu()
    for block in model.blocks:
        w, w_memory = block.layer[0].weight.chunk(2, dim=1)
        h = (
            h @ w.T + memory_by_loop(block.memory, h, 2, 1, 1, 1) @ w_memory.T + block.layer[0].bias
        ).relu()
    torch.testing.assert_close(model(x[None])[0], model.output(h))


@pytest.mark.parametrize("kind", [PeepholeLSTM, CoupledLSTM])
def test_lstm_variants_equal_their_equations(kind):
    cell, x = kind(5, 4), torch.randn(7, 5)
    for weight in cell.parameters():
        nn.init.normal_(weight)
    h, c, expected = torch.zeros(4), torch.zeros(4), []
    for step in x:
        gates = (cell.input_weight @ step + cell.state_weight @ h + cell.bias).split(4)
        if kind is CoupledLSTM:
            f, g, o = gates
            c = f.sigmoid() * c + (1 - f.sigmoid()) * g.tanh()
        else:
            (i, o, f, g), (peep_i, peep_o, peep_f) = gates, cell.peepholes.split(4)
            c = (f + peep_f * c).sigmoid() * c + (i + peep_i * c).sigmoid() * g.tanh()
            o = o + peep_o * c
        expected.append(h := o.sigmoid() * c.tanh())
    zero = torch.zeros(1, 1, 4)
    torch.testing.assert_close(cell(x[None], (zero, zero))[0][0], torch.stack(expected))


def test_blstm_equals_torchs_own():
    model, reference = BLSTM(5, 3, 8, 4, 2), nn.LSTM(8, 4, 2, batch_first=True, bidirectional=True)
    for name, weight in reference.named_parameters():
        kind, _, layer = name.removesuffix("_reverse").rpartition("_l")
        side = model.backwards if name.endswith("reverse") else model.forwards
        weight.data = getattr(side[int(layer)], f"{kind}_l0").data
    x = torch.randn(2, 9, 5)
    torch.testing.assert_close(model(x), model.output(reference(model.input(x))[0]))


def test_latency_controlled_blstm_equals_its_definition():
    model, x = NETWORKS["lc_blstm"](), torch.randn(1, 14, 5)
    states, outputs = [None, None], []
    for start in range(0, 14, 4):
        h = model.input(x[:, start : start + 7])
        for n, (forwards, backwards) in enumerate(
            zip(model.forwards, model.backwards, strict=True)
        ):
            past, states[n] = forwards(h, states[n])[0], forwards(h[:, :4], states[n])[1]
            h = torch.cat([past, backwards(h.flip(1))[0].flip(1)], dim=-1)
        outputs.append(model.output(h[:, :4]))
    torch.testing.assert_close(model(x), torch.cat(outputs, dim=1))


def test_padded_batch_equals_single_sentences(network):
    lengths, batch = torch.tensor([19, 6, 1, 12]), torch.randn(4, 19, 5).double()
    together = network(batch, lengths)
    for row, output, length in zip(batch, together, lengths, strict=True):
        torch.testing.assert_close(output[:length], network(row[None, :length])[0])


def test_output_depends_on_input_up_to_the_stated_lookahead_and_no_further(network):
    x = torch.randn(16, 24, 5).double().requires_grad_()
    reach = []
    for t in range(8):
        (gradient,) = torch.autograd.grad(network(x)[:, t].sum(), x)
        reach.append(int(gradient.abs().sum(dim=(0, 2)).nonzero().max()) - t)
    assert max(reach) == (23 if math.isinf(network.lookahead) else network.lookahead)


def test_dropout_keeps_the_mean_and_drops_its_share():
    dropped = Dropout(0.25)(torch.ones(301, 333))
    assert dropped.mean() == pytest.approx(1, abs=0.01)
    assert (dropped == 0).float().mean() == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_relu_with_dropout_is_the_one_and_then_the_other(dtype):
    units = torch.randn(3, 101, 333, dtype=dtype, requires_grad=True)
    upstream, results = torch.randn_like(units), []
    for layer in (ReLUDropout(0.5), torch.nn.Sequential(torch.nn.ReLU(), Dropout(0.5))):
        torch.manual_seed(0)
        outputs = layer(units)
        results.append((outputs, *torch.autograd.grad(outputs, units, upstream)))
    torch.testing.assert_close(*results, rtol=0, atol=0)
