import csv
import re
import shutil

import pytest

SMALL = ("experiment=tiny", "vocoder.steps=0", "model.width=0.02", "train.epochs=1", "jobs=2")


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
    rows = list(csv.DictReader((out / "results.csv").read_text().splitlines()))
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
    assert "4 of 4 runs are finished" in cli("compare", corpus, "--out", out, *settings)[2]


def test_compare_through_submitit_goes_on_after_a_failed_run(cli, corpus, trained, tmp_path):
    out = shutil.copytree(trained, tmp_path / "out")
    models = "compare.models=[gru, 'dnn train.learning_rate=1e30']"
    status, _, log = cli("compare", corpus, "--out", out, *SMALL, models, "compare.cluster=local")
    assert status == 1
    assert re.search("dnn-seed0: .* not finite", log.splitlines()[-1])
    assert "| gru |" in (out / "RESULTS.md").read_text("utf-8")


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
