import numpy as np
import pytest
import torch

from dfsmn_tts.models.fsmn import DFSMN
from dfsmn_tts.onnx_session import open_session
from dfsmn_tts.training.acoustic.adaptation import read_weights
from dfsmn_tts.training.graphs import to_int8, to_onnx


def small_network():
    torch.manual_seed(0)
    return DFSMN(20, 6, hidden=48, projection=16, blocks=2, plain_layers=1).eval()


def quantised(network):
    """Its graph, and how far that is from torch on new inputs, in the outputs' deviations."""
    unseen, *seen = torch.randn(9, 1, 200, 20)
    graph = to_onnx(network, DFSMN.forward, {"inputs": (unseen, [1])}, ["outputs"])
    to_int8(graph, ({"inputs": each.numpy()} for each in seen))
    (outputs,) = open_session(graph.SerializeToString()).run(None, {"inputs": unseen.numpy()})
    expected = network(unseen).detach().numpy()
    return graph, np.sqrt(np.mean((outputs - expected) ** 2)) / expected.std(axis=1).mean()


def test_hidden_layers_become_standard_convolutions_and_the_output_stays_in_floats():
    graph, error = quantised(small_network())
    operators = [node.op_type for node in graph.graph.node]
    assert (operators.count("QLinearConv"), operators.count("MatMul")) == (6, 1)
    assert not {"Relu", "Constant"} & set(operators)
    assert not any(node.domain for node in graph.graph.node)
    assert error < 0.05


def test_every_weight_is_read_back():
    network = small_network()
    stored = read_weights(quantised(network)[0].SerializeToString())
    for name, weight in network.state_dict().items():
        torch.testing.assert_close(stored[name], weight, rtol=0, atol=weight.abs().max() / 127)


@pytest.mark.parametrize("size", [0, 1e-12])
def test_a_unit_whose_weights_have_decayed_keeps_its_bias(size):
    network = small_network()
    with torch.no_grad():
        network.input[0].weight[:8] *= size
        network.input[0].bias[:8] = 2
    assert quantised(network)[1] < 0.1


def test_a_layer_that_never_fires_gives_zeros():
    network = small_network()
    with torch.no_grad():
        network.blocks[0].expand[0].bias -= 100
    assert quantised(network)[1] < 0.05
