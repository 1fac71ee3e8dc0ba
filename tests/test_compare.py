import csv
import math
import multiprocessing.connection
import os
import re
import shutil
import signal
import threading
import time

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from dfsmn_tts.comparison import html_report, plots, runs, search, timing
from dfsmn_tts.comparison.ledger import TrialLedger
from dfsmn_tts.training.acoustic.convergence import has_converged, rate_factor
from dfsmn_tts.training.config import load_config
from dfsmn_tts.training.experiment import Experiment

SMALL = ("experiment=tiny", "vocoder.steps=0", "model.width=0.02", "train.epochs=1", "jobs=2")
SPEEDS = ("xrt", "text_xrt", "first_audio_ms")


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_compare_reports_on_every_run_and_trains_each_once(cli, corpus, trained, tmp_path):
    out = shutil.copytree(trained, tmp_path / "out")
    settings = [
        *SMALL,
        """compare.models=[blstm, 'dfsmn_a lookahead_ms=0 model.name="<b>"',"""
        " 'dnn train.learning_rate=0.02']",
        *("compare.seeds=[0,1]", "compare.repeated=[blstm]"),
        *("compare.learning_rates=[1e-9,0.01]", "compare.probe_epochs=1"),
    ]
    assert cli("compare", corpus, "--out", out, *settings)[0] == 0
    rows = table(out / "results.csv")
    assert [
        (row["model"], row["seed"], row["lookahead_ms"], row["learning_rate"]) for row in rows
    ] == [
        ("blstm", "0", "inf", "0.01"),
        ("blstm", "1", "inf", "0.01"),
        ("<b>@0ms", "0", "0", "0.01"),
        ("dnn", "0", "0", "0.02"),
    ]
    page = (out / "report.html").read_text("utf-8")
    assert "<b>" not in page
    assert (page.count("data:image/png"), page.count("data:audio/flac")) == (4, 3)
    assert all(source.startswith("data:") for source in re.findall(r'src="(.{5})', page))
    trials = table(out / "trials.csv")
    assert {(row["family"], row["learning_rate"]) for row in trials} == {
        (family, rate) for family in ("lstm", "fsmn") for rate in ("1e-09", "0.01")
    }
    assert not (out / "trials" / "lstm-0.01").exists()  # it has become blstm's first row
    assert "4 of 4 runs are finished" in cli("compare", corpus, "--out", out, *settings)[2]

    earlier = [row | dict.fromkeys(SPEEDS, "1e9") for row in table(out / "results.csv")]
    with (kept := tmp_path / "kept.csv").open("w", newline="") as file:
        csv.writer(file).writerows([earlier[0], *(row.values() for row in earlier)])
    for folder in ("runs", "trials"):
        shutil.rmtree(out / folder)
    more = [*settings, "compare.seeds=[0,1,2]", f"compare.finished='{kept}'"]
    assert cli("compare", corpus, "--out", out, *more)[0] == 0
    assert [path.name for path in out.glob("[rt][ur]*s/*")] == ["blstm-seed2"]
    rows = table(out / "results.csv")
    assert all(0 < float(row[name]) < 1e9 for row in rows for name in SPEEDS)
    assert rows.pop(2)["learning_rate"] == "0.01"
    assert [row | dict.fromkeys(SPEEDS, "1e9") for row in rows] == earlier


def test_a_slow_spell_of_the_computer_is_not_taken_for_a_slow_model(monkeypatch):
    def speeds_of(voice, examples, passes):
        slowness = next(spells)
        return {"xrt": 60 / slowness, "text_xrt": 30 / slowness, "first_audio_ms": slowness}

    spells = iter([2, 2, 2, 1, 1, 1])
    monkeypatch.setattr(timing, "Examples", lambda shared: None)
    monkeypatch.setattr(timing, "_untrained", lambda config, examples: config)
    monkeypatch.setattr(timing, "speeds_of", speeds_of)
    models = [load_config([f"model={name}"]) for name in ("dnn", "gru", "gru")]
    best = {"xrt": 60, "text_xrt": 30, "first_audio_ms": 1}
    assert timing.speeds_by_model(models, [], None) == {"dnn": best, "gru": best}


def test_no_line_of_the_lookahead_plot_joins_two_schedules(monkeypatch):
    rows = [
        {"model": name, "lookahead_ms": ms, "converged": converged, "mcd_db": mcd}
        | {"first_audio_ms": 1}
        for name, ms, converged, mcd in [("e", 600, 1, 4), ("e@0ms", 0, 0, 6), ("e@50ms", 50, 0, 5)]
    ]
    monkeypatch.setattr(plots, "_png", lambda figure: figure)
    lines = plots.lookahead(rows).axes[0].lines
    drawn = [(list(line.get_ydata()), line.get_fillstyle()) for line in lines]
    assert drawn == [([6, 5], "none"), ([4], "full")]


