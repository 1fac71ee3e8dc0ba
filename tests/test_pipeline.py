import contextlib
import csv
import errno
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import torch
from praatio import textgrid
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from dfsmn_tts import Voice
from dfsmn_tts.audio import io
from dfsmn_tts.corpus import checks
from dfsmn_tts.errors import VoiceError
from dfsmn_tts.runtime.voice_file import VoiceFile
from dfsmn_tts.training import checkpoints, pipeline
from dfsmn_tts.training.acoustic.adaptation import read_weights

TINY = ("experiment=tiny", "jobs=1")


@pytest.fixture
def out(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "my voice, é")


def stages_run(log):
    return [int(line.split()[1]) for line in log.splitlines() if " took " in line]


def test_a_tiny_recipe_runs_through_every_stage(trained):
    assert (
        Voice.load(trained / "voice.dfsmn")
        .synthesize("Any new sentence, with a zhuzh.")
        .samples.any()
    )
    (row,) = csv.DictReader((trained / "results.csv").read_text().splitlines())
    public = "model seed params mcd_db f0_rmse_hz f0_corr vuv_pct bap_db lookahead_ms xrt train_s"
    assert list(row)[:11] == public.split()
    assert (row["model"], row["lookahead_ms"]) == ("default", "400")
    assert row["mcd_db"] in (trained / "RESULTS.md").read_text("utf-8")
    assert {path.parent.name for path in trained.glob("synthesized/*/s23.wav")} == {
        "pyworld",
        "source_filter",
        "from_text",
    }
    tags = EventAccumulator(str(next((trained / "tensorboard").iterdir()))).Reload().Tags()
    assert {
        "train/acoustic_loss",
        "valid/duration_loss",
        "valid/mcd_db",
        "vocoder/harmonics_loss",
    } <= set(tags["scalars"])
    assert (tags["images"], sorted(tags["audio"])) == (["spectrograms"], ["analysed", "predicted"])
    assert all(torch.load(path, weights_only=True) for path in trained.glob("checkpoints/*"))


def test_textgrids_agree_with_the_times_of_the_voice_that_spoke(trained, recordings):
    errors = []
    for name, (_, audio) in recordings.items():
        words = textgrid.openTextgrid(
            str(trained / "data" / "textgrids" / f"{name}.TextGrid"), False
        ).getTier("words")
        assert [entry.label for entry in words.entries] == [word.spoken for word in audio.words]
        errors += [
            entry.end - word.end_s for entry, word in zip(words.entries, audio.words, strict=True)
        ]
    assert np.median(np.abs(errors)) < 0.05  # its HMMs had under a minute to learn from


def test_a_voice_keeps_its_weights_under_their_torch_names(trained):
    graphs = VoiceFile.read(trained / "voice.dfsmn").graphs
    stored = read_weights(graphs["encoder"]) | read_weights(graphs["decoder"])
    for name, weight in torch.load(trained / "model.pt")["weights"].items():
        torch.testing.assert_close(
            stored[name], weight, rtol=0, atol=float(weight.abs().max()) / 100
        )
    assert all(bytes(Path.cwd()) not in graph for graph in graphs.values())


@pytest.mark.parametrize(
    ("change", "rerun"),
    [
        ([], []),
        (["export.int8=false"], [5, 6, 7]),
        (["train.seed=1"], [4, 5, 6, 7]),
        (["align.iterations=5"], [3, 4, 5, 6, 7]),
    ],
)
def test_a_stage_reruns_exactly_when_its_settings_change(cli, corpus, trained, out, change, rerun):
    status, printed, log = cli("train", corpus, *TINY, "--out", out, *change)
    assert (status, stages_run(log)[3:]) == (0, rerun)
    assert "analysing 0 clips" in log
    assert f"dfsmn-tts say --voice '{out / 'voice.dfsmn'}'" in printed
    kept = [path.read_bytes() for path in out.glob("earlier/*")]
    assert kept == [(trained / "voice.dfsmn").read_bytes()] * bool(rerun)


def test_added_clips_alone_are_analysed_and_a_bad_one_stops_nothing(
    cli, voice, corpus, out, tmp_path
):
    moved = shutil.copytree(corpus, tmp_path / "moved")
    voice.synthesize("A shy boy took honey.").save(moved / "wav" / "extra.flac")
    with (moved / "etc" / "txt.done.data").open("a") as file:
        file.write('( extra "A shy boy took honey." )\n( gone "Nothing." )\nnonsense\n')
    status, _, log = cli("train", moved, "--out", out, "--stop-stage", 3, *TINY)
    assert (status, stages_run(log)) == (0, [0, 1, 2, 3])
    assert all(
        part in log
        for part in ("analysing 1 clips", "skipped gone: missing", "txt.done.data, line 27")
    )


