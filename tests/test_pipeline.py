import csv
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
from dfsmn_tts.training import pipeline
from dfsmn_tts.training.acoustic.adaptation import read_weights

TINY = ("experiment=tiny", "jobs=1")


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


def test_without_the_second_half_a_voice_speaks_worlds_parameters_sharpened(cli, corpus, out):
    assert cli("train", corpus, "--out", out, *TINY, "vocoder.steps=0")[0] == 0
    scales = VoiceFile.read(out / "voice.dfsmn").manifest.vocoder.cepstra_scales
    assert len(scales) == 59
    assert 1 <= min(scales) <= max(scales) == 2.5  # a barely trained model is very flat
    assert 0.01 < Voice.load(out).synthesize("Hello there.").samples.std() < 0.2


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