def plotted_row(name, lookahead_ms, converged):
    scores = {"mcd_db": 5, "first_audio_ms": 1, "curve": [{"valid/mcd_db": 5}]}
    return {"model": name, "lookahead_ms": lookahead_ms, "converged": converged, **scores}


@pytest.mark.parametrize(
    ("converged", "shown"), [(1, {"e", "lc", "default"}), (0, {"e", "lc", "default", "short"})]
)
def test_the_lookahead_plot_keeps_a_sweep_of_one_row(monkeypatch, converged, shown):
    rows = [plotted_row(f"{name}@{ms}ms", ms, 0) for name, ms in [("e", 0), ("e", 50), ("lc", 0)]]
    rows += [plotted_row("default", 400, converged), plotted_row("short", 8000, 0)]
    monkeypatch.setattr(plots, "_png", lambda figure: figure)
    assert {line.get_label() for line in plots.lookahead(rows).axes[0].lines} == shown


@pytest.mark.parametrize(
    ("waits", "scale"), [((3, 900), "log"), ((3, 4), "linear"), ((math.nan, math.nan), "linear")]
)
def test_only_waits_far_apart_are_plotted_on_a_log_scale(monkeypatch, waits, scale):
    rows = [plotted_row(f"m{n}", n, 1) | {"first_audio_ms": ms} for n, ms in enumerate(waits)]
    monkeypatch.setattr(plots, "_png", lambda figure: figure)
    assert plots.lookahead(rows).axes[1].get_yscale() == scale


def test_the_learning_curves_of_a_sweep_can_be_told_apart(monkeypatch):
    rows = [plotted_row(f"e@{ms}ms", ms, 0) for ms in (0, 50, 200, 600)]
    monkeypatch.setattr(plots, "_png", lambda figure: figure)
    lines = plots.learning_curves(rows, rows).axes[0].lines
    assert len({tuple(line._unscaled_dash_pattern[1]) for line in lines}) == len(rows)


def test_the_search_goes_past_an_edge_and_then_tries_dropout(monkeypatch, tmp_path):
    def train_all(_, trials, last):
        for run in trials:
            rate, dropout = run.config.train.learning_rate, run.config.model.decoder["dropout"]
            curves[run.model_file] = [{"valid/acoustic_loss": abs(math.log(rate / 0.04)) + dropout}]
            epochs.append(run.config.train.epochs)
            yield run, "diverged" if rate > 0.05 else None

    curves, epochs = {}, []
    monkeypatch.setattr(search, "train_all", train_all)
    monkeypatch.setattr(search, "read_tensors", lambda path: {"curve": curves[path]})
    grid = ["learning_rates=[0.005,0.01]", "rate_extensions=9", "dropouts=[0,0.1,0.2]"]
    config = load_config(["train.epochs=40", *(f"compare.{each}" for each in grid)])
    shared = Experiment(config, tmp_path, tmp_path, tmp_path)
    ledger = TrialLedger(tmp_path, None, "data")
    assert search.choose(shared, {"fsmn": config}, ledger) == {"fsmn": (0.04, 0)}
    assert epochs == [config.compare.probe_epochs] * 5 + [40] * 3

    for data, trained_again in (("data", 1), ("other data", 8)):  # a failure is not kept
        epochs.clear()
        (elsewhere := tmp_path / data).mkdir()
        ledger = TrialLedger(elsewhere, tmp_path / "results.csv", data)
        assert search.choose(shared, {"fsmn": config}, ledger) == {"fsmn": (0.04, 0)}
        assert len(epochs) == trained_again


@pytest.mark.parametrize("finished", [[], ["dfsmn_e"], ["dfsmn_a"], ["dfsmn_e", "dfsmn_a"]])
def test_a_dropout_goes_only_to_rows_as_long_as_its_trials(monkeypatch, tmp_path, finished):
    models = "compare.models=[dfsmn_e,dfsmn_d,'dfsmn_a train.epochs=2','dfsmn_b train.epochs=2']"
    settings = [models, "compare.learning_rates=[0.03]", "compare.dropouts=[0.4]"]
    config, best = load_config(settings), search.Choice(0.03, 0.4)
    monkeypatch.setattr(runs, "choose", lambda _, models, ledger: dict.fromkeys(models, best))
    rows = {row.config.label: row for row in runs._rows(config, settings, {})}
    dropouts = {"dfsmn_e": 0.4, "dfsmn_d": 0.4, "dfsmn_a": 0.1, "dfsmn_b": 0.1}
    done = {name: {"learning_rate": 0.03, "dropout": dropouts.pop(name)} for name in finished}
    planned = runs._runs(Experiment(config, tmp_path, tmp_path, tmp_path), rows, done, None)
    assert {name: run.config.model.decoder["dropout"] for name, run in planned.items()} == dropouts
    assert {run.config.train.learning_rate for run in planned.values()} == {0.03}