def test_a_changed_transcript_makes_later_stages_stale_and_a_wrong_one_is_named(
    cli, corpus, out, tmp_path
):
    prompts = shutil.copytree(corpus, tmp_path / "swapped") / "etc" / "txt.done.data"
    wrong = "This thief was singing in the park too"
    prompts.write_text(prompts.read_text().replace("My uncle took a big yellow car", wrong))
    command = ["train", tmp_path / "swapped", "--out", out, *TINY]
    assert "start with --stage 0" in cli(*command, "--stage", 4)[2]
    status, _, log = cli(*command, "--stop-stage", 0)
    assert (status, re.findall(r"skipped (\w+): ", log)) == (0, ["s00"])


class Killed(Exception):
    pass


@pytest.mark.parametrize(
    "fault", [Killed(), OSError(errno.ENOSPC, "No space left on device")], ids=["kill", "full disk"]
)
def test_a_run_broken_in_every_stage_ends_with_the_same_voice(
    cli, corpus, trained, tmp_path, monkeypatch, fault
):
    # Each of these writes fails once: the second checkpoint, and otherwise the first that matches.
    pending = [
        "corpus.json",
        "text.jsonl",
        ".npy",
        "s10.npz",
        None,
        ".ckpt",
        "-vocoder-",
        "model.pt",
        "voice.dfsmn",
        "s23.wav",
        "RESULTS",
    ]
    replace = Path.replace

    def failing(self, target):
        if pending and (pending[0] or ".ckpt") in target.name and pending.pop(0):
            raise fault
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", failing)
    for _ in pending.copy():
        with contextlib.suppress(Killed):
            status, _, log = cli("train", corpus, "--out", tmp_path, *TINY)
            assert status == 0 or "No space left" in log.splitlines()[-1]
    assert not pending
    assert (tmp_path / "voice.dfsmn").read_bytes() == (trained / "voice.dfsmn").read_bytes()


def test_a_kill_in_mid_epoch_loses_only_the_steps_since_the_last_save(
    cli, corpus, trained, out, monkeypatch
):
    shutil.rmtree(out / "checkpoints")
    (out / "model.pt").unlink()
    save, saves = checkpoints.save, []

    def save_and_die(path, *rest):
        save(path, *rest)
        saves.append("vocoder" in path.name)
        if len(saves) in (2, 5) or saves.count(True) == 1:
            raise Killed

    monkeypatch.setattr(checkpoints, "SAVE_EVERY_S", 0)
    monkeypatch.setattr(checkpoints, "save", save_and_die)
    command = ["train", corpus, "--out", out, "--stage", 4, "--stop-stage", 5, *TINY]
    for _ in range(3):
        with pytest.raises(Killed):
            cli(*command)
    assert cli(*command, "workers=2")[0] == 0
    (first_half,) = (path for path in out.glob("checkpoints/*") if "vocoder" not in path.name)
    assert saves == [False] * torch.load(first_half)[1][-1]["last_epoch"] + [True] * 3
    assert (out / "voice.dfsmn").read_bytes() == (trained / "voice.dfsmn").read_bytes()


def test_audio_is_checked_again_only_when_it_changes(cli, corpus, tmp_path, monkeypatch):
    moved, checked, check = shutil.copytree(corpus, tmp_path / "moved"), [], checks._check
    command = ["train", moved, "--out", tmp_path / "out", "--stop-stage", 0, *TINY]
    assert cli(*command)[0] == 0
    before = (silenced := moved / "wav" / "s03.wav").stat()
    silenced.write_bytes(silenced.read_bytes()[:44].ljust(before.st_size, b"\0"))
    os.utime(silenced, ns=(before.st_atime_ns, before.st_mtime_ns))
    monkeypatch.setattr(checks, "_check", lambda clip, n: checked.append(clip.id) or check(clip, n))
    assert "skipped s03: silent" in cli(*command)[2]
    assert checked == ["s03"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--stage", 5, "train.epochs=3"], "start with --stage 4"),
        (["--stage", 3, "--stop-stage", 2], "stages 3 to 2"),
        (["train.epoch=3"], "train.epoch"),
        (["corpus.min_minutes=5"], "needs at least 5"),
        (["train.learning_rate=1e30"], "not finite"),
        (["--from", "gone.dfsmn"], "gone.dfsmn"),
        (["--from", "bundled", "model.width=0.5"], "this model's size"),
    ],
)
def test_a_refusal_names_its_cause_and_keeps_the_voice(
    cli, corpus, trained, out, arguments, message
):
    status, _, log = cli("train", corpus, "--out", out, *TINY, *arguments)
    assert status == 1
    assert message in log.splitlines()[-1]
    assert (out / "voice.dfsmn").read_bytes() == (trained / "voice.dfsmn").read_bytes()


def test_a_folder_serves_one_run_and_one_corpus(cli, voice, corpus, out, tmp_path):
    with pipeline.locked(out):
        assert "another run" in cli("train", corpus, "--out", out, *TINY)[2]
    (other := tmp_path / "other").mkdir()
    for word in ("one", "two", "three"):
        voice.synthesize(word).save(other / f"{word}.wav")
        (other / f"{word}.txt").write_text(word)
    assert f"experiment of {corpus}" in cli("train", other, "--out", out, *TINY)[2]
    (other / "voice.dfsmn").write_bytes(b"precious")
    assert "choose another --out" in cli("train", corpus, "--out", other, *TINY)[2]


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


