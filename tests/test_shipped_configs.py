from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
import torch

from dfsmn_tts.errors import ConfigError
from dfsmn_tts.runtime.acoustics import Acoustics
from dfsmn_tts.text.positions import PositionLayout
from dfsmn_tts.training.acoustic.export import check_acoustics, export_acoustics
from dfsmn_tts.training.acoustic.prediction import decoder_inputs, predict
from dfsmn_tts.training.config import load_config
from dfsmn_tts.training.data.examples import Example
from dfsmn_tts.training.networks import build_model, check_model
from dfsmn_tts.training.optimisers import has_fast_bf16

CONF = Path(__file__).parent.parent / "conf"
MODELS = sorted({path.stem for path in CONF.glob("model/*.yaml")} - {"base", "paper"})
PAPER_MIB = {"blstm": 295} | {
    f"dfsmn_{name}": size
    for name, size in zip("abcdefghi", (62, 62, 63, 63, 87, 119, 119, 120, 122), strict=True)
}


def example(phones):
    random = np.random.default_rng(phones)
    durations = random.integers(1, 12, (phones, 3))
    frames = np.zeros((durations.sum(), 9), np.float32)
    return Example("", "", random.random((phones, 6), np.float32), durations, None, frames)


@pytest.mark.parametrize(
    "overrides",
    [f"model={name}" for name in MODELS]
    + ["model=lc_blstm lookahead_ms=0", "model=dfsmn_e lookahead_ms=50"],
)
def test_every_model_learns_exports_and_streams(overrides):
    torch.manual_seed(0)
    model = build_model(load_config([*overrides.split(), "model.width=0.02"]), 6, 3, 9)
    long, short = example(33), example(1)
    optimiser, losses = torch.optim.Adam(model.decoder.parameters(), 0.003), []
    for _ in range(10):
        with torch.autocast("cpu", torch.bfloat16, has_fast_bf16("cpu")):
            frames = model.decode(**decoder_inputs(model, example(5))[0])
        losses.append((frames - 1).abs().mean())
        optimiser.zero_grad()
        losses[-1].backward()
        optimiser.step()
    assert losses[-1] < 0.98 * losses[0]
    assert all(weight.grad is not None for weight in model.decoder.parameters())

    acoustics = Acoustics(*export_acoustics(model.eval(), [long], int8=False), PositionLayout(3))
    for utterance in (long, short):
        encoding, _ = acoustics.encode(utterance.features)
        pieces = list(acoustics.decode(encoding, utterance.durations, cycle([1, 7, 40])))
        np.testing.assert_allclose(np.concatenate(pieces), predict(model, utterance)[0], atol=2e-3)
        if utterance is long and model.decoder.lookahead < 500:
            assert len(pieces) > 1


@pytest.mark.parametrize("name", ["blstm", "lc_blstm", "lstm_peephole", "sfsmn"])
def test_int8_export_stays_near_torch(name):
    torch.manual_seed(0)
    model = build_model(load_config([f"model={name}", "model.width=0.02"]), 6, 3, 9).eval()
    graphs, decoder = export_acoustics(model, [example(30)], int8=True)
    assert b"QuantizeLinear" in graphs["decoder"]
    check_acoustics(model, graphs, decoder, [example(12)], int8=True)


@pytest.mark.parametrize(("name", "mib"), PAPER_MIB.items())
def test_full_width_sizes_are_the_papers(name, mib):
    config = load_config([f"model={name}", "model.width=1"])
    with torch.device("meta"):
        model = build_model(config, 754 - 8, 1, 75)  # 8 of the inputs are positions
    assert 4 * model.acoustic_size() / 2**20 == pytest.approx(mib, abs=1.1)


@pytest.mark.parametrize("name", ["default", "dfsmn_e", "vfsmn", "lc_blstm"])
@pytest.mark.parametrize("ms", [0, 50, 100, 200, 600])
def test_lookahead_in_milliseconds(name, ms):
    model = build_model(
        load_config([f"model={name}", "model.width=0.01", f"lookahead_ms={ms}"]), 6, 3, 9
    )
    assert 5 * model.frames_per_step * model.decoder.lookahead == ms


@pytest.mark.parametrize(
    "path",
    [
        p
        for group in ("corpus", "features", "train", "experiment")
        for p in CONF.glob(f"{group}/*.yaml")
    ],
    ids=lambda p: p.stem,
)
def test_every_other_config_composes(path):
    entries = load_config([f"{path.parent.name}={path.stem}"]).compare.models
    assert "blstm" in [entry.split()[0] for entry in entries]


@pytest.mark.parametrize(
    ("overrides", "named"),
    [
        ("train.epoch=3", "train.epoch"),
        ("train.epochs=many", "train.epochs"),
        ("train.epochs=0", "train.epochs"),
        ("model=lstn", "lstn"),
        ("model.decoder.hiden=3", "hiden"),
        ("+model.decoder.hiden=3", "hiden"),
        ("model.decoder.dropout=1.0", "dropout"),
        ("features.sample_rate=44100", "22050"),
        ("model=blstm lookahead_ms=200", "whole sentence"),
        ("epochs", "epochs"),
        ("vocoder.learning_rate=nan", "vocoder.learning_rate"),
        ("features.f0_range=[300,100]", "f0_range"),
        ("+train.colour=red", "colour"),
    ],
)
def test_a_bad_setting_is_named_in_one_line(overrides, named):
    with pytest.raises(ConfigError, match=named) as caught:
        check_model(load_config(overrides.split()))
    assert "\n" not in str(caught.value)


def test_a_config_cannot_be_changed():
    with pytest.raises(AttributeError):
        load_config().train.seed = 1