def test_the_rate_falls_when_validation_stalls():
    assert rate_factor([5, 4, 4, 4, 3], patience=2) == 0.3
    assert not has_converged([1 / epoch for epoch in range(1, 99)], patience=1)


def test_the_blind_test_takes_only_heard_pairs_and_keeps_its_answers(browse, tmp_path):
    soundfile.write(tmp_path / "a.wav", 0.1 * np.sin(np.arange(8000)), 16000)
    sentences = [("Hi.", {"one": tmp_path / "a.wav", "other": tmp_path / "a.wav"})]
    report = html_report.page("", {}, {}, sentences)
    with browse("--autoplay-policy=no-user-gesture-required") as page:
        page.route("**/*", lambda route: route.fulfill(body=report, content_type="text/html"))
        page.goto("http://127.0.0.1:1234/")
        expect(page.get_by_text("other")).to_be_hidden()
        expect(vote := page.locator("[data-choice=A]")).to_be_disabled()
        page.evaluate("for (const side of 'AB') document.getElementById(side).play()")
        vote.dblclick()
        page.reload()
        expect(page.locator("#count")).to_have_text("1")


def test_compare_through_submitit_goes_on_after_a_failed_run(cli, corpus, trained, tmp_path):
    out = shutil.copytree(trained, tmp_path / "out")
    models = "compare.models=[gru, 'dnn train.learning_rate=1e30']"
    status, _, log = cli("compare", corpus, "--out", out, *SMALL, models, "compare.cluster=local")
    assert status == 1
    assert re.search("dnn-seed0: .* not finite", log.splitlines()[-1])
    assert "| gru |" in (out / "RESULTS.md").read_text("utf-8")


def test_compare_ends_when_a_worker_is_killed(cli, corpus, trained, tmp_path):
    def kill_once_training():
        while not (out / "runs" / "dnn-seed0" / "log.txt").exists():
            time.sleep(0.05)
        for worker in multiprocessing.active_children():
            worker.kill()

    out = shutil.copytree(trained, tmp_path / "out")
    threading.Thread(target=kill_once_training, daemon=True).start()
    settings = [*SMALL, "train.epochs=1000", "compare.models=[dnn]"]
    status, _, log = cli("compare", corpus, "--out", out, *settings)
    assert status == 1
    assert "dnn-seed0: a process was killed" in log.splitlines()[-1]


def test_no_worker_outlives_a_terminated_compare(cli, corpus, trained, tmp_path):
    def terminate_once_training():
        while not list(out.glob("runs/*/checkpoints/*.ckpt")):
            time.sleep(0.05)
        workers.extend(multiprocessing.active_children())
        os.kill(os.getpid(), signal.SIGTERM)

    out, workers = shutil.copytree(trained, tmp_path / "out"), []
    threading.Thread(target=terminate_once_training, daemon=True).start()
    settings = [*SMALL, "jobs=1", "train.epochs=1000", "compare.models=[dnn,dfsmn_a]"]
    assert cli("compare", corpus, "--out", out, *settings)[0] == 143
    ended = multiprocessing.connection.wait([worker.sentinel for worker in workers], timeout=20)
    for worker in workers:
        worker.kill()
    assert len(ended) == len(workers) == 1


@pytest.mark.parametrize(
    "models", ["[blstm,nope]", "['dnn features.cepstra=40']", "[dnn,'dnn train.epochs=3']"]
)
def test_a_bad_list_of_models_is_refused_before_any_work(cli, corpus, tmp_path, models):
    assert cli("compare", corpus, "--out", tmp_path / "out", f"compare.models={models}")[0] == 1
    assert not (tmp_path / "out").exists()


def test_bench_counts_weights_and_multiply_adds(cli):
    status, printed, _ = cli("bench", "dnn", "model.width=0.03125")
    blstm, dnn = (
        [cell.strip() for cell in line.split("|")[1:]] for line in printed.splitlines()[2:4]
    )
    products = 290 * 64 + 5 * 64 * 64 + 64 * 63
    assert (status, blstm[0], blstm[6]) == (0, "blstm", "inf")
    assert (dnn[1], dnn[3]) == (f"{products + 6 * 64 + 63:,}", f"{200 * products / 1e6:.0f}")