def test_without_the_second_half_a_voice_speaks_worlds_parameters_sharpened(cli, corpus, out):
    assert cli("train", corpus, "--out", out, *TINY, "vocoder.steps=0")[0] == 0
    scales = VoiceFile.read(out / "voice.dfsmn").manifest.vocoder.cepstra_scales
    assert len(scales) == 59
    assert 1 <= min(scales) <= max(scales) == 2.5  # a barely trained model is very flat
    assert 0.01 < Voice.load(out).synthesize("Hello there.").samples.std() < 0.2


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


def test_a_stage_reruns_after_an_upgrade_changes_what_it_writes(cli, corpus, out, monkeypatch):
    stages = list(pipeline.STAGES)
    stages[6] = stages[6]._replace(version=stages[6].version + 1)
    monkeypatch.setattr(pipeline, "STAGES", tuple(stages))
    assert "start with --stage 6" in cli("train", corpus, "--out", out, *TINY, "--stage", 7)[2]
    assert stages_run(cli("train", corpus, "--out", out, *TINY)[2])[3:] == [6]


def test_a_pitch_file_takes_the_place_of_the_tracker(cli, corpus, out, tmp_path):
    moved = shutil.copytree(corpus, tmp_path / "moved")
    (moved / "wav" / "s03.f0").write_text("0 150\n9 150\n")
    assert "analysing 1 clips" in cli("train", moved, "--out", out, "--stop-stage", 2, *TINY)[2]
    name = json.loads((out / "data" / "features.json").read_bytes())["files"]["s03"]
    np.testing.assert_allclose(np.exp(np.load(out / "data" / name)[:, -2]), 150, rtol=1e-5)


def test_pauses_are_found_in_clips_that_end_in_digital_silence(cli, recordings, tmp_path):
    (corpus := tmp_path / "corpus").mkdir()
    for name, (text, audio) in recordings.items():
        io.write(corpus / f"{name}.wav", [np.pad(audio.samples, 8000)], 16000)
        (corpus / f"{name}.txt").write_text(text)
    assert cli("train", corpus, "--out", tmp_path, "--stop-stage", 3, *TINY)[0] == 0
    pauses = [
        (tmp_path / "data" / "textgrids" / f"{name}.TextGrid").read_text().count('"pau"')
        for name, (text, _) in recordings.items()
        if "," in text
    ]
    assert pauses.count(3) >= 5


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


@pytest.mark.parametrize("states", [1, 5])
def test_training_from_hts_labels(cli, recordings, tmp_path, states):
    (corpus := tmp_path / "corpus").mkdir()
    for name, (_, audio) in recordings.items():
        audio.save(corpus / f"{name}.wav")
        phones = [phone for word in audio.words for phone in word.timed_phones]
        starts = [
            ("sil", 0),
            *((p.phone, p.start_s) for p in phones),
            ("sil", phones[-1].end_s),
            ("", audio.duration_s),
        ]
        lines = []
        for (phone, start), (_, end) in pairwise(starts):
            edges = np.rint(np.linspace(start, end, states + 1) * 1e7).astype(int)
            lines += [
                f"{a} {b} x^x-{phone}+x@{len(phone)}_x" + f"[{n + 2}]" * (states > 1)
                for n, (a, b) in enumerate(pairwise(edges))
            ]
        (corpus / f"{name}.lab").write_text("\n".join(lines))
    (tmp_path / "q.hed").write_text('QS "C-sil" {-sil+}\nQS "C-S" {*-S+*}\nCQS "size" {@(\\d+)_}\n')
    options = [
        "--labels",
        corpus,
        "--questions",
        tmp_path / "q.hed",
        "--out",
        tmp_path / "out",
        "model=blstm",
    ]
    assert cli("train", corpus, *TINY, *options, "model.width=0.02")[0] == 0
    assert "blstm_hts" in (tmp_path / "out" / "results.csv").read_text()
    assert f"({states} states a phone)" in (tmp_path / "out" / "RESULTS.md").read_text("utf-8")
    with pytest.raises(VoiceError, match="HTS labels"):
        Voice.load(tmp_path / "out" / "voice.dfsmn")


@pytest.mark.skipif(sys.platform != "linux", reason="gloo's loopback interface is named for Linux")
def test_two_processes_train_under_torchrun(corpus, out, trained):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launcher = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    command = [
        "-m",
        "dfsmn_tts",
        "train",
        corpus,
        "--out",
        out,
        *TINY,
        "train.accelerator=cpu",
        "train.seed=1",
    ]
    subprocess.run(
        [sys.executable, *launcher, *command],
        check=True,
        timeout=300,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
    )
    (checkpoint,) = (
        p
        for p in out.glob("checkpoints/*")
        if "vocoder" not in p.name and not (trained / "checkpoints" / p.name).exists()
    )
    *_, schedule = torch.load(checkpoint)[1]
    assert schedule["last_epoch"] == 2 * 3  # 6 batches an epoch, shared by two
    assert Voice.load(out / "voice.dfsmn").synthesize("Hello.").samples.any()
