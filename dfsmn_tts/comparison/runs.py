"""Trains several models and seeds on shared features, and reports on them together."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from dfsmn_tts.comparison.ledger import read_finished, write_results
from dfsmn_tts.comparison.pool import run_in, train_all
from dfsmn_tts.comparison.report import write_reports
from dfsmn_tts.comparison.search import Choice, choose, family
from dfsmn_tts.errors import ConfigError, TrainingError
from dfsmn_tts.evaluation.tables import Row
from dfsmn_tts.training import pipeline
from dfsmn_tts.training.config import Config, load_config
from dfsmn_tts.training.data.clips import read_clip_list
from dfsmn_tts.training.data.storage import fingerprint, read_json
from dfsmn_tts.training.experiment import Experiment
from dfsmn_tts.training.networks import check_model
from dfsmn_tts.training.pipeline import EVALUATE
from dfsmn_tts.training.stages.evaluate import evaluate

# The same precision for all, since only matrix products are quantised; and the models alone.
FAIR = ("export.int8=false", "vocoder.steps=0", "train.start_from=none")


class _Row(NamedTuple):
    config: Config
    is_tuned: bool
    """Whether it takes its family's choice of learning rate and dropout."""


def compare(corpus: Path, out: Path, overrides: Sequence[str], options: Mapping[str, str]) -> None:
    shared = Experiment(load_config([*FAIR, *overrides], options), corpus, out / "data", out)
    planned = list(_rows(shared.config, overrides, options))
    earlier = shared.config.compare.finished
    taken = read_finished(Path(earlier)) if earlier else {}
    with pipeline.locked(out):
        pipeline.run_stages(shared, 0, pipeline.LAST_DATA_STAGE)
        rows = _by_settings(shared, planned)
        results = {
            key: {**taken[key], "model": rows[key].config.label} for key in rows if key in taken
        }
        runs = _runs(shared, rows, results)
        keys, failures = {run.out: key for key, run in runs.items()}, []

        def in_order() -> list[Row]:
            return [results[key] for key in rows if key in results]

        def record(run: Experiment) -> None:
            results[keys[run.out]] = read_json(run.scores_file) | {
                "dropout": run.config.model.decoder.get("dropout", 0),
                "converged": int(run.config.train.patience is not None),
                "settings": keys[run.out],
            }

        for run, failure in train_all(shared, list(runs.values()), EVALUATE):
            if failure:
                failures.append(f"{run.out.name}: {failure}")
            else:
                record(run)
                write_results(out / "results.csv", in_order())
        trained_here = [run for key, run in runs.items() if key in results]
        for run in trained_here:  # again, since speed is measured best alone
            evaluate(run)
            record(run)
        if results:
            write_results(out / "results.csv", in_order())
            write_reports(in_order(), trained_here, shared)
        if failures:
            raise TrainingError("; ".join(failures))


def _by_settings(shared: Experiment, rows: Sequence[_Row]) -> dict[str, _Row]:
    """Under a hash of all that a row's scores depend on, but for the computer."""
    clips = [(each.clip.text, each.digest, each.split) for each in read_clip_list(shared).clips]
    data = fingerprint(clips, shared.config.features, shared.config.align)
    search = shared.config.compare
    trials = search.learning_rates, search.rate_extensions, search.dropouts, search.probe_epochs

    def settings(config: Config, is_tuned: bool) -> str:
        train = replace(config.train, accelerator="auto", precision="auto")
        own = config.model, config.lookahead_ms, train, config.vocoder, config.export
        return "s" + fingerprint(data, own, is_tuned and trials)  # no spreadsheet's number

    return {settings(*row): row for row in rows}


def _runs(
    shared: Experiment, rows: Mapping[str, _Row], finished: Mapping[str, Row]
) -> dict[str, Experiment]:
    """For the rows that are not finished. A family that has one keeps the choice made for it."""
    firsts: dict[str, Config] = {}
    choices: dict[str, Choice] = {}
    for key, (config, is_tuned) in rows.items():
        if is_tuned:
            firsts.setdefault(family(config), config)
        if is_tuned and key in finished:
            search, row = config.compare, finished[key]
            rate = row["learning_rate"] if search.learning_rates else None
            choices[family(config)] = Choice(rate, row["dropout"] if search.dropouts else None)
    choices |= choose(shared, {name: firsts[name] for name in firsts if name not in choices})
    return {
        key: run_in(
            shared,
            choices[family(config)].applied_to(config) if is_tuned else config,
            "runs",
            f"{config.label}-seed{config.train.seed}",
        )
        for key, (config, is_tuned) in rows.items()
        if key not in finished
    }


def _rows(shared: Config, overrides: Sequence[str], options: Mapping[str, str]) -> Iterator[_Row]:
    settings, labels = shared.compare, set()
    if not settings.models or not settings.seeds:
        raise ConfigError("compare.models and compare.seeds must not be empty")
    for entry in dict.fromkeys(settings.models):
        name, *own = entry.split() or [""]
        repeated = settings.repeated is None or entry in settings.repeated
        for seed in dict.fromkeys(settings.seeds if repeated else settings.seeds[:1]):
            config = load_config(
                [*FAIR, *overrides, f"model={name}", *own, f"train.seed={seed}"], options
            )
            check_model(config)
            if _data_settings(config) != _data_settings(shared):
                raise ConfigError(
                    f"{entry!r}: the models share their corpus, features and alignments"
                )
            if (config.label, seed) in labels:
                raise ConfigError(f"{entry!r}: another row is named {config.label}; set model.name")
            labels.add((config.label, seed))
            yield _Row(config, not any(each.startswith("train.learning_rate=") for each in own))


def _data_settings(config: Config) -> tuple[object, ...]:
    return config.corpus, config.features, config.align
