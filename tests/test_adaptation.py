import json

import numpy as np
import pytest
import torch

from dfsmn_tts import Voice
from dfsmn_tts.audio import io
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.training.acoustic.adaptation import read_weights

TINY = ("experiment=tiny", "jobs=1")


def test_little_data_adapts_the_bundled_voice_at_another_rate_with_a_lexicon(
    cli, recordings, tmp_path
):
    (corpus := tmp_path / "corpus").mkdir()
    for name, (text, audio) in recordings.items():
        io.write(corpus / f"{name}.wav", [io.resample(audio.samples, 16000, 22050)], 22050)
        (corpus / f"{name}.txt").write_text(text.replace("uncle", "nkl"))
    (tmp_path / "words, mine.txt").write_text("nkl uncle")
    scores = {}
    for start in ("auto", "none"):
        settings = [
            "model.width=1",
            "vocoder.steps=0",
            "--lexicon",
            tmp_path / "words, mine.txt",
            "--from",
            start,
        ]
        assert cli("train", corpus, "--out", corpus, *TINY, *settings)[0] == 0
        scores[start] = json.loads((corpus / "scores.json").read_bytes())["mcd_db"]
    assert scores["auto"] < scores["none"] - 1
    audio = Voice.load(corpus / "voice.dfsmn").synthesize("nkl")
    assert (audio.sample_rate, audio.words[0].phones[0]) == (22050, "AH1")


def test_a_named_voice_brings_its_own_model(cli, corpus, trained, out):
    settings = ["train.epochs=1", "vocoder.steps=0", "corpus.min_minutes=0", "jobs=1"]
    start = ["--from", trained / "voice.dfsmn", "--stop-stage", 5]
    assert cli("train", corpus, "--out", out, *start, *settings)[0] == 0
    stored = VoiceFile.read(out / "voice.dfsmn").manifest.training
    assert (stored.adapted, stored.model["width"]) == (True, 0.0625)


@pytest.mark.parametrize("form", ["model.pt", "this release's", "the first release's"])
def test_a_checkpoint_starts_a_run_with_all_its_weights(cli, corpus, trained, out, tmp_path, form):
    start = trained / "model.pt"
    weights = torch.load(start)["weights"]
    if form == "this release's":
        start = min(trained.glob("checkpoints/*"), key=lambda path: len(path.name))
        weights = torch.load(start)[0]["weights"]
    elif form == "the first release's":  # Lightning's, of a model without latent values
        kept = [*range(61), 93, 94]
        old = {name: weights[name][kept] for name in ("frame_mean", "frame_std")}
        for name in ("decoder.output.weight", "decoder.output.bias"):
            old[name] = weights[name].unflatten(0, (2, -1))[:, kept].flatten(0, 1)
        start = tmp_path / "default-0123.ckpt"
        torch.save({"epoch": 1, "state_dict": {}, "progress": {"weights": weights | old}}, start)
    still = ["train.learning_rate=1e-12", "vocoder.learning_rate=1e-12", "train.epochs=1"]
    assert cli("train", corpus, "--out", out, *TINY, *still, "--from", start)[0] == 0
    for name, weight in torch.load(out / "model.pt")["weights"].items():
        rows = slice(61) if name.startswith("decoder.output") else slice(None)
        torch.testing.assert_close(weight[rows], weights[name][rows])


def test_adapting_learns_the_speaker_and_not_the_noise_of_the_room(cli, recordings, tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    random, room = np.random.default_rng(0), 0.004
    for name, (text, audio) in recordings.items():
        speech = np.pad(audio.samples, 4000)
        noisy = speech + random.normal(0, room, len(speech)).astype(np.float32)
        io.write(corpus / f"{name}.wav", [noisy], 16000)
        (corpus / f"{name}.txt").write_text(text)
    settings = ["corpus.min_minutes=0", "align.iterations=6", "align.components=1", "jobs=1"]
    settings += ["vocoder.steps=80", "vocoder.batch_s=3", "vocoder.adversarial_share=0.1"]
    status, _, log = cli("train", corpus, "--out", tmp_path, "--stop-stage", 5, *settings)
    assert (status, "bundled voice heart" in log, "epoch 2 of 2" in log) == (0, True, True)
    text, recorded = recordings["s23"]  # held out
    made = Voice.load(tmp_path).synthesize(text)
    pitches = [np.median(audio.f0_hz[audio.f0_hz > 0]) for audio in (made, recorded)]
    assert pitches[0] == pytest.approx(pitches[1], rel=0.06)
    assert made.samples.std() == pytest.approx(recorded.samples.std(), rel=0.4)
    assert made.samples[-1200:].std() < room / 2


def test_export_mixes_in_a_share_of_the_starting_weights(cli, corpus, trained, out):
    def exported(folder):
        graphs = VoiceFile.read(folder / "voice.dfsmn").graphs
        both = read_weights(graphs["decoder"]) | read_weights(graphs["envelopes"])
        return torch.cat([both[name].flatten() for name in sorted(both) if "output.bias" in name])

    settings = [*TINY, "--from", trained / "voice.dfsmn", "--stop-stage", 5]
    assert cli("train", corpus, "--out", out, *settings)[0] == 0
    start, adapted = exported(trained), exported(out)
    assert cli("train", corpus, "--out", out, *settings, "export.start_share=0.25")[0] == 0
    assert (adapted - start).abs().max() > 1e-3
    torch.testing.assert_close(exported(out), 0.75 * adapted + 0.25 * start)
