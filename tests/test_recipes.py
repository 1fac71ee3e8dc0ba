import csv
import runpy
import shutil
import subprocess

import numpy as np
import pytest

from dfsmn_tts import Voice
from dfsmn_tts.audio import world
from dfsmn_tts.cli import main
from dfsmn_tts.comparison import runs
from dfsmn_tts.corpus.clip import Clip
from dfsmn_tts.training.config import load_config

SPLIT = ("corpus.valid=2", "corpus.test=2", "corpus.min_minutes=0")


@pytest.fixture
def run_recipe(root, tmp_path):
    """In a copy, whose one command runs in this process."""
    shutil.copytree(root / "recipes", tmp_path / "recipes")
    (tmp_path / "scripts").mkdir()
    (runner := tmp_path / "scripts" / "run").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    runner.chmod(0o755)

    def run(script, *options):
        command = ["bash", tmp_path / "recipes" / script, *options]
        assert main(subprocess.check_output(command, text=True).splitlines()) == 0

    return run


def test_a_recipe_passes_its_arguments_on(run_recipe, corpus, tmp_path):
    run_recipe("slt_arctic/run.sh", "--stop-stage", "1", "--corpus", corpus, *SPLIT)
    assert (tmp_path / "exp/slt_arctic/data/text.jsonl").read_text().count("\n") == 24


def test_the_papers_comparison_runs_from_end_to_end(run_recipe, corpus, tmp_path):
    small = ("model.width=0.02", "align.iterations=6", "align.components=1", "jobs=1")
    brief = ("train.epochs=1", "train.patience=1", "train.learning_rate=1e-9", "train.loss=squared")
    search = ("learning_rates=[]", "dropouts=[]", "models=[dfsmn_a,'dnn train.patience=null']")
    options = [*SPLIT, *small, *brief, *(f"compare.{each}" for each in search)]
    run_recipe("slt_arctic/compare.sh", corpus, *options)
    out = tmp_path / "exp/slt_comparison"
    rows = csv.DictReader((out / "results.csv").read_text().splitlines())
    assert [(row["model"], row["epochs"], row["converged"]) for row in rows] == [
        ("dfsmn_a", "5", "1"),
        ("dnn", "1", "0"),
    ]
    _, converged, short = (out / "RESULTS.md").read_text("utf-8").split("\n## ")
    assert ("| dfsmn_a |" in converged, "| dnn |" in short) == (True, True)


@pytest.mark.parametrize("experiment", ["icassp2018", "data_study"])
def test_every_row_of_a_comparison_can_be_built(experiment):
    overrides = [f"experiment={experiment}", "compare.seeds=[0]"]
    config = load_config([*runs.FAIR, *overrides])
    assert len(list(runs._rows(config, overrides, {}))) == len(config.compare.models)


def test_drying_quietens_the_echo_in_pauses_and_keeps_the_voice(root):
    dried = runpy.run_path(root / "scripts" / "derive_corpus.py")["dried"]
    audio = Voice.load("slt").synthesize("A bare room. Each word rings on. It blurs the next.")
    clean, rate = audio.samples, audio.sample_rate
    heard = clean + 0.4 * np.pad(clean, (rate // 12, 0))[: len(clean)]
    dry, is_pause = dried(heard, rate), np.convolve(np.abs(clean), np.ones(160), "same") < 0.1
    assert np.square(dry[is_pause]).sum() < 0.5 * np.square(heard[is_pause]).sum()
    assert dry @ clean > 0.9 * clean @ clean
    assert not dried(np.zeros(rate, np.float32), rate).any()


def test_a_copy_keeps_the_length_the_pitch_and_the_loudness_of_each_moment(root, voice, tmp_path):
    def levels(samples):
        return samples[: len(samples) // 800 * 800].reshape(-1, 800).std(axis=1)

    copies = runpy.run_path(root / "scripts" / "copy_synthesis.py")["copies"]
    voice.synthesize(text := "We were away a year ago.").save(tmp_path / "a.wav")
    clip = Clip("a", str(tmp_path / "a.wav"), text)
    ((said, copy, rate),) = copies([clip])
    original = clip.prepared(rate)
    assert (said, rate, len(copy)) == (text, 16000, pytest.approx(len(original), abs=80))
    ours, theirs = (world.pitch_percentiles([each], rate, [50]) for each in (copy, original))
    assert ours == pytest.approx(theirs, rel=0.03)
    assert np.corrcoef(levels(copy[: len(original)]), levels(original[: len(copy)]))[0, 1] > 0.95
